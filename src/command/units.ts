import { fileName, identifyTool, type Tool } from "./tools.js";
import type { Command } from "./types.js";

export type Role =
  | "input"
  | "output"
  /** What to make of the input, such as `-c`. */
  | "action"
  | "dependencies"
  | "warning"
  | "define"
  | "include"
  | "option";

/** Words that stand or fall together, such as `-isystem DIR` or `-Xclang -load -Xclang X`. */
export interface Unit {
  words: string[];
  role: Role;
  /** The option without any `-Xclang` before it and, for the well-known ones, without its value. */
  name: string;
  /** The input, or the option's value. It is always the end of the last word. */
  value?: string;
}

const set = (words: string): Set<string> => new Set(words.split(/\s+/));

/** These take their value as the next word. */
const SEPARATE = set(`-o -x -D -U -I -L -l -F -B -T -u -z -e -include -imacros -include-pch -isystem -iquote
  -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -iframework -imultilib -imultiarch -ivfsoverlay
  -isystem-after -cxx-isystem -MF -MT -MQ -MJ -arch -target -framework -install_name -rpath --param --sysroot
  -specs -aux-info -dumpbase -dumpbase-ext -dumpdir -auxbase -auxbase-strip -wrapper --config -gcc-toolchain
  -resource-dir -working-directory --serialize-diagnostics -serialize-diagnostics -index-store-path -mllvm
  -mmlir -Xlinker -Xassembler -Xpreprocessor -Xanalyzer -Xcompiler -Xptxas -Xcudafe -Xcuda-ptxas -Xflang
  -Xoffload-linker -Xopenmp-target -ccbin -gencode --generate-code --options-file -J -module-dir
  -triple -aux-triple -target-cpu -aux-target-cpu -tune-cpu -target-feature -aux-target-feature -target-abi
  -target-linker-version -main-file-name -mrelocation-model -mthread-model -mfloat-abi -pic-level
  -internal-isystem -internal-externc-isystem -internal-iframework -dependency-file -ferror-limit -load -plugin
  -add-plugin -fmessage-length -stack-protector -stack-protector-buffer-size -fdebug-compilation-dir
  -ftemplate-depth -fconstexpr-depth -fvisibility -coverage-notes-file -coverage-data-file -dwarf-debug-flags
  -split-dwarf-file -split-dwarf-output -mlink-builtin-bitcode -mlink-bitcode-file -fcuda-include-gpubinary
  -serialize-diagnostic-file -opt-record-file -header-include-file -analyzer-config -analyzer-checker`);

const SEPARATE_BY_FAMILY: Partial<Record<NonNullable<Tool["family"]>, Set<string>>> = {
  llvm: set(
    "-o -I -D -d -mtriple -march -mcpu -mattr -passes -p -load -filetype -run-pass -start-before -stop-after",
  ),
  linker: set("-o -L -l -m -z -e -u -T -soname -rpath -plugin -dynamic-linker -mllvm -flavor -arch"),
  msvc: set("/D -D /U -U /I -I /FI /external:I -imsvc /imsvc -mllvm -target -o"),
  rustc: set(`-o -C -Z -L -l -A -W -D -F --cfg --check-cfg --crate-name --crate-type --edition --emit --extern
    --out-dir --target --cap-lints --sysroot --error-format --json --remap-path-prefix --warn --allow --deny`),
  swift:
    set(`-o -I -F -D -target -sdk -module-name -swift-version -Xcc -Xllvm -Xfrontend -Xlinker -primary-file
    -resource-dir -emit-module-path -emit-dependencies-path -output-file-map -filelist -serialize-diagnostics-path`),
};

/** These pass the next word on, which may have a value of its own. */
const FORWARDING = /^-X(clang|arch_\w+)$/;
const JOINED =
  /^(-(?:isystem|iquote|idirafter|MF|MT|MQ|MJ|[IDULB]|o(?!bj|pt|ffload|penmp|rder|nly))|--?[\w-]+=)(.+)$/s;
const JOINED_MSVC = /^([-/](?:F[oeIdp]:?|external:I|imsvc|[IDU]))(.+)$/s;

const ROLES: [Role, RegExp][] = [
  ["output", /^(-o|--output=|--out-dir=?|[-/]F[oe]:?)$/],
  ["action", /^(-c|-S|-E|-fsyntax-only|-cc1|-cc1as|-fc1|-frontend|-emit-obj|--|\/c)$/],
  ["dependencies", /^(-M[DFGJMPQT]?|-MMD|-Wp,-MM?D,.*|-dependency-file|-sys-header-deps|[-/]showIncludes)$/],
  ["warning", /^(-W(?![pal],).*|-w|-pedantic.*|\/[Ww].*)$/s],
  ["define", /^([-/][DU]|-Wp,-[DU].*)$/s],
  ["include", /^([-/](I|imsvc|external:I)|-i(system|quote|dirafter)|-internal(-externc)?-isystem)$/],
];

const SOURCE =
  /\.(c|cc|cp|cpp|cxx|c\+\+|cppm|ixx|i|ii|m|mm|mi|mii|cu|cui|hip|hipi|cl|hlsl|s|sx|ll|bc|mir|mlir|td|ptx|rs|swift|go|f|for|f\d\d|h|hh|hpp|hxx)$/i;

export function isSourceFile(path: string): boolean {
  return SOURCE.test(path);
}

function isOption(word: string, { family, plain }: Tool): boolean {
  if (word.startsWith("-")) return word !== "-";
  // `/O2` is an option of cl, and `/src/a.c` is a file.
  const isWindows = family === "msvc" || plain === "link" || plain === "lld-link";
  return isWindows && word.startsWith("/") && (JOINED_MSVC.test(word) || !/^\/[^:]*[/.]/.test(word));
}

function unitAt(args: string[], at: number, tool: Tool): Unit {
  const first = args[at] ?? "";
  if (!isOption(first, tool)) return { words: [first], role: "input", name: "", value: first };
  const separate = (tool.family && SEPARATE_BY_FAMILY[tool.family]) ?? SEPARATE;
  const forwards = FORWARDING.test(first) && at + 1 < args.length;
  const option = (forwards ? args[at + 1] : first) ?? "";
  const takesNext = forwards
    ? SEPARATE.has(option) && args[at + 2] === first
    : separate.has(option) || /^-Xopenmp-target=|^-plugin-arg-/.test(option);
  const words = args.slice(at, at + (forwards ? 2 : 1) * (takesNext ? 2 : 1));
  const joined = takesNext ? null : (tool.family === "msvc" ? JOINED_MSVC : JOINED).exec(option);
  const name = joined?.[1] ?? option;
  const value = takesNext && words.length > 1 ? words.at(-1) : joined?.[2];
  // For cl, -MD chooses the runtime library.
  const isRuntime = tool.family === "msvc" && /^-M[DT]/.test(name);
  const role = isRuntime ? undefined : ROLES.find(([, pattern]) => pattern.test(name))?.[0];
  return { words, role: role ?? "option", name, value };
}

export function toUnits({ program, args }: Pick<Command, "program" | "args">): Unit[] {
  const tool = identifyTool(program);
  const units: Unit[] = [];
  for (let at = 0; at < args.length;) {
    const unit = unitAt(args, at, tool);
    units.push(unit);
    at += unit.words.length;
  }
  return units;
}

export function argsOf(units: Unit[]): string[] {
  return units.flatMap(({ words }) => words);
}

export function withValue(unit: Unit, value: string): Unit {
  const last = unit.words.at(-1) ?? "";
  const start = last.slice(0, last.length - (unit.value?.length ?? 0));
  return { ...unit, value, words: [...unit.words.slice(0, -1), start + value] };
}

/** The translation units: the inputs that a compiler reads as text. */
export function sourcesOf(units: Unit[]): string[] {
  const primary = units.filter(({ name }) => name === "-primary-file");
  const inputs = primary.length > 0 ? primary : units.filter(({ role }) => role === "input");
  const paths = inputs.map(({ value = "" }) => value);
  const known = paths.filter(isSourceFile);
  const hasLanguage = units.some(({ name }) => name.startsWith("-x"));
  return known.length > 0 || !hasLanguage ? known : paths.filter((path) => /^[^@-]/.test(fileName(path)));
}

export function outputOf(units: Unit[]): string | undefined {
  return units.findLast(({ role }) => role === "output")?.value;
}
