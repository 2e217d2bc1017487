import { chmodSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, writeFiles } from "../support/index.js";
import { blamed, BUG, git, straight } from "../support/world.js";

const QUICK = ["--no-reduce"];
const trustOfProof = ({ json }) => json.steps.filter(({ isProof }) => isProof).map(({ trust }) => trust);

/** Like a Makefile that misses a header, it compiles again only when `lib/unit3.c` has changed. */
const STALE = `d=$CRASHBISECT_BUILD_DIR; cmp -s lib/unit3.c "$d/seen" || { sh make.sh "$d"; cp lib/unit3.c "$d/seen"; }
mkdir "$CRASHBISECT_PREFIX/bin"; cp "$d/shcc" "$CRASHBISECT_PREFIX/bin"`;

test.each(["auto", "proof", "always"])(
  "a stale build blames no innocent commit, with --clean %s",
  async (clean) => {
    const world = straight(
      16,
      { 5: BUG, 9: { "lib/unit3.c": "edited\n" } },
      { files: { "lib/unit3.c": "\n" } },
    );
    const result = await world.run([...QUICK, "--build", STALE, "--clean", clean]);
    expect({
      blamed: blamed(result),
      proof: trustOfProof(result),
      wasContradicted: result.json.notes.some((note) => note.includes("no such guess counts")),
    }).toEqual({ blamed: [world.ids[5]], proof: ["clean", "clean"], wasContradicted: clean === "proof" });
  },
);

test("without a revert, the culprit and its parent are built again, and the report says so", async () => {
  const world = straight(16, { 5: BUG });
  const { stdout, stderr } = await world.start([...QUICK, "--clean", "proof", "--no-verify"]);
  const [parent, culprit] = [world.ids[4], world.ids[5]];
  expect(world.builds().slice(-2).sort()).toEqual([parent, culprit].sort());
  expect(stderr).toContain(`Likely culprit, by builds that are not yet trusted: ${culprit.slice(0, 12)}`);
  expect(stdout).toMatch(/The answer rests on clean builds of \w{12} and of \w{12}/);
});

test("a build that is sound costs no build more for being incremental", async () => {
  const [clean, incremental] = await Promise.all(
    ["always", "proof"].map(async (setting) => {
      const world = straight(16, { 5: BUG });
      await world.run([...QUICK, "--clean", setting]);
      return world.builds().length;
    }),
  );
  expect(incremental).toBe(clean);
});

/** The builds that a run into a new folder adds, after `change`. */
async function buildsAfter(world, options, change, env = {}) {
  await world.run([...QUICK, ...options]);
  const first = world.builds().length;
  change();
  const result = await world.run([...QUICK, ...options, "--out", "again"], { env });
  expect(blamed(result)).toEqual([world.ids[2]]);
  const added = world.builds().length - first;
  return added === first ? "all" : added;
}

test.each([
  ["a script that its script sources", { "inner.sh": ": edited\n" }, {}, "all"],
  ["a variable that such a script names", {}, { FLAVOUR: "debug" }, "all"],
  ["a --build-input", { "notes.txt": "edited\n" }, {}, "all"],
  ["a file that it only names", { "flags.txt": "edited flags\n" }, {}, 2],
  ["a variable of the shell", {}, { SSH_TTY: "/dev/pts/9", UNRELATED: "1" }, 0],
])("the cache notices what a recipe reads: %s", async (_, files, env, builds) => {
  const home = scratch({
    "outer.sh": '. "$(dirname "$0")/inner.sh"; cat "$(dirname "$0")/flags.txt"\n',
    "inner.sh": ': "$FLAVOUR"\n',
    "notes.txt": "",
    "flags.txt": "",
  });
  const world = straight(4, { 2: BUG }, { home, before: `sh '${home}/outer.sh'` });
  const options = ["--build-input", "notes.txt"];
  expect(await buildsAfter(world, options, () => writeFiles(home, files), env)).toBe(builds);
});

test("the stored builds of a recipe that cannot be followed are confirmed by two new ones", async () => {
  const world = straight(4, { 2: BUG }, { before: "eval true" });
  expect(await buildsAfter(world, [], () => undefined)).toBe(2);
});

test("a compiler that loads a file of the build folder gets that of its own commit", async () => {
  const world = straight(8, { 2: BUG });
  const install = `mkdir "$CRASHBISECT_PREFIX/bin"; cd "$CRASHBISECT_PREFIX/bin"
printf '#!/bin/sh\\nexec %s/shcc "$@"\\n' "$CRASHBISECT_BUILD_DIR" >shcc; chmod +x shcc`;
  const options = ["--build", `${world.build} "$CRASHBISECT_BUILD_DIR"; ${install}`];
  expect(await buildsAfter(world, options, () => undefined)).toBe(0);
  renameSync(join(world.home, "cache"), join(world.home, "moved"));
  const moved = await world.run([...QUICK, ...options, "--out", "third", "--cache", "moved"]);
  expect(blamed(moved)).toEqual([world.ids[2]]);
});

test("two commits with one tree do not share a build", async () => {
  const world = straight(4, { 2: {} });
  git(join(world.home, "repo"), ["tag", "v2", world.ids[2]]);
  const crashIfV2 = `git describe --tags | grep -q ^v2 && echo 'kill -SEGV $$' >>"$CRASHBISECT_PREFIX/bin/shcc"; true`;
  const result = await world.run([...QUICK, "--no-verify", "--build", `${world.build}; ${crashIfV2}`]);
  expect(blamed(result)).toEqual([world.ids[2]]);
});

test("a failure of an earlier run is tried again before it becomes the answer", async () => {
  const before = `[ ! -e passes/8-new.sh ] || [ -x "$HOME/mirror" ] || { echo 'x.c:1:1: error: no mirror'; exit 1; }`;
  const home = scratch({ mirror: "" });
  const changes = { 2: { ...BUG, "passes/8-new.sh": "" }, 4: { "passes/8-new.sh": null } };
  const world = straight(6, changes, { home, before });
  const env = { HOME: home };
  const options = [...QUICK, "--skip", world.ids[4]];
  const first = await world.run(options, { env });
  chmodSync(join(home, "mirror"), 0o755);
  const second = await world.run(options, { env });
  expect({ first: first.json.status, second: blamed(second) }).toEqual({
    first: "ambiguous",
    second: [world.ids[2]],
  });
});

/** Commit 2 brings a crash that needs a file of the machine, which only the repository's own scripts name. */
function withUnseenDependency() {
  const machine = scratch({ "dependency.sh": "" });
  const world = straight(7, { 2: { "steps/use.sh": `cat '${machine}/dependency.sh' >passes/5-made.sh\n` } });
  return { world, upgrade: () => writeFiles(machine, { "dependency.sh": BUG["passes/5-fold.sh"] }) };
}

test.each([
  ["the same folder", []],
  ["a new folder, without the revert", ["--out", "again", "--no-verify"]],
  ["a search with clean builds only", ["--clean", "always"]],
])("a stored build from before the machine changed blames no later commit, in %s", async (_, options) => {
  const { world, upgrade } = withUnseenDependency();
  for (const bad of [4, 5]) await world.run([...QUICK, "--bad", world.ids[bad]]);
  upgrade();
  expect(blamed(await world.run([...QUICK, ...options]))).toEqual([world.ids[2]]);
  const builds = world.builds().length;
  expect(blamed(await world.run([...QUICK, ...options]))).toEqual([world.ids[2]]);
  expect(world.builds()).toHaveLength(builds);
});

test.each([
  ["a revert that cures", [], 1],
  ["no revert", ["--no-verify"], 2],
])("a sound stored build of the parent is made again only without a cure: %s", async (_, options, times) => {
  const world = straight(6, { 4: BUG });
  await world.run([...QUICK, "--bad", world.ids[3]]);
  expect(blamed(await world.run([...QUICK, ...options]))).toEqual([world.ids[4]]);
  expect(world.builds().filter((commit) => commit === world.ids[3])).toHaveLength(times);
});

test("a build that runs out of time after stored builds have become guesses does not go round for ever", async () => {
  const { world, upgrade } = withUnseenDependency();
  const build = `${world.build}; [ "$CRASHBISECT_COMMIT" != ${world.ids[2]} ] || sleep 600`;
  const options = [...QUICK, "--no-verify", "--build", build, "--build-timeout", "4s"];
  await world.run([...options, "--bad", world.ids[5]]);
  upgrade();
  const { json } = await world.run(options);
  expect(json.notes).toContainEqual(expect.stringContaining("no such guess counts"));
  expect(json.candidates).toContain(world.ids[2]);
});

test.each([
  ["proof", true],
  ["always", false],
])("with --clean %s, the report warns that the culprit's own build is a guess: %s", async (clean, warns) => {
  const { stdout } = await straight(8, { 3: BUG }).start([...QUICK, "--clean", clean]);
  expect(stdout).toContain("cures the crash");
  expect(stdout.includes("Its own build was incremental or stored")).toBe(warns);
});
