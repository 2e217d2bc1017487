import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMPILER_VARIABLES } from "../../src/command/variables.js";
import { fingerprint } from "../../src/reproducer/fingerprint.js";
import { inputsOf } from "../../src/reproducer/input-files.js";
import { ROOT, scratch, writeFiles } from "../support/index.js";
import { blamed, BUG, crashIn, straight } from "../support/world.js";

const QUICK = ["--no-reduce", "--no-verify"];

test.each([
  ["the source", "a.c", ["shcc", "-O2", "a.c"], []],
  ["a file that a script names", "args.txt", ["./try.sh"], []],
  ["an --input", "data/table", ["shcc", "-O2", "a.c"], ["--input", "data"]],
])("an edit of %s stops the search, which goes on once that is undone", async (_, file, command, options) => {
  const home = scratch({
    "try.sh": "#!/bin/sh\nshcc $(cat args.txt)\n",
    "args.txt": "-O2\n",
    "data/table": "",
  });
  // The file is edited during the third build.
  const before = `[ $(wc -l <"$HOME/builds.log") != 3 ] || (cd; echo >>${file})`;
  const world = straight(16, { 5: BUG }, { home, before });
  const original = readFileSync(join(home, file));
  const run = () => world.run([...QUICK, ...options], { command, env: { HOME: home } });
  const { json } = await run();
  expect({ status: json.status, reason: json.reason }).toEqual({
    status: "stopped",
    reason: expect.stringContaining(`${options[1] ?? file} was changed during the search`),
  });
  writeFiles(home, { [file]: original });
  expect(blamed(await run())).toEqual([world.ids[5]]);
  expect(world.builds().length).toBe(new Set(world.builds()).size);
});

test.each([
  ["CPATH", []],
  ["SECRET_MODE", ["--input", "SECRET_MODE"]],
])("runs under another %s do not count, and its value is not stored", async (name, options) => {
  const world = straight(8, {
    1: { "passes/4-early.sh": crashIn("Folder", `[ -n "$${name}" ]`) },
    5: BUG,
  });
  const without = await world.run([...QUICK, ...options]);
  const withIt = await world.run([...QUICK, ...options], { env: { [name]: "hunter2" } });
  expect({ without: blamed(without), withIt: blamed(withIt) }).toEqual({
    without: [world.ids[5]],
    withIt: [world.ids[1]],
  });
  expect(readFileSync(join(world.home, "out/journal.jsonl"), "utf8")).not.toContain("hunter2");
});

test("the docs list each variable that counts", () => {
  const page = readFileSync(join(ROOT, "docs/recipes.md"), "utf8");
  expect(COMPILER_VARIABLES.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test.each([
  ["a macro of the source", '#define H "h.h"\n#include H\n', [], "two/h.h"],
  ["a macro of the command", "#include H\n", ['-DH="h.h"'], "two/h.h"],
  ["a macro of a later header", '#include "uses.h"\n#include "defines.h"\n', [], "two/h.h"],
  ["#include_next", "#include <next.h>\n", [], "two/next.h"],
  ["-include and a folder", "", ["-include", "h.h"], "two/h.h"],
])("a header that is reached through %s is input too", async (_, source, options, header) => {
  const cwd = scratch({
    "a.c": source,
    "uses.h": "#ifdef H\n#include H\n#endif\n",
    "defines.h": "#define H <h.h>\n",
    "one/next.h": "#include_next <next.h>\n",
    "two/next.h": "",
    "two/h.h": "",
  });
  const command = { program: "gcc", args: ["-Ione", "-Itwo", ...options, "-c", "a.c"], cwd, env: {} };
  expect((await inputsOf(command, () => true, [])).files).toContain(join(cwd, header));
});

test("no run is used again after the edit of a header whose name a macro puts together", async () => {
  const cwd = scratch({ "a.c": "#include HEADER_FOR(x86)\n", "include/arch-x86.h": "" });
  const command = { program: "gcc", args: ["-Iinclude", "-c", "a.c"], cwd, env: {} };
  const keyNow = async () => (await fingerprint(command, {}, () => true, false)).key;
  const [first, second] = [await keyNow(), await keyNow()];
  writeFiles(cwd, { "include/arch-x86.h": "int edited;\n" });
  expect(second).toBe(first);
  expect(await keyNow()).not.toBe(first);
});

test("a header that is included right after a byte order mark is input too", async () => {
  const cwd = scratch({ "a.c": '\uFEFF#include "h.h"\n', "h.h": "" });
  const { files } = await inputsOf({ program: "gcc", args: ["-c", "a.c"], cwd, env: {} }, () => true, []);
  expect(files).toEqual([join(cwd, "a.c"), join(cwd, "h.h")]);
});

test.each([
  ["zap main.z", "import util.text, other", "util/text.z"],
  ["zap main.z", 'const a = @import("lib/a.z");', "lib/a.z"],
  ["rustc main.rs", "pub mod parser;", "parser/mod.rs"],
])("for %s, the module of `%s` is input too", async (line, text, module) => {
  const [program, source] = line.split(" ");
  const cwd = scratch({ [source]: `${text}\n`, [module]: "" });
  const { watched } = await fingerprint({ program, args: [source], cwd, env: {} }, {}, () => true, false);
  expect(Object.keys(watched)).toContain(join(cwd, module));
});

test.each([
  ["zap a.mod", "a.mod", true],
  ["zap a.z lib.o", "lib.o", true],
  ["./t.sh", "a.d", true],
  ["zap a.z a.o", "a.o", false],
  ["./t.sh", "b.o", false],
])("for `%s`, an edit of %s makes another input: %s", async (line, file, isInput) => {
  const [program, ...args] = line.split(" ");
  const script = "#!/bin/sh\nzap a.d && zap b.z && ld b.o\n";
  const cwd = scratch({ "t.sh": script, "a.z": "", "b.z": "", [file]: "" });
  const keyNow = async () => (await fingerprint({ program, args, cwd, env: {} }, {}, () => true, false)).key;
  const before = await keyNow();
  writeFiles(cwd, { [file]: "edited\n" });
  expect((await keyNow()) !== before).toBe(isInput);
});

test.each([
  ["gcc -Wp,-DX,-Iinc -c a.c", "inc/h.h"],
  ["gcc --sysroot=root -c a.c", "root/usr/include/h.h"],
  ["gcc a.c -L lib -lfoo", "lib/libfoo.a"],
  ["gcc a.c -Llib -l foo", "lib/libfoo.a"],
  ["gcc a.c -Wl,-T,link.ld", "link.ld"],
  ["gcc a.c -Wl,-z,now,--version-script=v.txt", "v.txt"],
  ["gcc a.c -Tlink.ld", "link.ld"],
  ["make -B", "../cases/linked.c"],
])("for `%s`, an edit of %s makes another input", async (line, file) => {
  const [program, ...args] = line.split(" ");
  const home = scratch({ "work/a.c": "#include <h.h>\n", "cases/linked.c": "", [join("work", file)]: "" });
  const cwd = join(home, "work");
  symlinkSync("../cases/linked.c", join(cwd, "linked.c"));
  const keyNow = async () => (await fingerprint({ program, args, cwd, env: {} }, {}, () => true, false)).key;
  const before = await keyNow();
  writeFiles(cwd, { [file]: "edited\n" });
  expect(await keyNow()).not.toBe(before);
});

test("a stored answer does not outlive the edit of an input that nothing names", async () => {
  const crashOn = (word) => ({ [`passes/5-${word}.sh`]: crashIn("Folder", `grep -q ${word} "$HOME/case"`) });
  const world = straight(6, { 1: crashOn("one"), 4: crashOn("two") });
  const runOn = (word) => {
    writeFiles(world.home, { case: word });
    return world.run(["--no-reduce"], { env: { HOME: world.home } });
  };
  expect(blamed(await runOn("one"))).toEqual([world.ids[1]]);
  const edited = await runOn("two");
  expect(blamed(edited)).toEqual([world.ids[4]]);
  expect(edited.json.notes).toContainEqual(expect.stringContaining("the input must have changed"));
  const builds = world.builds();
  expect(blamed(await runOn("two"))).toEqual([world.ids[4]]);
  expect(world.builds()).toEqual(builds);
});

test("nor does the stored answer that the bad ref passes", async () => {
  const world = straight(4, { 2: { "passes/5-one.sh": crashIn("Folder", 'grep -q one "$HOME/case"') } });
  const runOn = (word) => {
    writeFiles(world.home, { case: word });
    return world.run(["--no-reduce"], { env: { HOME: world.home } });
  };
  expect((await runOn("harmless")).json.status).toBe("not-reproduced");
  expect(blamed(await runOn("one"))).toEqual([world.ids[2]]);
});

test("a stored pass is built and run again if every new run crashes", async () => {
  const world = straight(6, { 1: { "passes/5-one.sh": crashIn("Folder", 'grep -q one "$HOME/case"') } });
  const runOn = (word, bad) => {
    writeFiles(world.home, { case: word });
    rmSync(join(world.home, "cache"), { recursive: true, force: true });
    return world.run(["--no-reduce", "--bad", world.ids[bad]], { env: { HOME: world.home } });
  };
  expect((await runOn("harmless", 3)).json.status).toBe("not-reproduced");
  expect(blamed(await runOn("one", 5))).toEqual([world.ids[1]]);
});
