import { expect, test } from "vitest";
import { redirectOutputs } from "../../src/command/outputs.js";
import { parseCommand } from "../../src/command/parse.js";
import { backendsOf } from "../../src/command/targets.js";
import { identifyTool } from "../../src/command/tools.js";
import { sourcesOf, toUnits } from "../../src/command/units.js";

const command = (text) => parseCommand(text, "/here");

test.each([
  ["clang++-19", "clang++", "clang"],
  ["/opt/rocm/bin/amdclang++", "clang++", "clang"],
  ["x86_64-linux-gnu-g++-12", "g++", "gcc"],
  ["avr-gcc", "gcc", "gcc"],
  ["g++13", "g++", "gcc"],
  ["C:\\LLVM\\clang-cl.exe", "clang-cl", "msvc"],
  ["llvm-tblgen-14", "llvm-tblgen", "llvm"],
  ["tcc", "tcc", "cc"],
  ["./run-clang", "run-clang", null],
  ["check.sh", "check.sh", null],
])("%s is %s", (program, plain, family) => expect(identifyTool(program)).toMatchObject({ plain, family }));

test("an option and its value are one unit", () => {
  const units = toUnits(
    command("clang -isystem inc -Xclang -load -Xclang p.so -mllvm -x -D A -Iinc -MF a.d -Wall -c a.c"),
  );
  expect(units.map(({ words, role }) => `${role}: ${words.join(" ")}`)).toEqual([
    ...["include: -isystem inc", "option: -Xclang -load -Xclang p.so", "option: -mllvm -x", "define: -D A"],
    ...["include: -Iinc", "dependencies: -MF a.d", "warning: -Wall", "action: -c", "input: a.c"],
  ]);
});

test.each([
  ["clang -cc1 -triple x -main-file-name b.c -include pch.h -x c /src/a.c", ["/src/a.c"]],
  ["clang-cl /O2 /Foout.obj /I inc /c -- /src/a.cpp", ["/src/a.cpp"]],
  ["rustc --crate-name a --edition 2021 src/lib.rs -C opt-level=3", ["src/lib.rs"]],
  ["g++ -o app a.o b.o", []],
])("the source of %s", (text, sources) => expect(sourcesOf(toUnits(command(text)))).toEqual(sources));

test("every output goes into the scratch folder", () => {
  const { args } = redirectOutputs(
    command("gcc -MF x/a.d -Wp,-MMD,x/b.d -save-temps -ox/a.o -c a.c"),
    "/s",
  ).command;
  expect(args.join(" ")).toBe("-MF /s/a.d -Wp,-MMD,/s/b.d -save-temps=obj -o/s/a.o -c a.c");
  expect(redirectOutputs(command("./test.sh -o keep"), "/s").command.args).toEqual(["-o", "keep"]);
});

test.each([
  ["clang --target=aarch64-linux-gnu -c a.c", { own: ["AArch64"], offload: [] }],
  ["clang++ --offload-arch=gfx90a,gfx1100 -c a.cpp", { own: [], offload: ["AMDGPU"] }],
  ["clang++ -c a.cu", { own: [], offload: ["NVPTX"] }],
  ["llc -mtriple=riscv64 a.ll", { own: ["RISCV"], offload: [] }],
])("the backends of %s", (text, backends) => expect(backendsOf(command(text))).toEqual(backends));
