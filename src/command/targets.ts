import { identifyTool } from "./tools.js";
import type { Command } from "./types.js";
import { sourcesOf, toUnits, type Unit } from "./units.js";

/** LLVM's name for each backend, and how triples and processors for it begin. */
const BACKENDS = Object.entries({
  X86: /^(x86|x64|amd64|i\d86|ia32)/,
  AArch64: /^(aarch64|arm64)/,
  ARM: /^(arm|thumb)/,
  AMDGPU: /^(amdgcn|r600|gfx)/,
  NVPTX: /^(nvptx|sm_)/,
  RISCV: /^riscv/,
  PowerPC: /^(powerpc|ppc)/,
  SystemZ: /^(s390|systemz)/,
  WebAssembly: /^wasm/,
  Mips: /^mips/,
  LoongArch: /^loong/,
  Hexagon: /^hexagon/,
  Sparc: /^sparc/,
  BPF: /^bpf/,
  AVR: /^avr/,
  MSP430: /^msp430/,
  SPIRV: /^spirv/,
  Lanai: /^lanai/,
  XCore: /^xcore/,
  VE: /^ve\b/,
});

export function backendOf(name: string): string | undefined {
  return BACKENDS.find(([, pattern]) => pattern.test(name))?.[0];
}

export function isOffloadArchitecture({ name }: Unit): boolean {
  return ["--offload-arch=", "--cuda-gpu-arch=", "--amdgpu-target="].includes(name);
}

/** The backends that the command names: for the code itself, and for the GPUs that it offloads to. */
export function backendsOf(command: Pick<Command, "program" | "args">): { own: string[]; offload: string[] } {
  const tool = identifyTool(command.program);
  const units = toUnits(command);
  const valuesOf = (test: (unit: Unit) => boolean): string[] =>
    units.filter(test).flatMap(({ value = "" }) => value.split(","));
  const naming = tool.family === "llvm" ? /^--?(mtriple|march|triple)=?$/ : /^(--?target|-triple|-arch)=?$/;
  const languages = [
    ...valuesOf(({ name }) => name === "-x"),
    ...sourcesOf(units).map((path) => path.split(".").at(-1)),
  ];
  const gpus = valuesOf((unit) => isOffloadArchitecture(unit) || unit.name === "-fopenmp-targets=");
  const implied = languages.includes("hip")
    ? ["amdgcn"]
    : languages.includes("cuda") || languages.includes("cu")
      ? ["nvptx"]
      : [];
  const named = (names: string[]): string[] => [...new Set(names.flatMap((name) => backendOf(name) ?? []))];
  return {
    own: named([...valuesOf(({ name }) => naming.test(name)), tool.target ?? ""]),
    offload: named(gpus).length > 0 ? named(gpus) : named(implied),
  };
}
