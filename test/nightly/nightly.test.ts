import { cpSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readState } from "../../src/nightly/state.js";
import { crashbisect, crashbisectJson, scratch, writeFiles } from "../support/index.js";
import { BREAK, BUG, crashIn, git, MEND, REJECT, straight, until } from "../support/world.js";

function nights(changes, rest) {
  const world = straight(40, changes, rest);
  writeFiles(world.home, {
    "corpus/a.c": "",
    "corpus/fold.toml": 'command = ["shcc", "-O2", "a.c"]',
    "corpus/<plain>.toml": 'command = "shcc a.c"',
  });
  const words = (tip, options) => [
    "nightly",
    "--repo",
    "repo",
    "--corpus",
    "corpus",
    "--state",
    "state",
    "--cache",
    "cache",
    "--build",
    world.build,
    "--no-reduce",
    "--bad",
    world.ids[tip] ?? tip,
    ...options,
  ];
  async function night(tip, options = [], env = {}) {
    const result = await crashbisectJson(words(tip, options), { cwd: world.home, env });
    const fold = result.json?.results.find(({ name }) => name === "fold");
    return {
      ...result,
      fold,
      brief: [
        result.exitCode,
        fold?.state,
        ...(fold?.culprits ?? []).map(({ commit }) => world.ids.indexOf(commit)),
      ],
    };
  }
  return {
    ...world,
    night,
    begin: (tip) => crashbisect(words(tip, []), { cwd: world.home }),
    read: (name) => readFileSync(join(world.home, name), "utf8"),
  };
}

test("a new crash gets its report, JUnit, annotations and a summary, once", async () => {
  const world = nights({ 12: BUG });
  const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: "summary.md" };
  const { brief, stderr, fold } = await world.night(20, ["--good", "old", "--junit", "junit.xml"], env);
  expect(brief).toEqual([1, "new", 12]);
  expect(stderr).toMatch(/^::error title=fold%3A new::segmentation fault; since /m);
  expect(world.read("summary.md")).toContain(world.read(`state/${fold.report}/report.md`));
  expect(world.read("junit.xml")).toMatch(/tests="2" failures="1"[^]*name="&lt;plain/);
  expect(world.read("state/index.html")).toContain("&lt;plain&gt;");
  const built = world.builds().length;
  expect([(await world.night(25)).brief, world.builds().length]).toEqual([[0, "known", 12], built + 1]);
});

test("without a good commit a crash is reported as such, and searched once one is named", async () => {
  const world = nights({ 12: BUG });
  expect((await world.night(20)).fold).toMatchObject({
    state: "new",
    culprits: [],
    reason: expect.stringContaining("No good commit"),
  });
  expect((await world.night(20)).brief).toEqual([0, "known"]);
  expect((await world.night(20, ["--good", "old"])).brief).toEqual([1, "new", 12]);
});

test("a tip that does not build changes no state", async () => {
  const world = nights({ 10: BREAK, 11: MEND });
  await world.night(5);
  const before = world.read("state/state.json");
  const { json, exitCode } = await world.night(10);
  expect([exitCode, json.status, world.read("state/state.json")]).toEqual([1, "cannot-build", before]);
});

test("a search goes on after --budget, a kill, and a move with an empty cache", async () => {
  const before =
    '[ -e "$CRASHBISECT_REPO/../go" ] || [ $(wc -l <"$CRASHBISECT_REPO/../builds.log") -lt 5 ] || sleep 600';
  const world = nights({ 12: BUG }, { before });
  await world.night(0);
  const short = await world.night(39, ["--budget", "10s"]);
  expect([short.brief, short.fold.candidates.length < 15]).toEqual([[1, "pending"], true]);
  const killed = world.begin(39);
  await until(() => world.builds().length === 6);
  killed.kill("SIGKILL");
  await killed;
  writeFiles(world.home, { go: "" });
  for (const name of ["state", "corpus"])
    renameSync(join(world.home, name), join(world.home, `moved-${name}`));
  rmSync(join(world.home, "cache"), { recursive: true });
  expect((await world.night(39, ["--state", "moved-state", "--corpus", "moved-corpus"])).brief).toEqual([
    1,
    "new",
    12,
  ]);
  expect(world.builds().length).toBeLessThanOrEqual(13);
});

test("after a force-push, an older good commit is used", async () => {
  const world = nights({ 12: BUG });
  const repo = join(world.home, "repo");
  const lost = git(repo, [
    "-c",
    "user.name=a",
    "-c",
    "user.email=a@example.org",
    "commit-tree",
    `${world.ids[8]}^{tree}`,
    "-p",
    world.ids[5],
    "-m",
    "Lost",
  ]);
  await world.night(3);
  await world.night(lost);
  git(repo, ["gc", "--quiet", "--prune=now"]);
  expect((await world.night(20)).brief).toEqual([1, "new", 12]);
});

test("every faulty file of a corpus is named before any build", async () => {
  const world = nights({});
  writeFiles(world.home, { "corpus/x.toml": 'comand = "cc"', "corpus/y.toml": "" });
  const { exitCode, stderr } = await world.night(5);
  expect([exitCode, stderr, world.builds()]).toEqual([
    2,
    expect.stringMatching(/x\.toml: comand[^]*y\.toml: It has no command/),
    [],
  ]);
});

test("a state of version 1 opens whole, and a damaged one is not overwritten", async () => {
  const folder = scratch();
  cpSync(new URL("fixtures/state-v1.json", import.meta.url), join(folder, "state.json"));
  expect(await readState(folder)).toEqual(JSON.parse(readFileSync(join(folder, "state.json"), "utf8")));
  await expect(readState(scratch({ "state.json": "{" }))).rejects.toThrow(/damaged/);
});

test("an error that hides the crash is neither a pass nor a fix", async () => {
  const changes = { 6: BUG, 10: { "passes/2-parse.sh": REJECT }, 22: { "passes/2-parse.sh": null } };
  const briefs = async (tips) => {
    const [world, all] = [nights(changes), []];
    for (const tip of tips) all.push((await world.night(tip)).brief.slice(1).join(" "));
    return all;
  };
  expect(await briefs([2, 15, 31])).toEqual(["passing", "passing", "new 6"]);
  expect(await briefs([2, 8, 15, 31])).toEqual(["passing", "new 6", "known 6", "known 6"]);
});

test("a night that passed by luck does not end the search", async () => {
  const world = nights({ 4: { "passes/5-fold.sh": crashIn("Folder", "given -O2 && ! rm lucky") } });
  await world.night(1);
  writeFiles(world.home, { "corpus/lucky": "" });
  expect((await world.night(8)).brief).toEqual([0, "passing"]);
  expect((await world.night(12)).brief).toEqual([1, "new", 4]);
});
