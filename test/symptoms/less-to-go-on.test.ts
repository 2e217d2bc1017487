import { expect, test } from "vitest";
import { optionsNamed } from "../../src/command/named-options.js";
import { toUnits } from "../../src/command/units.js";
import { unknownOptionsIn } from "../../src/diagnosis/unknown-options.js";
import { bisect } from "../../src/index.js";
import { runOnce } from "../../src/reproducer/run.js";
import { scratch, testWith } from "../support/index.js";
import { BUG, crashIn, git, straight } from "../support/world.js";
import { optionsFor } from "./support.js";

const named = (line, names) => {
  const [program, ...args] = line.split(" ");
  return optionsNamed(toUnits({ program, args }), names).map(({ words }) => words.join(" "));
};

for (const [compiler, ...options] of [
  ["clang-19", "-fnew-thing", "-Xclang -fnew-thing=3", "-mllvm -new-thing=1", "-std=c99x", "-fsanitize=new"],
  ["gcc", "-fnew-thing", "-Wnew-thing", "-std=c99x", "-fsanitize=new"],
]) {
  testWith(compiler)(`${compiler} names the option that it does not know, and no other`, async () => {
    const cwd = scratch({ "a.c": "int a;\n" });
    for (const option of options) {
      const line = `${compiler} -O2 -fPIC ${option} -c a.c`;
      const command = { program: compiler, args: line.split(" ").slice(1), cwd, env: {} };
      const { run } = await runOnce(command, { timeoutMs: 60_000, memoryBytes: 2 ** 30 });
      expect(named(line, run.unknownOptions ?? [])).toEqual([option]);
    }
  });
}

test.each([
  ["error: unknown unstable option: `new-thing`", "rustc -O -Z new-thing=3 a.rs", ["-Z new-thing=3"]],
  ["flag provided but not defined: -new\nusage: compile [-N]", "compile -N -new a.go", ["-new"]],
  ["zapper: invalid option -- 'q'", "zapper -O -q a.c", ["-q"]],
  ["error: unknown argument '-fa'; did you mean '-fb'?", "clang -fa -fb a.c", ["-fa"]],
  ["a.c:3:1: error: unknown option '-O2' in a pragma", "gcc -O2 a.c", []],
  ["cc: warning: unknown option '-O2'\na.c:1: error: no", "gcc -O2 a.c", []],
])("%s", (output, line, expected) => {
  expect(named(line, unknownOptionsIn(output, { kind: "compile-error" }))).toEqual(expected);
});

const refuses = (option) => ({
  "passes/1-options.sh": `given ${option} && { echo "shcc: error: unknown argument: '${option}'" >&2; exit 1; }\n`,
});
const KNOWS = { "passes/1-options.sh": ": knows every option\n" };

test("an option that the crash does not need is left out, and no commit is built twice", async () => {
  const world = straight(12, { 3: BUG, 9: KNOWS }, { files: refuses("-fnew") });
  const result = await bisect({ ...optionsFor(world), command: "shcc -O2 -fnew -c a.c" });
  expect(result).toMatchObject({
    culprits: [{ commit: world.ids[3], revert: "fixes" }],
    command: ["shcc", "-O2", "-fnew", "-c", "a.c"],
    reducedCommand: ["shcc", "-O2", "-c", "a.c"],
  });
  expect(result.notes.join()).toContain("left it out");
  // The revert is built under the bad ref's id.
  expect(world.builds().length).toBe(new Set(world.builds()).size + 1);
});

test("the commit that adds an option that the crash needs is borrowed, and not blamed", async () => {
  const world = straight(6, { 1: BUG, 4: KNOWS }, { files: refuses("-O2") });
  const result = await bisect({ ...optionsFor(world), command: "shcc -O2 -c a.c", reduce: false });
  expect(result.culprits).toMatchObject([{ commit: world.ids[1], borrowed: [{ commit: world.ids[4] }] }]);
});

test("the commit that makes an option the default is not blamed for a crash that came with the option before", async () => {
  const changes = {
    9: KNOWS,
    11: { "passes/5-fold.sh": crashIn("Folder", 'given -fnew || [ -n "$always" ]') },
    14: { "passes/2-defaults.sh": "always=1\n" },
  };
  const world = straight(16, changes, { files: refuses("-fnew") });
  const result = await bisect({ ...optionsFor(world), command: "shcc -fnew -c a.c", reduce: false });
  expect(result.culprits).toMatchObject([{ commit: world.ids[11], revert: "fixes" }]);
  expect(result.notes.join()).toContain("behaves otherwise without it");
});

test("without a good ref, a tag becomes it, also for the next run", async () => {
  const world = straight(24, { 21: BUG });
  const options = { ...optionsFor(world), good: undefined, reduce: false };
  git(options.repo, ["tag", "v1", world.ids[12]]);
  for (let again = 0; again < 2; again++) {
    const result = await bisect(options);
    expect(result).toMatchObject({
      culprits: [{ commit: world.ids[21] }],
      range: { good: [{ name: "v1" }] },
    });
    expect(result.replay).toContain(world.ids[12]);
    expect(world.builds().length).toBeLessThanOrEqual(7);
  }
  await expect(bisect({ ...options, bad: "old" })).rejects.toThrow("is the first commit");
});
