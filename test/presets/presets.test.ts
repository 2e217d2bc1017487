import { expect, test } from "vitest";
import { parseCommand } from "../../src/command/parse.js";
import { gccRecipe } from "../../src/presets/gcc.js";
import { llvmRecipe } from "../../src/presets/llvm.js";
import { crashbisectJson, testWith } from "../support/index.js";
import { blamed, straight } from "../support/world.js";

const llvm = (text) =>
  llvmRecipe({
    commands: [parseCommand(text, "/")],
    host: "X86",
    inputBackends: [],
    assertions: true,
    options: [],
  });

test.each([
  ["clang++-19 -c a.cpp", /^clang for X86,/],
  ["clang --target=aarch64-linux-gnu -c a.c", /^clang for AArch64,/],
  ["amdclang++ -x hip --offload-arch=gfx90a -c a.cpp", /^clang, lld, .*bundler.* for AMDGPU, X86,/],
  ["llc -mtriple=riscv64 a.ll", /^llc for RISCV,/],
  ["ld.lld a.o", /^lld for/],
])("for %s", (text, summary) => expect(llvm(text).summary).toMatch(summary));

test("a tool that LLVM does not have is refused", () =>
  expect(() => llvm("hipcc -c a.cpp")).toThrow(/HIPCC_VERBOSE/));

test("GCC is built for the language and the target of the command", () => {
  const { script } = gccRecipe([parseCommand("aarch64-linux-gnu-gcc-12 -c a.cpp", "/")], "X86", [
    "--with-x=a b",
  ]);
  for (const word of ["--enable-languages=c,c++", "--target=aarch64-linux-gnu", "'--with-x=a b'"])
    expect(script).toContain(word);
});

/** A CMake project in LLVM's layout, whose clang aborts on a failed assertion if it has them. */
const MINIATURE = {
  "llvm/lib/IR/Module.cpp": "",
  "llvm/clang.c":
    '#include <assert.h>\n#include "limit.h"\nint main(int words, char **all) { assert(words < LIMIT); }\n',
  "llvm/limit.h": "#define LIMIT 99\n",
  "llvm/CMakeLists.txt": `cmake_minimum_required(VERSION 3.13)
project(LLVM C)
add_executable(clang clang.c)
set_target_properties(clang PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
if(LLVM_ENABLE_ASSERTIONS)
  target_compile_options(clang PRIVATE -UNDEBUG)
endif()`,
};

testWith(
  "cmake",
  "ninja",
  "cc",
  "c++",
  "python3",
)("the LLVM preset is suggested, and answers to a vendor's name", async () => {
  const world = straight(4, { 1: { "llvm/limit.h": "#define LIMIT 3\n" } }, { files: MINIATURE });
  const run = (...options) =>
    crashbisectJson(
      ["run", ...world.options.slice(0, -2), "--no-reduce", ...options, "--", "amdclang++", "-c", "a.c"],
      { cwd: world.home },
    );
  expect((await run()).stderr).toContain("Add --preset llvm");
  expect(blamed(await run("--preset", "llvm"))).toEqual([world.ids[1]]);
});
