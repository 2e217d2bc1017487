import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bisect } from "../../src/index.js";
import { reduceCommand } from "../../src/reduce/reduce.js";
import { fingerprint } from "../../src/reproducer/fingerprint.js";
import { runOnce } from "../../src/reproducer/run.js";
import { warningOnProgram } from "../../src/reproducer/undefined-behaviour.js";
import { wrongCode } from "../../src/symptoms/wrong-code.js";
import { crashbisectJson, scratch, testWith, writeFiles } from "../support/index.js";
import { blamed, line, run, simulate } from "../support/simulate.js";
import { nightlyWords, straight } from "../support/world.js";
import { optionsFor } from "./support.js";

const prints = (output, ending = "exit 0") => ({
  ...run("pass"),
  program: { ending, output, digest: output },
});
const search = (behave) =>
  simulate(line(100), behave, { symptom: wrongCode, target: { kind: "wrong-code" } });

test("a third output is untestable, and the commit that ends it is borrowed", async () => {
  const result = await search((has) => prints(has(30) && !has(50) ? "7" : has(40) ? "41" : "42"));
  expect(result.culprits).toMatchObject([{ commit: "40", revert: "fixes", borrowed: [{ commit: "50" }] }]);
});

test("an output that varies is said to, and is compared as far as it can be", async () => {
  let serial = 0;
  const everywhere = await search((has) => prints(`${serial++}`, has(40) ? "exit 1" : "exit 0"));
  const whereBad = await search((has) => prints(has(40) ? `${serial++}` : "right"));
  for (const result of [everywhere, whereBad]) {
    expect(blamed(result)).toEqual([40]);
    expect(result.notes.join()).toContain("varies");
  }
  expect(await search(() => prints(`${serial++}`))).toMatchObject({
    status: "not-reproduced",
    reason: expect.stringMatching(/varies.*\nOne run .*"\d+"\. Another .*"\d+"/),
  });
});

test("a program that is wrong in one run of three is flaky", async () => {
  let serial = 0;
  expect(blamed(await search((has) => prints(has(40) && serial++ % 3 === 0 ? "41" : "42")))).toEqual([40]);
});

const answering = (number) => ({
  "passes/5-fold.sh": `n=42; given -O2 && n=${number}\nfor word; do [ "$was" = -o ] && echo "echo $n" >"$word"; was=$word; done\n`,
});
const COMMAND = "shcc -Wall -O2 a.c -o program";

test("the report shows both outputs, and ends that behave alike cost two builds", async () => {
  const world = straight(4, { 2: answering(41) }, { files: answering(42) });
  const options = { ...optionsFor(world), command: COMMAND };
  expect(await bisect({ ...options, run: "./programme" })).toMatchObject({
    status: "not-reproduced",
    builds: 2,
    reason: expect.stringContaining("could not start"),
  });
  const result = await bisect({ ...options, run: "pwd; sh program" });
  expect(result).toMatchObject({
    culprits: [{ commit: world.ids[2] }],
    wrongCode: { expected: { output: `${world.home}\n42\n` }, actual: { output: `${world.home}\n41\n` } },
    reducedCommand: ["shcc", "-O2", "a.c", "-o", "program"],
  });
  expect(readFileSync(join(options.out, "report.md"), "utf8")).toMatch(
    /Expected[^]*\n42\n[^]*Actual[^]*\n41\n/,
  );
});

test("nightly compares with the last night that passed", async () => {
  const world = straight(4, { 2: answering(41) }, { files: answering(42) });
  writeFiles(world.home, { "corpus/a.toml": `command = "${COMMAND}"\nrun = "sh program"\ncwd = ".."\n` });
  const night = async (bad) =>
    (await crashbisectJson(nightlyWords(world, bad), { cwd: world.home })).json.results[0];
  expect((await night(world.ids[0])).state).toBe("passing");
  expect(await night(world.ids[3])).toMatchObject({
    state: "new",
    kind: "wrong-code",
    culprits: [{ commit: world.ids[2] }],
  });
  // The only commit that passed is no older than this one, so there is nothing to compare with.
  expect(await night(world.root)).toMatchObject({ state: "pending", culprits: [] });
});

test("exit 125 of --run is untestable, at an end too", async () => {
  const skipped = prints("", "exit 125");
  expect(
    blamed(await search((has) => (has(45) && !has(55) ? skipped : prints(has(70) ? "41" : "42")))),
  ).toEqual([70]);
  for (const behave of [
    (has) => (has(40) ? skipped : prints("42")),
    (has) => (has(40) ? prints("42") : skipped),
  ])
    expect(await search(behave)).toMatchObject({
      culprits: [],
      reason: expect.stringContaining("exits 125"),
    });
});

test("a shell script of --run that is missing is refused before any build", async () => {
  const world = straight(4, {});
  for (const run of ["./check.sh", "sh check.sh program"])
    await expect(bisect({ ...optionsFor(world), run })).rejects.toThrow("There is no script");
  expect(world.builds()).toEqual([]);
});

const reproducerOf = (cwd, words, shell) => ({
  command: { program: words[0], args: words.slice(1), cwd, env: {} },
  conditions: { timeoutMs: 20_000, memoryBytes: 2 ** 30, reading: { shell } },
  ownPaths: [],
});

testWith("gcc")(
  "the program finds its outputs by their names, and changes none of the user's files",
  async () => {
    const files = {
      "src/a.c": "int main(void) { return 3; }\n",
      "src/log": "mine",
      "bin/p": "stale",
      data: "seen\n",
      "compile.sh": "gcc a.c\n",
    };
    const home = scratch(files);
    const programOf = async (words, shell) => {
      const { command, conditions } = reproducerOf(join(home, "src"), words.split(" "), shell);
      return (await runOnce(command, conditions)).run.program;
    };
    expect(await programOf("gcc a.c", "cat ../data; echo x >log; ./a.out")).toMatchObject({
      ending: "exit 3",
      output: "seen\n",
    });
    expect((await programOf("gcc a.c -o ../bin/p", "../bin/p")).ending).toBe("exit 3");
    expect((await programOf("gcc -c a.c", "gcc a.o && ./a.out")).ending).toBe("exit 3");
    const absolute = join(home, "bin/p");
    expect((await programOf(`gcc a.c -o ${absolute}`, `echo x >../data; ${absolute}`)).ending).toBe("exit 3");
    expect((await programOf("sh ../compile.sh", "./a.out")).ending).toBe("exit 3");
    for (const [name, text] of Object.entries(files))
      expect(readFileSync(join(home, name), "utf8")).toBe(text);
    expect(readdirSync(join(home, "src"))).toEqual(["a.c", "log"]);
  },
);

test("the names of a driver's temporary objects are no part of the output", async () => {
  const warning = "echo ld: warning: $(mktemp -u ccXXXXXX).o: missing .note.GNU-stack section";
  const { command, conditions } = reproducerOf(scratch(), ["true"], warning);
  expect((await runOnce(command, conditions)).run.program.output).toContain("warning: TEMPORARY.o: missing");
});

test("what --run reads is part of the input, and an older output is not", async () => {
  const cwd = scratch({ "a.c": "", "check.sh": "./p <in | cmp - want.out\n", in: "", "want.out": "", p: "" });
  const { command, conditions } = reproducerOf(cwd, ["gcc", "a.c", "-o", "p"], "sh check.sh");
  const { watched } = await fingerprint(command, conditions, () => true, false);
  expect(Object.keys(watched).sort()).toEqual(
    ["a.c", "check.sh", "in", "want.out"].map((name) => join(cwd, name)),
  );
});

testWith("cc")("undefined behaviour in the program is warned of", async () => {
  const cwd = scratch({ "a.c": "int main(int n, char **words) { return 1 << (n + COUNT); }\n" });
  const warnings = (define) =>
    warningOnProgram(reproducerOf(cwd, ["zapper", "--odd", define, "a.c"], "./a.out"));
  expect(await warnings("-DCOUNT=40")).toEqual([expect.stringMatching(/a\.c:1: runtime error: shift/)]);
  expect(await warnings("-DCOUNT=1")).toEqual([]);
});

testWith("clang-19")(
  "the pass of LLVM that changes a program's behaviour is named, and its source stands alone",
  async () => {
    const cwd = scratch({
      "a.c": "static int f(int n) { return __builtin_constant_p(n); }\nint main(void) { return f(1); }\n",
    });
    const reproducer = reproducerOf(cwd, ["clang-19", "-O1", "a.c", "-o", "prog"], "./prog");
    const [expected, actual] = ["exit 0", "exit 1"].map((ending) => ({ ending, output: "", digest: "" }));
    const contrast = { kind: "wrong-code", expected, actual, comparedBy: "ending" };
    const installed = (use) => use({});
    const reduction = await reduceCommand({
      reproducer: { ...reproducer, conditions: { ...reproducer.conditions, contrast } },
      target: { kind: "wrong-code", contrast },
      crashing: installed,
      current: installed,
      runsPerTrial: 1,
      source: "preprocess",
      keepSource: (name) => Promise.resolve(name),
      endsAt: Infinity,
      onPhase: () => undefined,
    });
    expect(reduction.pass).toMatch(/IPSCCP/);
    expect(reduction.source.command).toContain("prog");
  },
);

test("a program that stops dying is a warning for a search, and a pass for nightly", async () => {
  const found = await search((has) => prints("", has(40) ? "exit 0" : "exit 134"));
  expect(found.notes.join()).toContain("this commit is a fix");
  const world = straight(4, { 2: answering(42) }, { files: answering(41) });
  const shell = "[ $(sh program) = 42 ] || exit 134";
  writeFiles(world.home, { "corpus/a.toml": `command = "${COMMAND}"\nrun = "${shell}"\ncwd = ".."\n` });
  for (const bad of [world.ids[0], world.ids[3]]) {
    const { json } = await crashbisectJson(nightlyWords(world, bad), { cwd: world.home });
    expect(json.results[0].state).toBe("passing");
  }
});

test("the files that --run names by a pattern are part of the input", async () => {
  const cwd = scratch({ "a.c": "", "tests/x.in": "1\n" });
  const command = { program: "cc", args: ["a.c"], cwd, env: {} };
  const reading = { shell: "for t in tests/*.in; do ./a.out $t; done" };
  const keyNow = async () => (await fingerprint(command, { reading }, () => true, false)).key;
  const before = await keyNow();
  writeFiles(cwd, { "tests/x.log": "unrelated\n" });
  expect(await keyNow()).toBe(before);
  writeFiles(cwd, { "tests/x.in": "2\n" });
  expect(await keyNow()).not.toBe(before);
});
