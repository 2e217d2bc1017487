import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diagnoseTest } from "../../src/diagnosis/test-result.js";
import { bisect } from "../../src/index.js";
import { testCommand } from "../../src/reproducer/test-script.js";
import { crashbisectJson, scratch, testWith, writeFiles } from "../support/index.js";
import { BUG, git, straight } from "../support/world.js";
import { optionsFor } from "./support.js";

const WRONG = { "passes/5-fold.sh": "echo 41\n" };

/** Runs `./t.sh` from the user's checkout, and leaves the building to it. */
const bisectFromCheckout = (world, command = "./t.sh", options = {}) =>
  bisect({
    ...optionsFor(world),
    build: undefined,
    test: true,
    cwd: join(world.home, "repo"),
    command,
    ...options,
  });

test.each([
  [{ exitCode: 0 }, "pass"],
  [{ exitCode: 125 }, "skipped"],
  ...[1, 124, 126, 127, 137, 143, 255].map((exitCode) => [{ exitCode }, "test-failure"]),
  [{ signal: "SIGSEGV" }, "test-failure"],
  [{ signal: "SIGTERM", timedOut: true }, "timeout"],
])("whatever is printed, %o is %s", (ending, kind) => {
  const output = "a.c:1:1: runtime error: shift\nNo space left on device\nLLVM ERROR: out of memory\n";
  expect(diagnoseTest(output, ending, {}).kind).toBe(kind);
});

test("a test's words are kept as typed, and a line of shell gets a shell", () => {
  const words = (input) => Object.values(testCommand(input, "/")).slice(0, 2).flat();
  expect(words(["timeout", "5", "ccache", "gcc", "a.c"])).toEqual(["timeout", "5", "ccache", "gcc", "a.c"]);
  expect(words("make -j4 check")).toEqual(["make", "-j4", "check"]);
  expect(words("make && ./t")).toEqual(["sh", "-c", "make && ./t"]);
  expect(testCommand(["V=a=b", "./t"], "/")).toMatchObject({ program: "./t", env: { V: "a=b" } });
});

test("a script in the user's checkout builds each commit at its root, among the files that it names", async () => {
  const world = straight(8, { 5: WRONG });
  const repo = join(world.home, "repo");
  writeFiles(repo, {
    "t.sh":
      '#!/bin/sh\ncd "$(dirname "$0")" && sh make.sh bin || exit 125\ncat ../a.c want >/dev/null || exit 125\n[ "$(bin/shcc)" != "$(cat want)" ]\n',
    want: "41\n",
  });
  const result = await bisectFromCheckout(world);
  expect(result).toMatchObject({
    crash: { kind: "test-failure" },
    culprits: [{ commit: world.ids[5], revert: "fixes" }],
    limits: { timeoutMs: 12 * 3_600_000 },
  });
  expect(existsSync(join(repo, "bin"))).toBe(false);
});

test("a crash that a script hides still gives its stack and a reduced command", async () => {
  const world = straight(4, { 2: BUG });
  writeFiles(world.home, {
    "t.sh":
      '#!/bin/sh\nshcc -c a.c\nwork=$(mktemp -d); cp a.c "$work/b.c"\nshcc -Wall -O2 -g -c "$work/b.c" 2>/dev/null; status=$?\nrm -r "$work"; [ $status = 0 ]\n',
  });
  const result = await bisect({ ...optionsFor(world), test: true, command: "./t.sh" });
  expect(result.crash).toMatchObject({
    kind: "test-failure",
    frames: [{ function: "Folder::check" }, {}, {}],
  });
  expect(result.reduction.source.command).toEqual(["shcc", "-O2", "-c", "b.c"]);
});

/** Its build keeps whatever it has built before, in the worktree or beside it. */
const staleScript = (folder) =>
  `#!/bin/sh\n[ -x ${folder}/shcc ] || sh make.sh ${folder} || exit 125\n[ "$(${folder}/shcc)" != 41 ]\n`;

test.each([
  ["../build", "auto"],
  ["bin", "proof"],
])("what a script left in %s does not decide the answer, under --clean %s", async (folder, clean) => {
  const world = straight(6, { 3: WRONG });
  writeFiles(world.home, { "t.sh": staleScript(folder) });
  const options = { ...optionsFor(world), build: undefined, test: true, command: "./t.sh", clean };
  const { culprits, steps } = await bisect(options);
  expect(culprits).toMatchObject([{ commit: world.ids[3], revert: "fixes" }]);
  expect(steps.some(({ trust }) => trust === null)).toBe(clean === "proof");
  expect(steps.filter(({ isProof }) => isProof).map(({ trust }) => trust)).toEqual(["checkout", "checkout"]);
});

testWith(
  "cc",
  "make",
  "gdb",
  "valgrind",
)("a compiler that the script builds gives its stack, its coverage and its command", async () => {
  const source = (fault) =>
    `#include <string.h>\nvoid fold(void) {\n  ${fault}\n}\nint main(int n, char **words) {\n  while (--n) if (!strcmp(words[n], "-O2")) fold();\n}\n`;
  const files = { "tiny.c": source(";"), Makefile: "tiny: tiny.c\n\tcc -g tiny.c -o tiny\n" };
  const world = straight(6, { 3: { "tiny.c": source("*(volatile int *)0 = 1;") } }, { files });
  const repo = join(world.home, "repo");
  writeFiles(repo, { "t.sh": "#!/bin/sh\nmake || exit 125\n./tiny -g -O2 ../a.c 2>/dev/null || exit 1\n" });
  const result = await bisectFromCheckout(world);
  expect(result.crash.frames[0].function).toBe("fold");
  expect(result.culprits).toMatchObject([{ commit: world.ids[3] }]);
  expect(readFileSync(join(world.home, "out/journal.jsonl"), "utf8")).toMatch(/"trace":.*tiny\.c/);
  expect(result.reduction.source.command).toEqual(["tiny", "-O2", "a.c"]);
});

test("a file that is copied into each worktree must stay the same", async () => {
  const world = straight(4, { 2: WRONG });
  const repo = join(world.home, "repo");
  writeFiles(repo, { "t.sh": `#!/bin/sh\ncat want; echo more >>"$(cat ../where)"; false\n`, want: "41\n" });
  writeFiles(world.home, { where: join(repo, "want") });
  const result = await bisectFromCheckout(world);
  expect(result).toMatchObject({ status: "stopped", reason: expect.stringContaining("want was changed") });
});

test("a script that cannot start is refused before any build, or after the two ends", async () => {
  const world = straight(8, { 5: WRONG });
  writeFiles(world.home, {
    "t.sh": "#!/bin/sh\nshcc && shcx\n",
    "dos.sh": "#!/bin/sh\r\ntrue\r\n",
    "no.sh": "#!/bin/sh\n",
    "fish.sh": "#!/opt/none/fish\n",
  });
  chmodSync(join(world.home, "no.sh"), 0o644);
  const run = (command) => bisect({ ...optionsFor(world), test: true, command });
  for (const command of ["./gone.sh", "gone.sh", "sh gone"])
    await expect(run(command)).rejects.toThrow("There is no script");
  await expect(run("./no.sh")).rejects.toThrow("not executable");
  await expect(run("./fish.sh")).rejects.toThrow("is for /opt/none/fish");
  await expect(run("./dos.sh")).rejects.toThrow("Windows line endings");
  expect(world.builds()).toEqual([]);
  expect(await run("./t.sh")).toMatchObject({
    culprits: [],
    builds: 2,
    reason: expect.stringContaining("shcx"),
  });
  expect(await run("shcc; exit 125")).toMatchObject({
    status: "cannot-build",
    reason: expect.stringContaining("125"),
  });
});

test("a script finds the user's branches, and the ignored files of --input", async () => {
  const world = straight(8, { 5: WRONG }, { files: { ".gitignore": "local/\n" } });
  const repo = join(world.home, "repo");
  git(repo, ["branch", "reference", "old"]);
  const script = "git cat-file -e reference:make.sh && cat local/* && sh make.sh bin || exit 125";
  writeFiles(repo, { "t.sh": `#!/bin/sh\n${script}\n[ -z "$(bin/shcc)" ]\n`, "local/config": "" });
  const options = { build: undefined, test: true, cwd: repo, input: join(repo, "local"), command: "./t.sh" };
  expect((await bisect({ ...optionsFor(world), ...options })).culprits).toMatchObject([
    { commit: world.ids[5] },
  ]);
});

testWith("python3")("a compiler that needs no build is named by its path in the repository", async () => {
  const world = straight(8, { 5: { "cc.py": "raise KeyError('lane')\n" } }, { files: { "cc.py": "" } });
  const options = { build: undefined, reduce: false, command: "python3 repo/cc.py a.c" };
  expect(await bisect({ ...optionsFor(world), ...options })).toMatchObject({
    crash: { kind: "ice" },
    culprits: [{ commit: world.ids[5] }],
  });
});

test("a file of the user's behind a tracked link is not removed to make room for its copy", async () => {
  const cases = scratch({ "results.txt": "kept\n" });
  const world = straight(4, { 2: WRONG });
  const repo = join(world.home, "repo");
  git(repo, ["checkout", "--quiet", "--force", "main"]);
  symlinkSync(cases, join(repo, "cases"));
  git(repo, ["add", "cases"]);
  git(repo, ["-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "-qm", "Link the cases"]);
  writeFiles(repo, { "t.sh": '#!/bin/sh\necho ran >>"$1"; false\n' });
  await bisectFromCheckout(world, "./t.sh cases/results.txt");
  expect(readFileSync(join(cases, "results.txt"), "utf8")).toMatch(/^kept\n/);
});

test("a script's git does not reach the repository that an alias or a hook has exported", async () => {
  const world = straight(4, { 2: WRONG });
  const repo = join(world.home, "repo");
  git(repo, ["checkout", "--quiet", "--force", "main"]);
  writeFiles(repo, { "make.sh": "my work\n" });
  writeFiles(world.home, { "t.sh": "#!/bin/sh\ngit reset -q --hard\n! grep -q 41 passes/5-fold.sh\n" });
  const words = ["run", "--repo", "repo", "--good", "old", "--cache", "cache", "--test", "--", "./t.sh"];
  const env = { GIT_DIR: join(repo, ".git"), GIT_WORK_TREE: repo };
  const { json } = await crashbisectJson(words, { cwd: world.home, env });
  expect(readFileSync(join(repo, "make.sh"), "utf8")).toBe("my work\n");
  expect(json.culprits).toMatchObject([{ commit: world.ids[2] }]);
});

test("a silent failure after the revert does not make a second culprit of the first one's user", async () => {
  const world = straight(5, {
    1: { "passes/5-fold.sh": "helper() { :; }; echo 41\n" },
    3: { "passes/6-use.sh": "helper 2>/dev/null || exit\n" },
  });
  writeFiles(world.home, { "t.sh": '#!/bin/sh\nsaid=$(shcc) && [ "$said" != 41 ] || exit 1\n' });
  const { culprits } = await bisect({ ...optionsFor(world), test: true, reduce: false, command: "./t.sh" });
  expect(culprits).toMatchObject([{ commit: world.ids[1], revert: "not-tried" }]);
});

function withChangingScript() {
  const flags = (text) => ({ "flags.sh": `#!/bin/sh\necho ${text}\n` });
  const world = straight(6, { 2: WRONG, 4: flags("on") }, { files: flags("off") });
  const repo = join(world.home, "repo");
  const script = 'sh make.sh bin || exit 125\n[ "$(sh flags.sh)$(bin/shcc)" != on41 ]\n';
  writeFiles(repo, { "t.sh": script });
  return { world, repo };
}

test("a new mode of a tracked script does not hide the commit that changes it", async () => {
  const { world, repo } = withChangingScript();
  chmodSync(join(repo, "flags.sh"), statSync(join(repo, "flags.sh")).mode ^ 0o111);
  expect((await bisectFromCheckout(world, "sh t.sh")).culprits).toMatchObject([{ commit: world.ids[4] }]);
});

test("an edit of a script that the commits change too is refused, unless it is an --input", async () => {
  const { world, repo } = withChangingScript();
  writeFiles(repo, { "flags.sh": "#!/bin/sh\n# mine\necho on\n" });
  await expect(bisectFromCheckout(world, "sh t.sh")).rejects.toThrow(`--input ${repo}/flags.sh`);
  const asInput = await bisectFromCheckout(world, "sh t.sh", { input: [join(repo, "flags.sh")] });
  expect(asInput.culprits).toMatchObject([{ commit: world.ids[2] }]);
});

test("tracked scripts that only the user has made executable can be started", async () => {
  const files = { "t.sh": './b.sh || exit 125\n[ "$(bin/shcc)" != 41 ]\n', "b.sh": "sh make.sh bin\n" };
  const world = straight(4, { 2: WRONG }, { files });
  for (const name of Object.keys(files)) chmodSync(join(world.home, "repo", name), 0o755);
  expect((await bisectFromCheckout(world)).culprits).toMatchObject([{ commit: world.ids[2] }]);
});

test("a staged edit of the script is used at every commit", async () => {
  const world = straight(4, { 2: WRONG }, { files: { "t.sh": "exit 0\n" } });
  const repo = join(world.home, "repo");
  writeFiles(repo, { "t.sh": 'sh make.sh bin || exit 125\n[ "$(bin/shcc)" != 41 ]\n' });
  git(repo, ["add", "t.sh"]);
  expect((await bisectFromCheckout(world, "sh t.sh")).culprits).toMatchObject([{ commit: world.ids[2] }]);
});
