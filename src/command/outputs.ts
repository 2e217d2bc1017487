import { posix } from "node:path";
import { gccLanguageFor } from "../compilers/file-types.js";
import { identifyTool, takesGccOptions } from "../compilers/identify.js";
import { COMPILERS } from "../compilers/table.js";
import type { Command } from "../model/command.js";
import { fileName } from "../text/paths.js";
import { argsOf, languagesNamedBy, outputOf, sourcesOf, toUnits, type Unit, withValue } from "./units.js";

// The options of every family count for each, because `cc` or a wrapper may stand for any compiler.
const WRITES = new Set(COMPILERS.flatMap(({ options }) => options.outputs ?? []));
const WRITES_INTO = new Set(COMPILERS.flatMap(({ options }) => options.outputFolders ?? []));
/** These carry the path inside their word. */
const EMBEDDED =
  /^(-Wp,(?:[^,]*,){0,50}?-M(?:M?D|F),|-Wl,(?:-Map[=,]|--dependency-file=)|-f(?:dump|opt-info)[\w-]*=(?!std))([^,]+)/;

/** Options that may make a compiler write files under names of its own choice, and not beside `-o`. */
const LITTERING =
  /dump|save|keep|stats|trace|report|-record|coverage|sarif|json|graph|module|split-dwarf|stack-usage|analyze|^-mllvm/;
/** These change the sources themselves. */
const EDITS_SOURCES = /^--?(?:fix(?:-errors|-notes)?(?:=.*)?|fixit(?:=.*)?)$/;
/** Without `-o`, these write beside their input. */
const WRITES_BESIDE_INPUT = ["llc", "llvm-as", "llvm-dis", "llvm-spirv"];
const OUTPUT_VARIABLE =
  /^(?:DEPENDENCIES_OUTPUT|SUNPRO_DEPENDENCIES|CC_(?:PRINT|LOG)_\w+_FILE|LLVM_PROFILE_FILE)$/;

export interface Redirected {
  command: Command;
  /** It may also write into the folder that it runs in, and no option can stop that. */
  litters: boolean;
}

/** New values for the variables that name a file which a compiler writes. */
export function redirectOutputVariables(
  variables: Record<string, string | undefined>,
  scratch: string,
): Command["env"] {
  const names = Object.keys(variables).filter((name) => OUTPUT_VARIABLE.test(name));
  return Object.fromEntries(names.map((name) => [name, posix.join(scratch, name)]));
}

/** Sends the outputs that we know of into `scratch`. Names stay, because some tools read the extension. */
export function redirectOutputs(command: Command, scratch: string): Redirected {
  const tool = identifyTool(command.program);
  if (tool.family === null) return { command, litters: false };
  const inScratch = (path: string): string => posix.join(scratch, fileName(path) || "out");
  const move = (unit: Unit): Unit => {
    const { name, value, role, words } = unit;
    if (WRITES_INTO.has(name)) return withValue(unit, `${scratch}/`);
    const writes = role === "output" || WRITES.has(name);
    if (writes && value !== undefined)
      return withValue(unit, ["-", "/dev/stdout"].includes(value) ? "-" : inScratch(value));
    if (/^--?save-temps(=cwd)?$/.test(words.join(" ")) && ["gcc", "clang"].includes(String(tool.family)))
      return { ...unit, words: ["-save-temps=obj"] };
    const rewrite = (word: string): string =>
      word.replace(EMBEDDED, (_, option: string, path: string) => option + inScratch(path));
    return { ...unit, words: words.map(rewrite) };
  };
  const units = toUnits(command)
    .filter(({ name }) => !EDITS_SOURCES.test(name))
    .map(move);
  const has = (pattern: RegExp): boolean => units.some(({ name }) => pattern.test(name));
  const isDriver = takesGccOptions(tool) && !has(/^-f?cc?1(as)?$/);
  const added: string[] = [];
  // Making a reproducer of its own takes the crashed driver several times as long as the crash.
  if (isDriver && /^clang(\+\+)?$/.test(tool.plain)) added.push("-fno-crash-diagnostics");
  const output = outputOf(units);
  const links = isDriver && !has(/^-[cSE]$/);
  // `-c` refuses one `-o` for several inputs, and so do several offload architectures without a host.
  const inputs = links ? sourcesOf(units) : units.filter(({ role }) => role === "input");
  const takesOutput =
    (isDriver && inputs.length === 1 && !has(/^-fsyntax-only$|^--(cuda|offload)-device-only$/)) ||
    WRITES_BESIDE_INPUT.includes(tool.plain);
  if (output === undefined && takesOutput) added.push("-o", inScratch("out.o"));
  const litters =
    (output === undefined ? !takesOutput : output === "-") ||
    links ||
    units.some(({ role, words }) => role === "option" && words.some((word) => LITTERING.test(word))) ||
    /fortran|flang|f951/.test(tool.plain) ||
    languagesNamedBy(units).some((language) => gccLanguageFor(language) === "fortran");
  const end = units.findIndex(({ name }) => name === "--");
  const args = end < 0 ? [...argsOf(units), ...added] : [...added, ...argsOf(units)];
  return { command: { ...command, args }, litters };
}
