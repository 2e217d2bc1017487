import { SLASH_OPTION_WITH_VALUE } from "../compilers/families/msvc.js";
import { isSourceFile } from "../compilers/file-types.js";
import { GCC_STYLE, SHORT_SPELLINGS } from "../compilers/gcc-style.js";
import { identifyTool, optionsOf, takesGccOptions, type Tool } from "../compilers/identify.js";
import { VALUE_COUNTS } from "../compilers/separate-options.js";
import type { Command } from "../model/command.js";
import { itemAt } from "../model/invariant.js";
import { fileName } from "../text/paths.js";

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
  /**
   * We do not know all of this program's options, so the input after this one may be its value. It may as well be a
   * source, so the two stay apart, unlike an option and a word that is sure to be its value.
   */
  mayTakeNext?: true;
}

/** These pass the next word on, which may have a value of its own. */
const FORWARDING = /^-X(clang|arch_\w+)$/;
/** These end with a part of their own, and still take the next word. */
const JOINED_AND_SEPARATE = /^-Xopenmp-target=|^-Xoffload-linker|^-plugin-arg-/;
/** The driver gives the linker its inputs in order, so in `-Wl,-Map a.map` the "input" is this option's value. */
const LINKER_OUTPUT = /^--?(Map|o|output|out-implib|output-def|dependency-file|reproduce)$/;
const JOINED =
  /^(-(?:isystem|iquote|idirafter|MF|MT|MQ|MJ|[IDULBJ]|o(?!(?:bj|pt|ffload|penmp|rder|nly)[\w-]*(?:=|$)))|--?[\w-]+=)(.+)$/s;
const ROLES: [Role, RegExp][] = [
  ["output", /^(--?o=?|--output-file=?|--out-dir=?|[-/]F[oe]:?)$/],
  ["action", /^(-c|-S|-E|-fsyntax-only|-cc1|-cc1as|-fc1|-frontend|-emit-obj|--|\/c)$/],
  ["dependencies", /^(-M[DFGJMPQT]?|-MMD|-Wp,-MM?D,.*|-dependency-file|-sys-header-deps|[-/]showIncludes)$/],
  ["warning", /^(-W(?![pal],).*|-w|-pedantic.*|\/[Ww].*)$/s],
  ["define", /^([-/][DU]|-Wp,-[DU].*)$/s],
  [
    "include",
    /^([-/](I|imsvc|external:I)|-i(system(-after)?|quote|dirafter)|-(c|cxx|stdlib\+\+)-isystem|-internal(-externc)?-isystem)$/,
  ],
];

function isOption(word: string, tool: Tool): boolean {
  if (word.startsWith("-")) return word !== "-";
  if (!word.startsWith("/") || !optionsOf(tool).slashPrograms?.includes(tool.plain)) return false;
  // `/O2` is an option of cl, and `/src/a.c` is a file.
  return SLASH_OPTION_WITH_VALUE.test(word) || !/^\/[^:]*[/.]/.test(word);
}

function unitAt(args: string[], at: number, tool: Tool): Unit {
  const first = itemAt(args, at);
  if (at === 0 && optionsOf(tool).hasSubcommand) return { words: [first], role: "action", name: first };
  if (!isOption(first, tool)) return { words: [first], role: "input", name: "", value: first };
  const { separate, joined = JOINED, unlikeGcc } = optionsOf(tool);
  const forwards = FORWARDING.test(first) && at + 1 < args.length;
  const option = forwards ? itemAt(args, at + 1) : first;
  const takesNext = forwards
    ? GCC_STYLE.separate.includes(option) && args[at + 2] === first
    : separate.includes(option) || JOINED_AND_SEPARATE.test(option);
  const values = takesNext ? (VALUE_COUNTS.get(option) ?? 1) : 0;
  const words = args.slice(at, at + (forwards ? 2 : 1) * (1 + values));
  const parts = takesNext ? null : joined.exec(option);
  const written = parts?.[1] ?? option;
  const name = SHORT_SPELLINGS.get(written.replace(/=$/, "")) ?? written;
  const value = takesNext && words.length > 1 ? words.at(-1) : parts?.[2];
  const role = unlikeGcc?.test(name) ? undefined : ROLES.find(([, pattern]) => pattern.test(name))?.[0];
  return { words, role: role ?? "option", name, value };
}

/** The words that the driver hands on to the linker, the assembler, the preprocessor or LLVM. */
function handedOn({ words }: Unit): string[] {
  const [before, last = ""] = words.length > 1 ? words.slice(-2) : ["", ...words];
  if (/^-W[alp],/.test(last)) return last.split(",").slice(1);
  return /^-(X(linker|assembler|preprocessor)|mllvm)$/.test(before ?? "") ? [last] : [];
}

/**
 * Whether `next` is the value of an option that `unit` hands on, as in `-Xlinker -Map -Xlinker a.map`. If reduction
 * dropped such a value alone, the option would take the word after it, and might write over that file.
 */
function isValueOf(unit: Unit, next: Unit): boolean {
  const [option = "", value] = [handedOn(unit).at(-1), handedOn(next)[0]];
  if (value !== undefined) return /^-[^=]+$/.test(option) && !value.startsWith("-");
  return next.role === "input" && LINKER_OUTPUT.test(option);
}

export function toUnits({ program, args }: Pick<Command, "program" | "args">): Unit[] {
  const tool = identifyTool(program);
  const units: Unit[] = [];
  for (let at = 0; at < args.length;) {
    const unit = unitAt(args, at, tool);
    const last = units.at(-1);
    if (last !== undefined && isValueOf(last, unit))
      units.splice(-1, 1, { ...last, words: [...last.words, ...unit.words], value: unit.value });
    else units.push(unit);
    at += unit.words.length;
  }
  if (takesGccOptions(tool)) return units;
  const isBare = ({ role, words, value }: Unit): boolean =>
    role === "option" && words.length === 1 && value === undefined;
  return units.map((unit, at) =>
    isBare(unit) && units[at + 1]?.role === "input" ? { ...unit, mayTakeNext: true } : unit,
  );
}

export function argsOf(units: Unit[]): string[] {
  return units.flatMap(({ words }) => words);
}

/** A unit that has no value gets it at the end of its last word. */
export function withValue(unit: Unit, value: string): Unit {
  const last = itemAt(unit.words, unit.words.length - 1);
  const start = unit.value === undefined ? last : last.slice(0, last.length - unit.value.length);
  return { ...unit, value, words: [...unit.words.slice(0, -1), start + value] };
}

/** The translation units: the inputs that a compiler reads as text. */
export function sourcesOf(units: Unit[]): string[] {
  // Swift and Zig name the main source by an option.
  const primary = units.filter(({ name }) => name === "-primary-file" || name === "-Mroot=");
  const inputs = primary.length > 0 ? primary : units.filter(({ role }) => role === "input");
  const paths = inputs.flatMap(({ value }) => value ?? []);
  const known = paths.filter(isSourceFile);
  const hasLanguage = units.some(({ name }) => name.startsWith("-x"));
  return known.length > 0 || !hasLanguage ? known : paths.filter((path) => /^[^@-]/.test(fileName(path)));
}

/** Every input, as the command spells it: sources, but also objects and libraries. */
export function inputWordsOf(units: Unit[]): string[] {
  return units.flatMap(({ role, value }) => (role === "input" && value ? value : []));
}

export function outputOf(units: Unit[]): string | undefined {
  return units.findLast(({ role }) => role === "output")?.value;
}

/** How the command names its languages: the value of each `-x`, and the extension of each source. */
export function languagesNamedBy(units: Unit[]): string[] {
  return [
    ...units.flatMap(({ name, value }) => (name === "-x" && value !== undefined ? [value] : [])),
    ...sourcesOf(units).map((path) => path.slice(path.lastIndexOf(".") + 1)),
  ];
}
