// A probe must use its commit's compiler or library, and nothing of the installed one or of the user's checkout.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { expect, test } from "vitest";
import { History } from "../../scenarios/lib/history.js";
import { notesOnBareSignal } from "../../src/workflows/bare-signal.js";
import { crashbisectJson, scratch, testWith, writeFiles } from "../support/index.js";
import { blamed, BUG, git, straight } from "../support/world.js";

test("the build's compiler runs behind a wrapper that we do not know", async () => {
  const world = straight(4, { 2: BUG });
  writeFiles(world.home, { "wrap.sh": '#!/bin/sh\nexec "$@"\n', "installed/shcc": "#!/bin/sh\n" });
  const command = ["./wrap.sh", "installed/shcc", "-O2", "-c", "a.c"];
  expect(blamed(await world.run(["--no-reduce"], { command }))).toEqual([world.ids[2]]);
});

test("a compiler whose name we do not know runs behind a launcher", async () => {
  const world = straight(4, { 2: BUG });
  writeFiles(world.home, { "installed/zap": "#!/bin/sh\n" });
  const build = `${world.build}; cd "$CRASHBISECT_PREFIX/bin" && mv shcc zap`;
  const command = ["nice", "installed/zap", "-O2", "a.c"];
  expect(blamed(await world.run(["--no-reduce", "--build", build], { command }))).toEqual([world.ids[2]]);
});

test("a bare name means the build's program, though a file of that name lies in the folder", async () => {
  const world = straight(4, { 2: BUG });
  writeFiles(world.home, { zap: "\x7fELF" });
  const build = `${world.build}; cd "$CRASHBISECT_PREFIX/bin" && mv shcc zap`;
  const command = ["zap", "-O2", "a.c"];
  expect(blamed(await world.run(["--no-reduce", "--build", build], { command }))).toEqual([world.ids[2]]);
});

test.each(["kill -SEGV $$", "exit 0"])(
  "a script that ignores the build stops the search: %s",
  async (end) => {
    const world = straight(4, { 2: BUG });
    writeFiles(world.home, {
      "t.sh": "#!/bin/sh\nexec installed/shcc a.c\n",
      "installed/shcc": `#!/bin/sh\n${end}\n`,
    });
    const { json } = await world.run([], { command: ["./t.sh"] });
    expect(json).toMatchObject({
      status: "stopped",
      reason: expect.stringMatching(/never starts.*\(shcc\)/),
    });
    expect(world.builds()).toHaveLength(1);

    writeFiles(world.home, { "t.sh": "#!/bin/sh\nexec shcc -O2 a.c\n" });
    expect(blamed(await world.run(["--no-reduce"], { command: ["./t.sh"] }))).toEqual([world.ids[2]]);
  },
);

/** A library whose header breaks in the culprit. The user has the newest commit checked out. */
function library() {
  const home = scratch({ "angle.c": "#include <x.h>\n" });
  const history = new History("library");
  history.commit("Start", { "include/x.h": "int x;\n", "test/old.c": "int old;\n" });
  history.tag("old");
  history.commit("Add a test", { "test/new.c": '#include "../include/x.h"\n' });
  const culprit = history.commit("Break it", { "include/x.h": "#error broken\n" });
  history.write(join(home, "repo"));
  git(join(home, "repo"), ["checkout", "--quiet", "--force", "main"]);
  let count = 0;
  const run = (command, { options = [], env = {} } = {}) => {
    const common = [
      "--repo",
      "repo",
      "--good",
      "old",
      "--cache",
      "cache",
      "--out",
      `out${count++}`,
      "--no-reduce",
    ];
    const symptom = options.length > 0 ? options : ["--expect", "compile-error"];
    return crashbisectJson(["run", ...common, ...symptom, "--", command], { cwd: home, env });
  };
  return { home, repo: join(home, "repo"), culprit: culprit.id, run };
}

testWith("gcc")("a library's headers are the commit's, however the command reaches them", async () => {
  const { home, repo, culprit, run } = library();
  writeFiles(home, {
    "repo/try.c": '#include "include/x.h"\n',
    "repo/try.sh": '#!/bin/sh\nexec gcc -fsyntax-only "$(dirname "$0")/try.c"\n',
    "repo/include/config.h": "",
    "repo/build/pch.h": `#include "${repo}/include/x.h"\n`,
    "configured.c": "#include <config.h>\n#include <x.h>\n",
    "linked.c": "#include <lib/x.h>\n",
    "links/.keep": "",
  });
  symlinkSync(join(repo, "include"), join(home, "links/lib"));
  await execa("gcc", ["-x", "c-header", "/dev/null", "-o", "build/pch.h.gch"], { cwd: repo });
  const commands = [
    "cd repo && gcc -c try.c",
    `gcc -fsyntax-only ${repo}/test/new.c`,
    "repo/try.sh",
    "cd repo/build && gcc -include pch.h -c ../test/old.c",
    "gcc -Irepo/include -c configured.c",
    "gcc -Ilinks -c linked.c",
    "gcc -Wp,-Irepo/include -c angle.c",
  ];
  for (const command of commands) {
    const result = await run(command);
    expect(result.json && blamed(result), `${command}\n${result.stderr}`).toEqual([culprit]);
  }
  expect(blamed(await run("gcc -c angle.c", { env: { CPATH: `${repo}/include` } }))).toEqual([culprit]);
});

testWith("gcc")("a script that names the checkout by its absolute path is refused", async () => {
  const { home, repo, run } = library();
  writeFiles(home, {
    "compile.sh": `#!/bin/sh\ngcc -I${repo}/include -fsyntax-only angle.c\n`,
    "make.sh": `#!/bin/sh\ncd ${repo} && make\n`,
  });
  for (const { exitCode, stderr } of [
    await run("./compile.sh"),
    await run("./make.sh", { options: ["--test"] }),
  ]) {
    expect(stderr).toMatch(/would read \S+repo\S* as you have it checked out[^]*CRASHBISECT_WORKTREE/);
    expect(exitCode).toBe(2);
  }
});

/** A compiler in C that crashes if `DEPTH` is 0. The last but one of `steps` is the culprit. */
function compilerInC(steps) {
  const home = scratch({ "a.c": "int x;\n" });
  const history = new History("zcc");
  history.commit("Start", {
    "main.c": "int compile(void);\nint main(void) { return compile(); }\n",
    "lib.c": '#include <assert.h>\n#include "depth.h"\nint compile(void) { assert(DEPTH); return 0; }\n',
    "generic/depth.h": "#define DEPTH 1\n",
  });
  history.tag("old");
  const commits = steps.map((files, at) => history.commit(`Step ${at}`, files));
  history.write(join(home, "repo"));
  const common = "run --repo repo --good old --bad main --cache cache --no-reduce".split(" ");
  const run = (build, command, { options = [], env } = {}) =>
    crashbisectJson([...common, ...options, "--build", build, "--", command], { cwd: home, env });
  return { home, run, culprit: commits.at(-2).id };
}

const BUILD =
  'P=$CRASHBISECT_PREFIX; mkdir -p "$P/bin" "$P/lib" && sleep 1 && gcc -fPIC -Ix86 -Igeneric -c lib.c';
const STATIC = `${BUILD} && gcc main.c lib.o -o "$P/bin/zcc"`;

testWith("gcc", "ccache")("ccache does not hide a new header that takes the place of another", async () => {
  const { run, culprit } = compilerInC([
    { README: "\n" },
    { "x86/depth.h": "#define DEPTH 0\n" },
    { NEWS: "\n" },
  ]);
  // The first search stops at once, and leaves the object of the commit without the header in ccache.
  await run(STATIC, "zcc a.c", { options: ["--bad", "main~2"] });
  expect(blamed(await run(STATIC, "zcc a.c"))).toEqual([culprit]);
});

testWith("gcc")("LD_LIBRARY_PATH does not give a build the installed compiler's library", async () => {
  const { home, run, culprit } = compilerInC([{ "generic/depth.h": "#define DEPTH 0\n" }, { NEWS: "\n" }]);
  writeFiles(home, { "installed/lib.c": "int compile(void) { return *(volatile int *)0; }\n" });
  await execa("gcc", ["-shared", "lib.c", "-o", "libzcc.so"], { cwd: join(home, "installed") });
  const build = `${BUILD} && gcc -shared lib.o -o "$P/lib/libzcc.so" &&
    gcc main.c -L"$P/lib" -lzcc -Wl,-rpath,'$ORIGIN/../lib' -o "$P/bin/zcc"`;
  const env = { LD_LIBRARY_PATH: join(home, "installed") };
  expect(blamed(await run(build, "zcc a.c", { env }))).toEqual([culprit]);
});

test("a note says that the checkout's headers stay the same, if they change in the range", async () => {
  const world = straight(4, { 2: BUG, 3: { "include/stdarg.h": "\n", "test/t.txt": "\n" } });
  const notesWith = async (folder) =>
    (await world.run(["--no-reduce"], { command: [...world.command, `-Irepo/${folder}`] })).json.notes.join();
  expect(await notesWith("include")).toContain("`include/stdarg.h` may differ from commit to commit");
  expect(await notesWith("test")).not.toContain("may differ");
});

const ASSEMBLY = '.include "depth.inc"\n.data\n.globl depth\ndepth: .long VALUE\n';
for (const [file, text] of [
  ["depth.s", ASSEMBLY],
  ["depth.c", `__asm__(${JSON.stringify(ASSEMBLY)});\n`],
])
  testWith("gcc", "ccache")(
    `ccache does not hide a change of the assembly that ${file} includes`,
    async () => {
      const { run, culprit } = compilerInC([
        {
          "generic/depth.h": "extern int depth;\n#define DEPTH depth\n",
          [file]: text,
          "depth.inc": "VALUE = 1\n",
        },
        { "depth.inc": "VALUE = 0\n" },
        { NEWS: "\n" },
      ]);
      const build = `${BUILD} && { [ ! -f ${file} ] || gcc -c ${file}; } && gcc main.c *.o -o "$P/bin/zcc"`;
      expect(blamed(await run(build, "zcc a.c"))).toEqual([culprit]);
    },
  );

testWith("gcc")("a precompiled header outside a library does not keep its old headers", async () => {
  const { repo, run, culprit } = library();
  const home = join(repo, "..");
  writeFiles(home, { "pch.h": "#include <x.h>\n", "user.c": '#include "pch.h"\n' });
  git(repo, ["checkout", "--quiet", "old"]);
  execaSync("gcc", ["-Irepo/include", "-x", "c-header", "pch.h"], { cwd: home });
  git(repo, ["checkout", "--quiet", "main"]);
  expect(blamed(await run("gcc -Irepo/include -c user.c"))).toEqual([culprit]);
});

testWith("gcc")("a `--run` that would read the checkout of a library is refused", async () => {
  const { run } = library();
  const options = (folder) => ({ options: ["--run", `! grep error ${folder}/include/x.h`] });
  const command = "gcc -Irepo/include -c repo/test/old.c";
  expect((await run(command, options("repo"))).stderr).toContain("as you have it checked out");
  expect(blamed(await run(command, options("$CRASHBISECT_WORKTREE")))).toHaveLength(1);
});

test("a commit whose build left no compiler is not bad for a test script", async () => {
  const world = straight(6, { 1: { "no-compiler": "" }, 4: { "no-compiler": null }, 5: BUG });
  writeFiles(world.home, { "t.sh": "#!/bin/sh\nshcc -O2 -c a.c\n" });
  const build = `${world.build}; [ ! -e no-compiler ] || mv "$CRASHBISECT_PREFIX/bin/shcc" "$CRASHBISECT_PREFIX"`;
  const result = await world.run(["--no-reduce", "--test", "--build", build], { command: ["./t.sh"] });
  expect(blamed(result)).toEqual([world.ids[5]]);
  expect(JSON.stringify(result.json.steps)).toContain("left no shcc, so ./t.sh could not start it");
});

testWith("gcc")("an uncommitted edit of a library's tracked test is used at every commit", async () => {
  const { repo, run, culprit } = library();
  writeFiles(repo, { "test/old.c": "#include <x.h>\n" });
  const result = await run("gcc -Irepo/include -c repo/test/old.c");
  expect(blamed(result)).toEqual([culprit]);
  expect(result.json.notes.join()).toContain("edits of `test/old.c` are used");
});

testWith("gcc")(
  "a test script finds the edits of its input, and not those of what commits change",
  async () => {
    const { repo, run, culprit } = library();
    writeFiles(repo, {
      "test/old.c": "#include <x.h>\n",
      "include/x.h": "",
      "t.sh": "#!/bin/sh\ntest -f include/x.h && gcc -fsyntax-only -Iinclude test/old.c\n",
    });
    const result = await run("repo/t.sh", { options: ["--test"] });
    expect(blamed(result)).toEqual([culprit]);
    expect(result.json.notes.join()).toContain("edits of `include/x.h` are not used");
  },
);

test("a segfault without a stack gets a warning, unless one revert cures it", () => {
  const crash = { kind: "segfault", message: "", frames: [] };
  expect(notesOnBareSignal({ crash, culprits: [{ revert: "conflicts" }] })).toHaveLength(1);
  expect(notesOnBareSignal({ crash, culprits: [{ revert: "fixes" }] })).toEqual([]);
});

/** A shell compiler whose driver is fine throughout. The culprit breaks the part in `lib`, which the build copies. */
function compilerWithParts() {
  const home = scratch({ "a.z": "" });
  const history = new History("parts");
  history.commit("Start", {
    ".gitignore": "build\n",
    Makefile: "build/zc: zc.c part.sh; mkdir -p build && gcc zc.c -o $@\npart.sh: lib/part.sh; cp $< $@\n",
    "zc.c":
      '#include <unistd.h>\nint main(int n, char **v) { return execl("/bin/sh", "sh", "-c", ". $0/part.sh", v[2], (char *)0); }\n',
    "lib/part.sh": ":\n",
  });
  history.tag("old");
  history.commit("Before", { NEWS: "1\n" });
  const culprit = history.commit("Break it", { "lib/part.sh": "kill -SEGV $$\n" });
  history.commit("After", { NEWS: "2\n" });
  const repo = join(home, "repo");
  history.write(repo);
  git(repo, ["checkout", "--quiet", "--force", "main"]);
  execaSync("make", { cwd: repo });
  const common = "run --good old --cache ../cache --out ../out --no-reduce".split(" ");
  const run = (words) => crashbisectJson([...common, ...words.split(" ")], { cwd: repo });
  return { home, run, culprit: culprit.id };
}

testWith("gcc", "make")("a compiler that runs from its tree finds each commit's own parts", async () => {
  const { run, culprit } = compilerWithParts();
  for (const option of ["--stdlib lib", "-B ."])
    expect(blamed(await run(`--build make --compiler build/zc -- build/zc ${option} ../a.z`))).toEqual([
      culprit,
    ]);
  const { stderr, exitCode } = await run("--build make -- build/zc -B build ../a.z");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("programs of your own build")]);
});

testWith("gcc", "make")(
  "a test script gets neither the user's old program nor an old generated file",
  async () => {
    const { home, run, culprit } = compilerWithParts();
    writeFiles(home, {
      "check.sh": '#!/bin/sh\nmake -s part.sh build/zc || exit 125\n"$1" -B . || exit 1\n',
    });
    writeFiles(home, { "repo/crash.c": "int main(void) { return 1; }\n" });
    await execa("gcc", ["crash.c", "-o", "build/zc"], { cwd: join(home, "repo") });
    expect(blamed(await run("--test -- ../check.sh build/zc"))).toEqual([culprit]);
  },
);

test("a stored build proves nothing once a tool that the recipe calls has been upgraded", async () => {
  const tools = scratch({ gen: "#!/bin/sh\n" });
  const world = straight(4, {}, { before: "gen >passes/5-made.sh" });
  const run = (bad) =>
    world.run(["--no-reduce", "--bad", bad], { env: { PATH: `${tools}:${process.env.PATH}` } });
  expect((await run(world.ids[1])).json.status).toBe("not-reproduced");
  writeFiles(tools, { gen: "#!/bin/sh\necho 'kill -SEGV $$'\n" });
  expect((await run(world.ids[3])).json).toMatchObject({ status: "always-crashes", culprits: [] });
});

test("a compiler in a staging folder is built again for each visit", async () => {
  const [world, stage] = [straight(4, { 2: BUG }), scratch()];
  const options = [
    "--no-reduce",
    "--no-verify",
    "--build",
    `sh make.sh ${stage}`,
    "--compiler",
    `${stage}/shcc`,
  ];
  expect(blamed(await world.run(options))).toEqual([world.ids[2]]);
});

test("no commit is named if a later build has replaced a part of its compiler", async () => {
  const wrapper = 'mkdir -p "$CRASHBISECT_PREFIX/bin"; cp wrapper "$CRASHBISECT_PREFIX/bin/shcc"';
  const files = { wrapper: '#!/bin/sh\nexec ~/shcc "$@"\n', "install.sh": `sh make.sh ~; ${wrapper}\n` };
  const world = straight(9, { 2: BUG }, { files });
  const { json } = await world.run(["--no-reduce", "--build", "sh install.sh"], { env: { HOME: scratch() } });
  expect(json).toMatchObject({
    status: "ambiguous",
    reason: expect.stringContaining("its runs in a row always agree"),
  });
});

test("a commit whose build lacks a helper is not blamed for the installed helper's crash", async () => {
  const helper = (body) => ({
    "steps/opt.sh": `mkdir -p "$CRASHBISECT_PREFIX/bin"; install ${body} "$CRASHBISECT_PREFIX/bin/shcc-opt"\n`,
  });
  const files = {
    "passes/5-opt.sh": "exec shcc-opt\n",
    fine: "#!/bin/sh\n",
    faulty: "#!/bin/sh\nkill -SEGV $$\n",
    ...helper("fine"),
  };
  const world = straight(4, { 1: { "steps/opt.sh": "" }, 3: helper("faulty") }, { files });
  const PATH = `${scratch({ "shcc-opt": files.faulty })}:${process.env.PATH}`;
  const result = await world.run(["--no-reduce"], { env: { PATH } });
  expect(blamed(result)).not.toContain(world.ids[1]);
  expect(result.json.steps).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("left no shcc-opt") }),
  );
});

test("the commit that makes a driver heed its compiler's crash is not blamed for that crash", async () => {
  const ice = {
    "passes/5-fold.sh": 'echo "a.c:1:1: internal compiler error: in fold, at fold.c:12" >&2; status=4\n',
  };
  const world = straight(5, { 1: ice, 3: { "passes/9-end.sh": 'exit "${status:-0}"\n' } });
  const result = await world.run();
  expect(blamed(result)).toEqual([world.ids[1]]);
  expect(result.json.notes).toContainEqual(expect.stringContaining("print the crash, but exit with 0"));
});

test("a stored build proves nothing once a header has changed in the depths of a folder that the recipe names", async () => {
  const dependency = scratch({ "include/dep/dep.h": "" });
  const world = straight(4, {}, { before: `find ${dependency} -type f -exec cat {} + >passes/5-made.sh` });
  const statusAt = async (bad) => (await world.run(["--no-reduce", "--bad", world.ids[bad]])).json.status;
  expect(await statusAt(1)).toBe("not-reproduced");
  writeFiles(dependency, { "include/dep/dep.h": "kill -SEGV $$\n" });
  expect(await statusAt(3)).toBe("always-crashes");
});

test("another crash that exits with 0 is no pass, where the crash that is sought does so too", async () => {
  const ice = (name) => `echo "a.c:1:1: internal compiler error: in ${name}, at ${name}.c:12" >&2; exit 0\n`;
  const world = straight(8, {
    1: { "passes/5-fold.sh": ice("fold") },
    2: { "passes/2-parse.sh": ice("parse") },
    6: { "passes/2-parse.sh": null },
  });
  const result = await world.run(["--no-reduce", "--match", "in fold"]);
  expect(blamed(result)).toEqual([world.ids[1]]);
  expect(result.json.steps).toContainEqual(
    expect.objectContaining({ verdict: "untestable", message: expect.stringContaining("in parse") }),
  );
});
