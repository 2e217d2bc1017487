import { expect, test } from "vitest";
import { cluesFrom, definesFunction, matchFile } from "../../src/search/clues.js";
import { weigh } from "../../src/search/suspicion.js";

const FILES = [
  "a/lib/Fold.cpp",
  "b/lib/Fold.cpp",
  "a/lib/Walk.cpp",
  "a/lib/Near.cpp",
  "a/include/Cast.h",
  "a/other/Far.cpp",
];

test("a path of the build machine is the file that shares most of its end", () => {
  expect(matchFile("C:\\src\\b\\lib\\Fold.cpp", FILES)).toBe("b/lib/Fold.cpp");
  expect(matchFile("/usr/include/Unfold.cpp", FILES)).toBeUndefined();
});

test.each([
  ["bool Folder::run(Node *N) {", true],
  ["Folder::run (tree t)", true],
  ["  return Folder::run(N);", false],
  ["bool Folder::run(Node *N);", false],
  ["echo 'ns::Folder::run(Node *)'", false],
  ["bool SubFolder::run(Node *N) {", false],
])("%s defines it: %s", (line, defines) => expect(definesFunction(line, "Folder::run")).toBe(defines));

test("commits rank by their nearness to the crash, and none weighs nothing", () => {
  const frames = [
    { function: "cast", file: "/x/a/include/Cast.h" },
    { function: "ns::Folder::run" },
    { function: "walk", file: "/x/a/lib/Walk.cpp" },
  ];
  const clues = cluesFrom(
    { kind: "segfault", message: "", frames },
    FILES,
    new Map([["Folder::run", "a/lib/Fold.cpp"]]),
    [],
  );
  const touching = (file, line = "+x") => ({
    subject: "Change",
    files: [file],
    diffs: new Map([[file, [line]]]),
  });
  const changes = [
    touching("a/lib/Fold.cpp", "@@ bool Folder::run("),
    ...["a/lib/Fold.cpp", "a/lib/Walk.cpp", "a/lib/Near.cpp", "a/other/Far.cpp", "a/test/t.cpp"].map((file) =>
      touching(file),
    ),
  ];
  const { weights, reasons } = weigh(changes, clues, []);
  expect([...weights]).toEqual([...new Set(weights)].sort((a, b) => b - a));
  expect(weights.at(-1)).toBeGreaterThan(0);
  expect(reasons(0).join()).toMatch(/a\/lib\/Fold\.cpp.*Folder::run/);
  const limited = weigh(changes, clues, ["a/other"]).weights;
  expect(Math.max(...limited)).toBe(limited[4]);
});
