import { posix } from "node:path";
import { fileName, identifyTool, takesGccOptions } from "./tools.js";
import type { Command } from "./types.js";
import { argsOf, sourcesOf, toUnits, type Unit, withValue } from "./units.js";

/** Options beside `-o` whose value is a file or a folder that the compiler writes. */
const WRITES = new Set(
  `-MF -MJ -dependency-file -serialize-diagnostics --serialize-diagnostics -serialize-diagnostic-file -aux-info
  -split-dwarf-output -coverage-notes-file -opt-record-file -header-include-file -index-store-path -ftime-trace=
  -foptimization-record-file= -fmodule-output= -fmodules-cache-path= -fdeps-file= -fproc-stat-report= -stats-file=
  -pass-remarks-output= --pass-remarks-output= -emit-module-path -emit-dependencies-path /Fd -Fd`.split(
    /\s+/,
  ),
);
const WRITES_INTO = new Set(["--out-dir", "--out-dir=", "-fcrash-diagnostics-dir=", "-dumpdir"]);
/** These carry the path inside their word. */
const EMBEDDED = /^(-Wp,-MM?D,|-Wl,(?:-Map[=,]|--dependency-file=)|-f(?:dump|opt-info)[\w-]*=(?!std))([^,]+)/;

export interface Redirected {
  command: Command;
  /** It will also write into the folder that it runs in, and no option can stop that. */
  litters: boolean;
}

/** Sends all that a compiler writes into `scratch`. Names stay, because some tools read the extension. */
export function redirectOutputs(command: Command, scratch: string): Redirected {
  const tool = identifyTool(command.program);
  if (tool.family === null) return { command, litters: false };
  const inScratch = (path: string): string => posix.join(scratch, fileName(path) || "out");
  const move = (unit: Unit): Unit => {
    const { name, value, role, words } = unit;
    if (WRITES_INTO.has(name)) return withValue(unit, `${scratch}/`);
    const writes = role === "output" || WRITES.has(name) || (name === "-d" && tool.family === "llvm");
    if (writes && value !== undefined) return value === "-" ? unit : withValue(unit, inScratch(value));
    const rewrite = (word: string): string =>
      word
        .replace(EMBEDDED, (_, option: string, path: string) => option + inScratch(path))
        .replace(/^--?save-temps(=cwd)?$/, "-save-temps=obj");
    return { ...unit, words: words.map(rewrite) };
  };
  const units = toUnits(command).map(move);
  const has = (pattern: RegExp): boolean => units.some(({ name }) => pattern.test(name));
  const isDriver = takesGccOptions(tool) && !has(/^-f?cc?1(as)?$/);
  const added: string[] = [];
  // Making a reproducer of its own takes the crashed driver several times as long as the crash.
  if (isDriver && /^clang(\+\+)?$/.test(tool.plain)) added.push("-fno-crash-diagnostics");
  const hasOutput = units.some(({ role }) => role === "output");
  const takesOutput =
    (isDriver && sourcesOf(units).length === 1 && !has(/^-fsyntax-only$/)) || tool.plain === "llc";
  // With several offload architectures and no host, one `-o` is refused.
  const canAdd = !hasOutput && takesOutput && !has(/^--(cuda|offload)-device-only$/);
  if (canAdd) added.push("-o", inScratch("out.o"));
  const litters =
    (!hasOutput && !canAdd) || has(/^(--?keep|-fmodules-ts)$/) || /fortran|flang/.test(tool.plain);
  const end = units.findIndex(({ name }) => name === "--");
  const args = end < 0 ? [...argsOf(units), ...added] : [...added, ...argsOf(units)];
  return { command: { ...command, args }, litters };
}
