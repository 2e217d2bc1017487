import { cpSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readState } from "../../src/workflows/nightly/state.js";
import { crashbisect, crashbisectJson, scratch, writeFiles } from "../support/index.js";
import {
  BREAK,
  BUG,
  BUILD_FIX,
  crashIn,
  git,
  install,
  nightlyWords,
  REJECT,
  straight,
  Synthetic,
  until,
} from "../support/world.js";

function nights(changes, rest) {
  const world = straight(40, changes, rest);
  writeFiles(world.home, {
    "corpus/a.c": "",
    "corpus/fold.toml": 'command = ["shcc", "-O2", "a.c"]',
    "corpus/<plain>.toml": 'command = "shcc a.c"',
  });
  const words = (tip, options) => [...nightlyWords(world, world.ids[tip] ?? tip), ...options];
  async function night(tip, options = [], env = {}) {
    const result = await crashbisectJson(words(tip, options), { cwd: world.home, env });
    const fold = result.json?.results.find(({ name }) => name === "fold");
    return {
      ...result,
      fold,
      brief: {
        exitCode: result.exitCode,
        state: fold?.state,
        culprits: fold?.culprits.map(({ commit }) => world.ids.indexOf(commit)),
      },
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
  expect(brief).toEqual({ exitCode: 1, state: "new", culprits: [12] });
  expect(stderr).toMatch(/^::error title=fold%3A new::segmentation fault; since /m);
  expect(world.read("summary.md")).toContain(world.read(`state/${fold.report}/report.md`));
  expect(world.read("junit.xml")).toMatch(/tests="2" failures="1"[^]*name="&lt;plain/);
  expect(world.read("state/index.html")).toContain("&lt;plain&gt;");
  const built = world.builds().length;
  expect({ brief: (await world.night(25)).brief, builds: world.builds().length }).toEqual({
    brief: { exitCode: 0, state: "known", culprits: [12] },
    builds: built + 1,
  });
});

test("without a good commit a crash is reported as such, and searched once one is named", async () => {
  const world = nights({ 12: BUG });
  expect((await world.night(20)).fold).toMatchObject({
    state: "new",
    culprits: [],
    reason: expect.stringContaining("No good commit"),
  });
  expect((await world.night(20)).brief).toEqual({ exitCode: 0, state: "known", culprits: [] });
  expect((await world.night(20, ["--good", "old"])).brief).toEqual({
    exitCode: 1,
    state: "new",
    culprits: [12],
  });
});

test("a tip that does not build changes no state", async () => {
  const world = nights({ 10: BREAK, 11: BUILD_FIX });
  await world.night(5);
  const before = world.read("state/state.json");
  const { json, exitCode } = await world.night(10);
  expect({ exitCode, status: json.status, state: world.read("state/state.json") }).toEqual({
    exitCode: 1,
    status: "cannot-build",
    state: before,
  });
});

test("a search goes on after a kill, --budget, and a move with an empty cache", async () => {
  const before =
    '[ -e "$CRASHBISECT_REPO/../go" ] || [ $(wc -l <"$CRASHBISECT_REPO/../builds.log") -lt 5 ] || sleep 600';
  const world = nights({ 12: BUG }, { before });
  await world.night(0);
  const killed = world.begin(39);
  await until(() => world.builds().length === 5);
  killed.kill("SIGKILL");
  await killed;
  // The next build hangs, so it does not matter when the budget ends.
  const short = await world.night(39, ["--budget", "1s"]);
  expect(short.brief).toEqual({ exitCode: 1, state: "pending", culprits: [] });
  expect(short.fold.candidates.length).toBeLessThan(15);
  writeFiles(world.home, { go: "" });
  for (const name of ["state", "corpus"])
    renameSync(join(world.home, name), join(world.home, `moved-${name}`));
  rmSync(join(world.home, "cache"), { recursive: true });
  expect((await world.night(39, ["--state", "moved-state", "--corpus", "moved-corpus"])).brief).toEqual({
    exitCode: 1,
    state: "new",
    culprits: [12],
  });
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
  expect((await world.night(20)).brief).toEqual({ exitCode: 1, state: "new", culprits: [12] });
});

test("every faulty file of a corpus is named before any build", async () => {
  const world = nights({});
  writeFiles(world.home, { "corpus/x.toml": 'comand = "cc"', "corpus/y.toml": "" });
  const { exitCode, stderr } = await world.night(5);
  expect({ exitCode, stderr, builds: world.builds() }).toEqual({
    exitCode: 2,
    stderr: expect.stringMatching(/x\.toml: comand[^]*y\.toml: It has no command/),
    builds: [],
  });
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
    for (const tip of tips) {
      const { state, culprits } = (await world.night(tip)).brief;
      all.push([state, ...culprits].join(" "));
    }
    return all;
  };
  expect(await briefs([2, 15, 31])).toEqual(["passing", "passing", "new 6"]);
  expect(await briefs([2, 8, 15, 31])).toEqual(["passing", "new 6", "known 6", "known 6"]);
});

test("a night that passed by luck does not end the search", async () => {
  // The compiler runs in a mirror of its folder, where the file is a link.
  const isUnlucky = 'given -O2 && ! rm "$(readlink -f lucky)"';
  const world = nights({ 4: { "passes/5-fold.sh": crashIn("Folder", isUnlucky) } });
  await world.night(1);
  writeFiles(world.home, { "corpus/lucky": "" });
  expect((await world.night(8)).brief).toEqual({ exitCode: 0, state: "passing", culprits: [] });
  expect((await world.night(12)).brief).toEqual({ exitCode: 1, state: "new", culprits: [4] });
});

test("a crash that is only reworded stays known, and one in another function is new", async () => {
  const asserting = (text, name) => ({
    "passes/5-fold.sh": `if given -O2; then echo "shcc: fold.c:7: void ${name}(): Assertion \\\`${text}' failed." >&2; kill -ABRT $$; fi\n`,
  });
  const world = nights({
    1: asserting("n > 0", "fold"),
    3: asserting("count != 0", "fold"),
    5: asserting("lanes", "widen"),
  });
  const states = [];
  for (const tip of [2, 4, 6]) states.push((await world.night(tip, ["--good", "old"])).brief.state);
  expect(states).toEqual(["new", "known", "new"]);
});

test("a reproducer that no longer compiles is broken, and the page keeps each culprit and fix", async () => {
  const world = nights({
    5: BUG,
    15: { "passes/5-fold.sh": null },
    25: { "passes/1-parse.sh": `if given -O2; then ${REJECT}fi\n` },
  });
  await world.night(10, ["--good", "old"]);
  expect((await world.night(20)).fold).not.toHaveProperty("broken");
  const { fold, exitCode } = await world.night(30, ["--junit", "junit.xml"]);
  expect({ exitCode, ...fold }).toMatchObject({ exitCode: 0, state: "passing", broken: true });
  expect(world.read("junit.xml")).toMatch(/errors="1"[^]*name="fold">\s*<error /);
  const row = world.read("state/index.html").match(/<tr><td><a [^>]*>fold<.*?<\/tr>/)[0];
  expect(row).toMatch(new RegExp(`broken.*${world.ids[5].slice(0, 12)}.*${world.ids[15].slice(0, 12)}`));
});

test("a crash without a stack is bisected again once its reproducer is replaced", async () => {
  const crashOn = (word) => ({
    [`passes/5-${word}.sh`]: `! given -O2 || ! grep -q ${word} a.c || kill -SEGV $$\n`,
  });
  const world = nights({ 1: crashOn("one"), 3: crashOn("two") });
  writeFiles(world.home, { "corpus/a.c": "one" });
  expect((await world.night(4, ["--good", "old"])).brief).toMatchObject({ state: "new", culprits: [1] });
  writeFiles(world.home, { "corpus/a.c": "two" });
  expect((await world.night(5, ["--good", "old"])).brief).toMatchObject({ state: "new", culprits: [3] });
});

test("two reproducers that differ only in a file that they do not name get their own culprits", async () => {
  const crashOn = (word) => ({ [`passes/5-${word}.sh`]: `! grep -qs ${word} hidden || kill -SEGV $$\n` });
  const world = straight(5, { 1: crashOn("one"), 3: crashOn("two") });
  for (const name of ["one", "two"])
    writeFiles(join(world.home, "corpus"), {
      [`${name}/a.c`]: "",
      [`${name}/hidden`]: name,
      [`${name}.toml`]: `command = "gcc -c a.c"\ncwd = "${name}"`,
    });
  const asGcc = { ...world, build: `${world.build}; cd "$CRASHBISECT_PREFIX/bin"; mv shcc gcc` };
  const words = [...nightlyWords(asGcc, world.ids[4]), "--good", "old"];
  const { json } = await crashbisectJson(words, { cwd: world.home });
  const culprits = json.results.map(({ name, culprits }) => [name, culprits.map(({ commit }) => commit)]);
  expect(Object.fromEntries(culprits)).toEqual({ one: [world.ids[1]], two: [world.ids[3]] });
});

test("a known crash gets its culprit anew, with no alert, once the branch has lost the old one", async () => {
  const world = nights({ 1: BUG });
  expect((await world.night(2, ["--good", "old"])).brief).toMatchObject({ state: "new", culprits: [1] });
  const repo = join(world.home, "repo");
  const user = ["-c", "user.name=A", "-c", "user.email=a@example.org"];
  const again = git(repo, [
    ...user,
    "commit-tree",
    "-m",
    "Again",
    "-p",
    world.ids[0],
    `${world.ids[1]}^{tree}`,
  ]);
  for (let night = 0; night < 2; night++) {
    const { exitCode, fold } = await world.night(again, ["--good", "old"]);
    expect({ exitCode, ...fold }).toMatchObject({
      exitCode: 0,
      state: "known",
      culprits: [{ commit: again }],
    });
  }
});

test("a night on which the reproducer does not compile names no fix, and misleads no later search", async () => {
  const world = nights({
    1: BUG,
    3: { "passes/1-parse.sh": `if given -O2; then ${REJECT}fi\n` },
    4: { "passes/1-parse.sh": null },
  });
  const briefs = [];
  for (const tip of [2, 3, 4]) briefs.push((await world.night(tip, ["--good", "old"])).brief);
  expect(briefs.map(({ culprits }) => culprits)).toEqual([[1], [], [1]]);
});

test("a known crash gets its culprit anew once the old one is reverted", async () => {
  const history = new Synthetic();
  const first = history.commit("First try", BUG);
  const world = install(history);
  const repo = join(world.home, "repo");
  writeFiles(world.home, { "corpus/a.c": "", "corpus/fold.toml": 'command = "shcc -O2 a.c"' });
  const night = async () =>
    (await crashbisectJson([...nightlyWords(world, "HEAD"), "--good", "old"], { cwd: world.home })).json
      .results[0];
  expect(await night()).toMatchObject({ state: "new", culprits: [{ commit: first.id }] });
  const user = ["-c", "user.name=A", "-c", "user.email=a@example.org"];
  git(repo, [...user, "revert", "--no-edit", "HEAD"]);
  writeFiles(repo, { "passes/6-again.sh": crashIn("Folder") });
  git(repo, ["add", "passes"]);
  git(repo, [...user, "commit", "-m", "Second try"]);
  expect(await night()).toMatchObject({
    state: "known",
    culprits: [{ commit: git(repo, ["rev-parse", "HEAD"]) }],
  });
});
