import { chownSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAncillary } from "../../src/git/ancillary.js";
import { readPatch } from "../../src/git/patch-file.js";
import { openRepository } from "../../src/git/repository.js";
import { scratch, writeFiles } from "../support/index.js";
import { blamed, BUG, git, install, straight, Synthetic } from "../support/world.js";

const QUICK = ["--no-reduce", "--no-verify"];
const config = (key, value) => ({ GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: key, GIT_CONFIG_VALUE_0: value });

test.runIf(process.getuid() === 0)(
  "another user's repository is read if the environment allows it",
  async () => {
    const world = straight(2, { 1: BUG });
    chownSync(join(world.home, "repo"), 12345, 12345);
    const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
    expect((await world.run(QUICK, { env })).stderr).toContain("dubious ownership");
    expect(blamed(await world.run(QUICK, { env: { ...env, ...config("safe.directory", "*") } }))).toEqual([
      world.ids[1],
    ]);
  },
);

test("a bare repository is read under safe.bareRepository, and a patch under apply.whitespace", async () => {
  const world = straight(2, { 1: BUG });
  git(world.home, ["clone", "--bare", "repo", "bare.git"]);
  writeFiles(world.home, { "fix.patch": "--- /dev/null\n+++ b/note\n@@ -0,0 +1 @@\n+ends in a blank \n" });
  const env = {
    ...config("safe.bareRepository", "explicit"),
    GIT_CONFIG_PARAMETERS: "'apply.whitespace=error'",
  };
  const result = await world.run([...QUICK, "--repo", "bare.git", "--patch", "fix.patch"], { env });
  expect(blamed(result)).toEqual([world.ids[1]]);
});

test.each(["replace ref", "grafts file"])("an old history that a %s joins on is searched", async (way) => {
  const history = new Synthetic();
  const old = history.line(4, { 2: BUG });
  const world = install(history, { before: "git merge-base --is-ancestor old HEAD || exit 1" });
  const repo = join(world.home, "repo");
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"];
  const imported = git(repo, [...identity, "commit-tree", "HEAD^{tree}", "-m", "Import the sources"]);
  if (way === "replace ref") git(repo, ["replace", "--graft", imported, old[3].id]);
  else writeFiles(repo, { ".git/info/grafts": `${imported} ${old[3].id}\n` });
  expect(blamed(await world.run([...QUICK, "--bad", imported]))).toEqual([old[2].id]);
  if (way === "replace ref") {
    const { stderr } = await world.run(["--bad", imported], { env: { GIT_NO_REPLACE_OBJECTS: "1" } });
    expect(stderr).toContain("no history in common");
  }
});

test("a patch is bytes, and one that never applies is reported, also by a resumed run", async () => {
  const add = (name) => `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+Gr\xf6\xdfe\n`;
  const world = straight(2, { 1: BUG }, { before: 'cp latin wide "$HOME" || exit 1' });
  writeFiles(world.home, {
    "latin.patch": Buffer.from(add("latin"), "latin1"),
    "wide.patch": Buffer.from(`\ufeff${add("wide").replaceAll("\n", "\r\n")}`, "utf16le"),
    "stale.patch": "--- a/gone\n+++ b/gone\n@@ -1 +1 @@\n-a\n+b\n",
  });
  const options = [...QUICK, ...["latin", "wide", "stale"].flatMap((name) => ["--patch", `${name}.patch`])];
  for (let round = 0; round < 2; round++) {
    const { json } = await world.run(options, { env: { HOME: world.home } });
    expect(json.notes.filter((note) => note.includes("no tested commit"))).toEqual([
      expect.stringContaining("stale.patch"),
    ]);
  }
  expect(readFileSync(join(world.home, "latin"), "latin1")).toBe("Größe\n");
  expect(readFileSync(join(world.home, "wide"), "utf8")).toBe("Größe\n");
});

test("a patch in UTF-8 is held as its text alone, which stored keys depend on", async () => {
  const diff = "--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+Größe\n";
  const folder = scratch({ "a.patch": `\ufeff${diff}` });
  git(folder, ["init"]);
  expect(await readPatch(await openRepository(folder), join(folder, "a.patch"))).toStrictEqual({ diff });
});

test("a revert that conflicts only in notes and tests is tried, and the report names them", async () => {
  const changes = {
    1: { ...BUG, ChangeLog: "Fold.\n", "test/fold.c": "one\n" },
    3: { ChangeLog: "Fold more.\n", "test/fold.c": "two\n" },
  };
  const world = straight(4, changes, { files: { ChangeLog: "Start.\n" } });
  const { json } = await world.run(["--no-reduce"]);
  expect(json.culprits).toMatchObject([{ commit: world.ids[1], revert: "fixes" }]);
  expect(json.notes.join()).toMatch(/left as they are at \w+: `ChangeLog`, `test\/fold.c`/);
  const changed = git(join(world.home, "repo"), ["apply", "--numstat", "../out/cure.patch"]);
  expect(changed).toBe("0\t1\tpasses/5-fold.sh");
});

test("sources are not taken for documents", () => {
  const ancillary = [
    "gcc/ChangeLog-2023",
    "NEWS",
    "clang/docs/ReleaseNotes.rst",
    "gcc/README.md",
    "ssa/op_test.go",
  ];
  const sources = [
    "gcc/config/i386/sse.md",
    "gcc/common.md",
    "CMakeLists.txt",
    "src/history.c",
    "lib/latest/a.c",
  ];
  expect([...ancillary, ...sources].filter(isAncillary)).toEqual(ancillary);
});

test("a recipe that checks out the commit by itself is told that it misses the revert", async () => {
  const world = straight(4, { 2: BUG }, { before: 'git reset -q --hard "$CRASHBISECT_COMMIT"' });
  const { json } = await world.run(["--no-reduce"]);
  expect(json.notes).toContainEqual(expect.stringContaining("builds without our reverts"));
});
