// The files that a command reads, as far as they can be known without running it.
import { readFileSync, statSync } from "node:fs";
import { delimiter, dirname, parse, resolve } from "node:path";
import { OURS } from "../command/script-paths.js";
import { toUnits } from "../command/units.js";
import { isCLike, isHeaderFile, SCRIPT_INPUT_EXTENSIONS } from "../compilers/file-types.js";
import { identifyTool } from "../compilers/identify.js";
import type { Command } from "../model/command.js";
import { itemAt } from "../model/invariant.js";
import { isFile } from "../system/files.js";
import { inputsOfScript } from "../system/script-inputs.js";
import { quote } from "../text/quote.js";
import { type NamesIn, withComputedIncludes } from "./computed-includes.js";
import { importedFiles } from "./imports.js";

/** False for files that come from the commit under test. */
export type IsOwn = (path: string) => boolean;

export const LARGEST_SCANNED = 8 << 20;
const INCLUDE = /^[ \t]*#?[ \t]*(?:include|include_next|import)[ \t]*["<]([^">\n]{1,500})[">]/gm;
/** UTF-8's byte order mark, read as Latin-1. `INCLUDE` cannot allow for it, since it is part of the first release's keys. */
const INCLUDE_AFTER_BOM = new RegExp(`^\xef\xbb\xbf${INCLUDE.source.slice(1)}`, "g");
const INCLUDE_NEXT = /^[ \t]*#[ \t]*include_next[ \t]*["<]([^">\n]{1,500})[">]/gm;
const FORTRAN_INCLUDE = /^[ \t]*include[ \t]*['"]([^'"\n]{1,500})['"]/gim;
const FORTRAN_USE = /^[ \t]*use\b[ \t]*(?:::)?[ \t]*(\w{1,63})/gim;
const EMBED = /^[ \t]*(?:#[ \t]*embed|\.incbin|\.include)[ \t]*["<]([^">\n]{1,500})[">]/gm;
const SOURCE_ENDING = String.raw`\.(?:${[...SCRIPT_INPUT_EXTENSIONS, "sh", "py", "rsp"].join("|")})\b`;
/** Words of a script that may be files. What it writes, such as `a.o`, is left out. */
const SCRIPT_WORD = new RegExp(String.raw`(?<![\w./+-])[\w./+-]{1,300}${SOURCE_ENDING}`, "g");
/** A compiler writes these without being told their names, so a script that names one may be reading its own output. */
const IMPLICIT_OUTPUT = /\.(o|obj|s|d|i|ii|bc|out|exe|so|a|mod|log|gcda|gcno|profraw)$/;
/** Of those, these are also what a linker, an assembler, or a compiler of D or Modula-2 reads. */
const INPUT_TOO = /\.(o|obj|s|d|i|ii|bc|so|a|mod)$/;
const PASSED_FOLDER = /,-(?:I|isystem|iquote|idirafter),?([^,]+)/g;
const INCLUDE_VARIABLES = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"];

const isScript = ({ program }: Command): boolean => identifyTool(program).family === null;
const namesBy = (pattern: RegExp, text: string): string[] =>
  [...text.matchAll(pattern)].map((match) => itemAt(match, 1));

function namedBy(command: Command): { files: string[]; folders: string[] } {
  const units = toUnits(command).filter(({ role }) => role !== "output" && role !== "dependencies");
  return {
    files: [...(isScript(command) ? [command.program] : []), ...units.flatMap(({ value }) => value ?? [])],
    folders: units.flatMap(({ role, value }) =>
      role === "include" && value ? [resolve(command.cwd, value)] : [],
    ),
  };
}

/** The folders of `-Wp,-Iinc`, and those of a sysroot. */
function indirectFolders(command: Command): string[] {
  return toUnits(command).flatMap(({ name, value, words }) => {
    if (/^(?:--sysroot=?|-isysroot)$/.test(name) && value)
      return [`${value}/usr/include`, `${value}/include`];
    return words.flatMap((word) => (word.startsWith("-Wp,") ? namesBy(PASSED_FOLDER, word) : []));
  });
}

/** The libraries of `-L. -lfoo`. With LTO, the compiler runs on their code. */
function librariesOf(command: Command): string[] {
  const units = toUnits(command);
  const valuesOf = (option: string): string[] =>
    units.flatMap(({ words }) => (words[0]?.startsWith(option) ? words.join("").slice(option.length) : []));
  const names = valuesOf("-l").flatMap((name) =>
    name.startsWith(":") ? name.slice(1) : [`lib${name}.so`, `lib${name}.a`],
  );
  const folders = valuesOf("-L");
  return names.flatMap(
    (name) => folders.map((folder) => resolve(command.cwd, folder, name)).find(isFile) ?? [],
  );
}

/** What may be a file within an option for the linker or the assembler, as in `-Wl,-T,link.ld` and `-Tlink.ld`. */
function handedOnFiles({ args, cwd }: Command): string[] {
  const parts = args.flatMap((word) => (/^-(?:W[al],|T)/.test(word) ? word.split(/[,=@]|(?<![^,])-T/) : []));
  return parts.map((part) => resolve(cwd, part));
}

/** Where the command looks for headers, in order, but for the system's folders. */
export function includeFoldersOf(command: Command, ofScripts: string[] = []): string[] {
  const environment = { ...process.env, ...command.env };
  const inVariables = INCLUDE_VARIABLES.flatMap((name) => environment[name]?.split(delimiter) ?? []);
  return [
    ...namedBy(command).folders,
    ...ofScripts,
    ...inVariables.map((each) => resolve(command.cwd, each)),
  ];
}

/**
 * The files, and those that they name in turn. The system's headers are not followed. A name of `nextNamesIn` stands
 * for its file in each folder, and not only in the first that has one.
 */
function withIncludes(
  { files, folders }: ReturnType<typeof namedBy>,
  { cwd }: Command,
  isOwn: IsOwn,
  namesIn: NamesIn,
  nextNamesIn: (text: string) => string[] = () => [],
): string[] {
  const inputs = new Set<string>();
  const add = (paths: string[]): void => {
    const path = paths.find(isFile);
    if (path !== undefined && isOwn(path)) inputs.add(path);
  };
  for (const name of files) add([resolve(cwd, name)]);
  for (const path of inputs) {
    if (statSync(path).size > LARGEST_SCANNED) continue;
    const text = readFileSync(path, "latin1");
    for (const name of namesIn(path, text))
      add([dirname(path), ...folders, cwd].map((folder) => resolve(folder, name)));
    for (const name of nextNamesIn(text)) for (const folder of folders) add([resolve(folder, name)]);
  }
  return [...inputs];
}

function mentionsOf(command: Command, path: string, text: string): string[] {
  const isFollowed = isScript(command) && (text.startsWith("#!") || path.endsWith(".sh"));
  return [...(isFollowed ? (text.match(SCRIPT_WORD) ?? []) : []), ...namesBy(INCLUDE, text)];
}

/** The list of the first release, which is part of its keys and so must not change. */
export function releasedInputFiles(command: Command, isOwn: IsOwn): string[] {
  return withIncludes(namedBy(command), command, isOwn, (path, text) => mentionsOf(command, path, text));
}

/** An output is named after its source. So `a.o` is an output beside `a.c`, and an input by itself. */
function withoutImplicitOutputs(paths: string[]): string[] {
  const stems = new Set(paths.filter((path) => !INPUT_TOO.test(path)).map((path) => parse(path).name));
  return paths.filter((path) =>
    INPUT_TOO.test(path) ? !stems.has(parse(path).name) : !IMPLICIT_OUTPUT.test(path),
  );
}

/** The files among the arguments of a program whose options we do not know, but for those that look like outputs. */
export function argumentFiles({ args, cwd }: Command, isOwn: IsOwn): string[] {
  const files = args
    .filter((_word, at) => !/^--?o(?:ut[\w-]*)?$/.test(args[at - 1] ?? ""))
    .map((word) => resolve(cwd, word))
    .filter((path) => isFile(path) && isOwn(path));
  return withoutImplicitOutputs(files);
}

/**
 * `extra` are files that the user names. `variables` and `scriptFolders` are those that the command's scripts name.
 * Unless `isStrict`, any word of a script that is the name of a file nearby counts too. A header in `unsureFolders`
 * may be read though it is not in `files`, since a macro can put its name together. `unsureFiles` may be read too, but
 * a script may write them, and a project's build may link its libraries anew.
 */
export async function inputsOf(
  command: Command,
  isOwn: IsOwn,
  extra: string[],
  { isStrict = false } = {},
): Promise<{
  files: string[];
  variables: string[];
  patterns: string[];
  scriptFolders: string[];
  unsureFolders: string[];
  unsureFiles: string[];
}> {
  const { program, args, cwd, env } = command;
  const environment = { ...process.env, ...env };
  const variables = { ...environment, PWD: cwd, CRASHBISECT_PREFIX: OURS, CRASHBISECT_COMMIT: OURS };
  const script = isScript(command)
    ? await inputsOfScript(quote([program, ...args]), { variables, cwd })
    : undefined;
  const named = namedBy(command);
  // What a script does with its arguments is not known, so only those that look like sources are taken for input.
  const isArgument = (path: string): boolean => args.some((word) => resolve(cwd, word) === path);
  const isRead = (path: string): boolean =>
    new RegExp(`${SOURCE_ENDING}$`).test(path) || !(isArgument(path) || IMPLICIT_OUTPUT.test(path));
  const files = script
    ? [...script.scripts, ...script.files.filter(isRead)]
    : [
        ...named.files,
        ...args.flatMap((word) =>
          word
            .split("=")
            .slice(1)
            .filter((part) => /\.(pcm|map|cfg|specs|so|txt|profdata)$/.test(part)),
        ),
      ];
  const folders = [
    ...includeFoldersOf(command, script?.folders),
    ...indirectFolders(command).map((folder) => resolve(cwd, folder)),
  ];
  const isInput: IsOwn = (path) => isOwn(path) && script?.written.includes(path) !== true;
  const namesIn = (path: string, text: string): string[] => [
    ...(isStrict ? namesBy(INCLUDE, text) : mentionsOf(command, path, text)),
    ...namesBy(INCLUDE_AFTER_BOM, text),
    ...namesBy(EMBED, text),
    ...(isCLike(path) || isHeaderFile(path) || script?.scripts.includes(path)
      ? []
      : importedFiles(path, text)),
    ...(/\.f(or|tn|\d\d)?$/i.test(path)
      ? [
          ...namesBy(FORTRAN_INCLUDE, text),
          ...(script ? [] : namesBy(FORTRAN_USE, text).map((name) => `${name.toLowerCase()}.mod`)),
        ]
      : []),
  ];
  const inFolders = (names: string[]): string[] =>
    names.flatMap((name) => [cwd, ...folders].map((folder) => resolve(folder, name)).find(isFile) ?? []);
  const forced = toUnits(command).flatMap(({ name, value }) =>
    /^--?i(?:nclude|macros)$/.test(name) && value ? value : [],
  );
  const start = { files: [...files, ...inFolders(forced), ...extra], folders };
  const follow = (namesOf: NamesIn): string[] =>
    withIncludes(start, command, isInput, namesOf, (text) => namesBy(INCLUDE_NEXT, text));
  const found = withComputedIncludes(args, namesIn, follow);
  return {
    unsureFolders: found.folders.length > 0 ? [...new Set([...found.folders, ...folders])].filter(isOwn) : [],
    unsureFiles: (script
      ? withoutImplicitOutputs(script.files).filter((path) => INPUT_TOO.test(path))
      : [...librariesOf(command), ...handedOnFiles(command)]
    ).filter((path) => isFile(path) && isInput(path)),
    files: [...new Set([...found.files, ...extra])],
    variables: script?.variables ?? [],
    patterns: script?.patterns ?? [],
    scriptFolders: script?.folders ?? [],
  };
}
