// A commit that was undone, or a merge that only carries the change, is not the answer.
import { join } from "node:path";
import { expect, test } from "vitest";
import { History } from "../../scenarios/lib/history.js";
import { scratch } from "../support/index.js";
import { blamed, BREAK, BUG, BUILD_FIX, crashIn, install, NO_BUG, Synthetic } from "../support/world.js";

const QUICK = ["--no-reduce"];
const SAME_BUG = { "passes/6-again.sh": crashIn("Folder") };
const GUARD = (name) => ({ [`passes/1-${name}.sh`]: "exit 0\n" });
const FIND_FIX = [...QUICK, "--find", "fix", "--bad", "old"];
const withGood = (world, ref) => (world.options.splice(world.options.indexOf("old"), 1, ref), world);

/** The first probes fall between `first` and its revert. */
function reverted(history, first, undo, again, after = {}) {
  history.line(3);
  history.commit("First try", first);
  history.line(10);
  history.commit('Revert "First try"', undo);
  history.line(2, after);
  const real = history.commit("Second try", again);
  history.line(1);
  return real;
}

test("a fix that was reverted is not the fix", async () => {
  const history = new Synthetic(BUG);
  const real = reverted(history, GUARD("a"), { "passes/1-a.sh": null }, GUARD("b"));
  expect(blamed(await withGood(install(history), "main").run(FIND_FIX))).toEqual([real.id]);
});

test("a culprit that was reverted is cleared without a verifying build, also if its revert does not build", async () => {
  const history = new Synthetic();
  const real = reverted(history, BUG, { ...NO_BUG, ...BREAK }, SAME_BUG, { 0: BUILD_FIX });
  expect(blamed(await install(history).run([...QUICK, "--no-verify"]))).toEqual([real.id]);
});

test("a culprit that was reverted in a submodule is cleared at the bump that brings the revert", async () => {
  const [home, library] = [scratch(), new History("inner")];
  const pins = [
    library.commit("Start", { count: "0\n" }),
    library.commit("First try", BUG),
    library.commit('Revert "First try"', NO_BUG),
    library.commit("Fold anew", { "passes/5-fold.sh": "true\n" }),
  ];
  library.write(join(home, "inner"));
  const history = new Synthetic({
    ".gitmodules": '[submodule "x"]\n\tpath = x\n\turl = ../inner\n',
    x: pins[0],
  });
  const line = history.line(18, { 3: { x: pins[1] }, 14: { x: pins[3] }, 16: SAME_BUG });
  expect(blamed(await install(history, { home }).run(QUICK))).toEqual([line[16].id]);
});

test("a culprit that other lines cured is cleared, also if the next one cannot be named", async () => {
  const history = new Synthetic();
  const line = history.line(21, { 3: BUG, 16: GUARD("a"), 19: { "passes/0-early.sh": crashIn("Folder") } });
  const { json } = await install(history).run([...QUICK, "--skip", line[18].id]);
  expect(json).toMatchObject({ status: "ambiguous", culprits: [] });
  expect(json.candidates.toSorted()).toEqual([line[18].id, line[19].id].toSorted());
});

/** A long branch forks while `before` holds, and the range starts after that. */
function withStaleBranch(before, start, onBranch = {}) {
  const history = new Synthetic(before);
  const stale = history.line(12, onBranch, { branch: "stale", from: history.root });
  const base = history.commit("Start the range", start);
  history.tag("base");
  return { history, stale, base };
}

test.each([
  ["culprit", BUG, NO_BUG, SAME_BUG, [...QUICK], "base"],
  ["fix", {}, BUG, GUARD("a"), [...QUICK, "--find", "fix", "--bad", "base"], "feature"],
])("beside a stale branch, the %s is found behind a merge's second parent", async (...row) => {
  const [, before, start, change, options, good] = row;
  const { history, stale, base } = withStaleBranch(before, start);
  const real = history.commit("The change", change);
  const trunk = history.commit("Merge stale", {}, { merge: stale.at(-1) });
  history.line(2, {}, { branch: "feature", from: base });
  history.commit("Merge main into feature", change, { branch: "feature", merge: trunk });
  const ends = good === "base" ? ["--bad", "feature"] : [];
  expect(blamed(await withGood(install(history), good).run([...options, ...ends]))).toEqual([real.id]);
});

test("a culprit on a stale branch is among the candidates, and its merge is not blamed", async () => {
  const { history, stale } = withStaleBranch(BUG, NO_BUG, { 6: SAME_BUG });
  history.line(2);
  history.commit("Merge stale", SAME_BUG, { merge: stale.at(-1) });
  const { json } = await withGood(install(history), "base").run(QUICK);
  expect(json).toMatchObject({ status: "ambiguous", candidates: expect.arrayContaining([stale[6].id]) });
});

test("a prebuilt parent is built if the revert conflicts, since it may only lack assertions", async () => {
  const history = new Synthetic({ version: "1\n" });
  const line = history.line(12, { 2: BUG, 7: { version: "2\n" }, 9: { version: "3\n" } });
  const fetch = [
    'git -C "$CRASHBISECT_REPO" archive "$CRASHBISECT_COMMIT" | tar x',
    '[ "$(cat version)" != 1 ] || rm -f passes/5-fold.sh',
    "sh make.sh",
  ].join("\n");
  expect(blamed(await install(history).run([...QUICK, "--fetch", fetch]))).toEqual([line[2].id]);
});
