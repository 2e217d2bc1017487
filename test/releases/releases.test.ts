import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { releaseOf } from "../../src/releases/ladder.js";
import { crashbisectJson, scratch } from "../support/index.js";

test.each([
  ["Debian clang version 19.1.7 (3~deb12u1)", "19.1.7", "llvmorg-19.1.7"],
  ["clang version 21.0.0git (abc)", "21.0.0", "llvmorg-21-init"],
  ["Apple clang version 15.0.0 (clang-1500)", "15.0.0", null],
  ["LLVM (http://llvm.org/):\n  LLVM version 14.0.6", "14.0.6", "llvmorg-14.0.6"],
  ["g++ (GCC) 14.2.1 20240910", "14.2.1", "releases/gcc-14.2.0"],
  ["gcc (GCC) 15.0.1 20250101 (experimental)", "15.0.1", "basepoints/gcc-15"],
])("%s", (banner, version, tag) => expect(releaseOf("cc", banner)).toMatchObject({ version, tag }));

test("releases on PATH are tried by version, also when the results go up and down", async () => {
  const exits = { 9: 139, 10: 0, 11: 1, 12: 139, 13: 139, 14: 0 };
  const script = (major, exit) =>
    `#!/bin/sh\n[ "$1" != --version ] || { echo clang version ${major}.0.1; exit; }\nexit ${exit}\n`;
  const cwd = scratch({
    "a.c": "",
    ...Object.fromEntries(
      Object.entries(exits).map(([major, exit]) => [`x-y-clang-${major}`, script(major, exit)]),
    ),
  });
  const { json } = await crashbisectJson(["releases", "--", "x-y-clang-13", "-c", "a.c"], {
    cwd,
    env: { PATH: cwd + delimiter + process.env.PATH },
  });
  expect(json.results.map(({ kind }) => kind)).toEqual([
    "segfault",
    "pass",
    "compile-error",
    "segfault",
    "segfault",
    "pass",
  ]);
  expect(json).toMatchObject({ lastGood: "x-y-clang-10", firstBad: "x-y-clang-12", monotonic: false });
  expect(json.run).toContain(
    "--preset llvm --good llvmorg-10.0.1 --bad llvmorg-12.0.1 -- x-y-clang-13 -c a.c",
  );
});
