// The whole policy against made-up worlds, with no git and no processes.
import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "../../scenarios/lib/random.js";
import { decide } from "../../src/investigation/decide.js";
import { Evidence } from "../../src/investigation/evidence.js";
import { followUpsOf } from "../../src/investigation/findings.js";
import { isEnough } from "../../src/investigation/repeats.js";
import { graphFrom } from "../../src/search/graph.js";
import { ancestry, randomHistory } from "../support/graphs.js";

const run = (kind, name) => ({
  kind,
  message: "",
  frames: name ? [{ function: name }] : [],
  durationMs: 1,
  peakMemoryBytes: 1,
});

function historyOf(parents, weightOf) {
  const reaches = ancestry(parents);
  const graph = async ({ tip, bases }) => {
    const inside = [...reaches[tip]]
      .filter((at) => !bases.some((base) => reaches[base].has(at)))
      .sort((a, b) => a - b);
    return graphFrom(inside.map((at) => [at, ...parents[at]].map(String)));
  };
  return {
    graph,
    suspicion: async (range) => ({
      weights: Float64Array.from((await graph(range)).commits, (id) => weightOf(Number(id))),
      reasons: () => [],
    }),
    mergeBases: async () => ["0"],
    describe: async (commit) => ({ commit, author: "", date: "", subject: "" }),
    submoduleMoves: async () => [],
    rewriteOf: async () => undefined,
    mentions: async () => [],
  };
}

/** `behave(has)` is what a build does, given a test for whether it has a commit's change: a kind of run, or "broken". */
async function simulate(
  parents,
  behave,
  { jobs = 1, seed = 0, weightOf = () => 1, applies = () => true } = {},
) {
  const [reaches, random, history] = [ancestry(parents), seededRandom(seed), historyOf(parents, weightOf)];
  const question = {
    bad: `${parents.length - 1}`,
    good: ["0"],
    find: "crash",
    skip: new Set(),
    hunt: {},
    verify: true,
    ways: ["build"],
    jobs,
  };
  const observations = [];
  for (let running = []; observations.length < 2000;) {
    const world = {
      question,
      history,
      evidence: new Evidence(observations),
      running: running.map(({ snapshot }) => snapshot),
      cached: () => [],
    };
    const { conclusion, request } = await decide(world);
    if (conclusion)
      return {
        ...conclusion,
        builds: new Evidence(observations).all().filter(({ build }) => build.status !== "conflicts").length,
      };
    running = request.wanted.slice(0, jobs);
    const [{ snapshot, repeats }] = running.splice(random(running.length), 1);
    const edited = (op, at) =>
      snapshot.edits.some((edit) => edit.op.startsWith(op) && edit.commit === `${at}`);
    const has = (at) => (reaches[snapshot.commit].has(at) || edited("pick", at)) && !edited("revert", at);
    const status = !snapshot.edits.every(applies)
      ? "conflicts"
      : behave(has, random) === "broken"
        ? "failed"
        : "ready";
    const runs = [];
    while (status === "ready" && !isEnough(runs, repeats)) runs.push(behave(has, random));
    observations.push({ snapshot, runs, build: { status, source: "build", durationMs: 1 } });
  }
  throw new Error("The search does not end");
}

const world = randomHistory.chain((parents) => {
  const commit = fc.integer({ min: 1, max: parents.length - 1 });
  return fc.record({
    parents: fc.constant(parents),
    culprit: commit,
    stretches: fc.array(fc.record({ from: commit, to: commit, masks: fc.boolean() }), { maxLength: 3 }),
    percent: fc.constantFrom(100, 100, 90, 40),
    jobs: fc.constantFrom(1, 1, 3),
    seed: fc.nat(),
    applies: fc.boolean(),
  });
});

test("on random graphs with untestable and flaky commits, it ends and blames no innocent commit", async () => {
  let found = 0;
  await fc.assert(
    fc.asyncProperty(world, async ({ parents, culprit, stretches, percent, jobs, seed, applies }) => {
      const behave = (has, random) => {
        const active = stretches.filter(({ from, to }) => has(from) && !has(to));
        if (active.some(({ masks }) => !masks)) return "broken";
        if (active.length > 0) return run("segfault", "other");
        return has(culprit) && random(100) < percent ? run("segfault", "ours") : run("pass");
      };
      const weightOf = (at) => 1 + ((at * seed) % 7) ** 4;
      const { status, culprits, candidates } = await simulate(parents, behave, {
        jobs,
        seed,
        weightOf,
        applies: () => applies,
      });
      expect(["found", "ambiguous", "not-reproduced"]).toContain(status);
      if (status === "found") expect(culprits.map(({ commit }) => commit)).toEqual([`${culprit}`]);
      if (status === "ambiguous") expect(candidates).toContain(`${culprit}`);
      if (stretches.length === 0 && percent === 100) expect(status).toBe("found");
      found += Number(status === "found");
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 150) },
  );
  expect(found).toBeGreaterThan(90);
});

const line = (length) => Array.from({ length }, (_, at) => (at === 0 ? [] : [at - 1]));
const crashWhen = (test) => (has) => (test(has) ? run("segfault", "ours") : run("pass"));
const blamed = ({ culprits }) => culprits.map(({ commit }) => Number(commit));

test("without hints it takes the bad end, log2(n) probes and the revert", async () => {
  expect(
    (
      await simulate(
        line(1025),
        crashWhen((has) => has(700)),
      )
    ).builds,
  ).toBe(12);
});

test("a broken stretch costs builds in the logarithm of its length", async () => {
  const behave = (has) => (has(200) && !has(900) ? "broken" : crashWhen((has) => has(500))(has));
  const result = await simulate(line(1025), behave, { applies: () => false });
  expect([result.status, result.candidates.length]).toEqual(["ambiguous", 701]);
  expect(result.builds).toBeLessThan(30);
});

test("a commit is not blamed for what the borrowed one brought", async () => {
  const result = await simulate(line(100), (has) =>
    has(30) && !has(60) ? "broken" : crashWhen((has) => has(60))(has),
  );
  expect([result.status, result.candidates[0]]).toEqual(["ambiguous", "60"]);
});

test("a crash that was cured and came back is blamed on its return", async () => {
  const result = await simulate(
    line(100),
    crashWhen((has) => (has(10) && !has(60)) || has(70)),
  );
  expect(blamed(result)).toEqual([70]);
});

test("three culprits are all found", async () => {
  const result = await simulate(
    line(100),
    crashWhen((has) => has(20) || has(21) || has(90)),
  );
  expect(result.culprits.map(({ commit, revert }) => `${commit} ${revert}`)).toEqual([
    "20 still-crashes",
    "21 still-crashes",
    "90 fixes",
  ]);
});

test("reverts and relands are known by their messages", () => {
  const original = { commit: "abcdef1234", subject: "Fold more" };
  const mentions = [
    { subject: "Fold more tests", body: "" },
    { subject: 'Revert "Fold more"', body: "This reverts commit abcdef1234." },
    { subject: 'Reland "Fold more"', body: "" },
  ];
  expect(followUpsOf(original, mentions).map(({ relation }) => relation)).toEqual(["revert", "reland"]);
});
