// A part of the compiler that stays in the user's checkout would shift the blame to the commit that first uses it.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { crashbisectJson, scratch, testWith, writeFiles } from "../support/index.js";
import { blamed, BUG, git, straight } from "../support/world.js";

const withoutBuild = (world, command, env) =>
  crashbisectJson(["run", ...world.options.slice(0, -2), "--no-reduce", "--", ...command], {
    cwd: world.home,
    env,
  });

/** Commit 1 starts to read the library, and commit 3 breaks it. */
const withLibrary = () =>
  straight(
    5,
    { 1: { "passes/5-std.sh": '. "$SHCC_HOME/prelude"\n' }, 3: { "std/prelude": "kill -SEGV $$\n" } },
    { files: { "std/prelude": "", "passes/5-std.sh": "" } },
  );

test("a variable that gives a build the checkout's library is refused, and the advice works", async () => {
  const world = withLibrary();
  const env = { SHCC_HOME: join(world.home, "repo/std"), NOT_READ: join(world.home, "repo") };
  const { exitCode, stderr } = await world.start([], { env });
  expect({ exitCode, builds: world.builds() }).toEqual({ exitCode: 2, builds: [] });
  expect(stderr).toContain("reads $SHCC_HOME");
  const options = ["--no-reduce", "--build", 'sh make.sh && cp -r std "$CRASHBISECT_PREFIX"'];
  const command = ["env", "SHCC_HOME=$CRASHBISECT_PREFIX/std", "shcc", "a.c"];
  expect(blamed(await world.run(options, { command, env }))).toEqual([world.ids[3]]);
});

test("without a build, that variable follows the commit", async () => {
  const world = withLibrary();
  const env = { SHCC_HOME: join(world.home, "repo/std") };
  expect(blamed(await withoutBuild(world, ["sh", "repo/passes/5-std.sh"], env))).toEqual([world.ids[3]]);
});

/** Commit 1 starts to call the package, and commit 3 breaks it. */
function withPackage(start = "") {
  const main = (call) => `${start}import opt\n${call}\n`;
  return straight(
    5,
    { 1: { "cc.py": main("opt.fold()") }, 3: { "src/opt.py": "def fold(): return 1 / 0\n" } },
    { files: { "cc.py": main(""), "src/opt.py": "def fold(): pass\n" } },
  );
}
const PYTHON = ["python3", "repo/cc.py", "a.c"];

testWith("python3")("a package that is installed as editable follows the commit", async () => {
  const world = withPackage();
  const env = { PYTHONUSERBASE: scratch(), PYTHONDONTWRITEBYTECODE: "1" };
  const { stdout: site } = await execa("python3", ["-c", "import site; print(site.USER_SITE)"], { env });
  writeFiles(site, { "opt.pth": `${world.home}/repo/src\n` });
  expect(blamed(await withoutBuild(world, PYTHON, env))).toEqual([world.ids[3]]);
});

testWith("python3")("another import from the checkout stops the search, and the advice works", async () => {
  const world = withPackage('import sys\nsys.path.append("repo/src")\n');
  const env = { PYTHONDONTWRITEBYTECODE: "1" };
  expect((await withoutBuild(world, PYTHON, env)).json).toMatchObject({
    status: "stopped",
    reason: expect.stringContaining("opt.py from your checkout"),
  });
  expect(blamed(await withoutBuild(world, ["PYTHONPATH=repo/src", ...PYTHON], env))).toEqual([world.ids[3]]);
});

test("no commit is named that crashes only among the checkout's files, unless they are given as input", async () => {
  const world = straight(
    5,
    { 1: { "passes/5-std.sh": ". ./std/prelude\n" }, 3: { "std/prelude": "kill -SEGV $$\n" } },
    { files: { "std/prelude": "" } },
  );
  symlinkSync("repo/std", join(world.home, "std"));
  const run = (...options) => world.run(["--no-reduce", ...options]);
  const { json } = await run();
  expect(json).toMatchObject({
    status: "ambiguous",
    culprits: [],
    reason: expect.stringContaining("std/prelude"),
  });
  expect(json.candidates).toContain(world.ids[3]);
  expect(blamed(await run("--input", "repo/std"))).toEqual([world.ids[1]]);
});

test.each([
  ["behind a wrapper", "repo", ["--wrap", "nice"]],
  ["in a second clone that has a commit of its own", "mine", []],
])("the checkout's files are swapped %s too", async (_, folder, options) => {
  const world = straight(
    3,
    { 1: { "passes/5-std.sh": ". ./std/prelude\n" }, 2: { "std/prelude": "kill -SEGV $$\n" } },
    { files: { "std/prelude": "" } },
  );
  git(world.home, ["clone", "--quiet", "repo", "mine"]);
  const identity = ["-c", "user.name=Me", "-c", "user.email=me@example.org"];
  git(join(world.home, "mine"), [...identity, "commit", "--quiet", "--allow-empty", "--message=Mine"]);
  const cwd = join(world.home, folder);
  writeFiles(cwd, { "a.c": "" });
  const { json } = await world.run(["--no-reduce", "--cwd", cwd, ...options]);
  expect(json).toMatchObject({ status: "ambiguous", reason: expect.stringContaining("std/prelude") });
});

test("a note names a file that the recipe takes from the checkout, if the culprit has another", async () => {
  const world = straight(
    3,
    { 1: BUG, 2: { limits: "4\n" } },
    { files: { limits: "8\n" }, before: 'cat "$CRASHBISECT_REPO/limits"' },
  );
  const { json } = await world.run(["--no-reduce"]);
  expect(json.notes).toContainEqual(expect.stringContaining("The recipe takes `limits` from your checkout"));
});

test("a note says that the culprit has changed the tracked test", async () => {
  const files = { "cc.sh": '! grep -q boom "$1" || kill -SEGV $$\n', "tests/t.c": "" };
  const world = straight(3, { 1: { "tests/t.c": "boom\n" } }, { files });
  const { json } = await withoutBuild(world, ["sh", "repo/cc.sh", "repo/tests/t.c"]);
  expect(json.notes).toContainEqual(expect.stringContaining("each commit's own `tests/t.c`"));
});

test("without a build, a helper that the checkout's PATH finds follows the commit", async () => {
  const files = { "bin/mycc": "#!/bin/sh\n", "bin/opt": "#!/bin/sh\n" };
  const world = straight(
    5,
    { 1: { "bin/mycc": "#!/bin/sh\nexec opt\n" }, 3: { "bin/opt": "#!/bin/sh\nkill -SEGV $$\n" } },
    { files },
  );
  const env = { PATH: `${world.home}/repo/bin:${process.env.PATH}` };
  expect(blamed(await withoutBuild(world, ["repo/bin/mycc", "a.c"], env))).toEqual([world.ids[3]]);
});

/** Commit 1 makes the build add a pass from `gen`, and commit 3 breaks that pass. */
const withGenerator = (line) =>
  straight(
    5,
    {
      1: { "generate.mk": `${line} >passes/5-made.sh\n` },
      3: { "gen/emit": "#!/bin/sh\necho 'kill -SEGV $$'\n" },
    },
    { files: { "gen/emit": "#!/bin/sh\n", "generate.mk": "" } },
  );

test.each([
  ["PATH", "emit", (gen) => `${gen}:${process.env.PATH}`],
  ["GENERATORS", '"${GENERATORS:-gen}/emit"', (gen) => gen],
  ["CPPFLAGS", '"${CPPFLAGS#* -I}/emit"', (gen) => `-DX -I${gen}`],
])("a build gets the commit's own files where %s leads into the checkout", async (name, line, valueOf) => {
  const world = withGenerator(line);
  const env = { [name]: valueOf(join(world.home, "repo/gen")) };
  const options = ["--no-reduce", "--build", "sh generate.mk && sh make.sh"];
  expect(blamed(await world.run(options, { env }))).toEqual([world.ids[3]]);
});

test("a script that builds finds its own program before the one that the user has built", async () => {
  const world = withGenerator("");
  const repo = join(world.home, "repo");
  writeFiles(repo, { "built/emit": "#!/bin/sh\necho 'kill -SEGV $$'\n" });
  writeFiles(world.home, { "t.sh": '#!/bin/sh\nmkdir -p built; cp gen/emit built\n[ -z "$(emit)" ]\n' });
  const env = { PATH: `${repo}/built:${process.env.PATH}` };
  const words = ["run", ...world.options.slice(0, -2), "--no-reduce", "--test", "--", "./t.sh"];
  expect(blamed(await crashbisectJson(words, { cwd: world.home, env }))).toEqual([world.ids[3]]);
});

test.each([
  ["git reset -q --hard", ["--test", "--cwd", "repo"], "make.sh"],
  ['git -C "$(git rev-parse --show-toplevel)" checkout .', ["--cwd", "repo"], "make.sh"],
  ["cd repo; git clean -fd", ["--test"], "notes.txt"],
])("a script that would lose the user's work by `%s` is refused", async (line, options, edited) => {
  const world = straight(3, { 1: BUG });
  writeFiles(world.home, { "t.sh": `#!/bin/sh\nshcc -O2 a.c\n${line}\n`, [`repo/${edited}`]: "mine\n" });
  const { exitCode, stderr } = await world.run(options, { command: [join(world.home, "t.sh")] });
  expect({ exitCode, builds: world.builds() }).toEqual({ exitCode: 2, builds: [] });
  expect(stderr).toContain("uncommitted work");
});

const READS_LIBRARY = { "passes/5-std.sh": "! grep -qs boom std/* || kill -SEGV $$\n" };

test.each([
  ["a file that a later commit adds", "std/math", "repo"],
  ["a file whose name only contains `bug`", "std/debug", "repo"],
  ["a file of a linked worktree", "std/debug", "linked"],
])("no commit is named that crashes only with %s", async (_, broken, cwd) => {
  const world = straight(5, { 1: READS_LIBRARY, 3: { [broken]: "boom\n" } }, { files: { "std/debug": "" } });
  git(join(world.home, "repo"), ["worktree", "add", "--quiet", "--detach", "../linked"]);
  const command = ["shcc", "--prelude", "std/debug", "../a.c"];
  const { json } = await world.run(["--no-reduce", "--cwd", cwd], { command });
  expect({ status: json.status, reason: json.reason }).toEqual({
    status: "ambiguous",
    reason: expect.stringContaining(broken),
  });
});

test.each([
  ["a library without which it gives an error", "std/math", "[ -s std/math ] || exit 1"],
  ["a file whose name only contains `spec`", "std/target.specs", ""],
])("no commit is named that crashes only with today's %s", async (_, broken, before) => {
  const pass = { "passes/5-std.sh": `${before}\n${READS_LIBRARY["passes/5-std.sh"]}` };
  const world = straight(5, { 1: pass, 3: { [broken]: "boom\n" } }, { files: { [broken]: "" } });
  const command = ["shcc", "--prelude", broken, "../a.c"];
  const { json } = await world.run(["--no-reduce", "--cwd", "repo"], { command });
  expect(json).toMatchObject({ status: "ambiguous", reason: expect.stringContaining(broken) });
});

test("no commit is named for an uncommitted edit of a file that the compiler reads", async () => {
  const world = straight(3, { 1: READS_LIBRARY }, { files: { "std/math": "" } });
  writeFiles(join(world.home, "repo"), { "std/math": "boom\n" });
  const { json } = await world.run(["--no-reduce", "--cwd", "repo"], { command: ["shcc", "../a.c"] });
  expect(json).toMatchObject({ status: "ambiguous", reason: expect.stringContaining("std/math") });
});
