// A script writes where it likes. But `python3 cc.py a.c -o a.s` and `sh -c 'cc -c a.c -o a.o'` say where their output
// goes, just as a compiler's command does, and it must not land on a file of the user's.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { isCompilerOutput, isSourceFile } from "../compilers/file-types.js";
import type { Command } from "../model/command.js";
import { itemAt } from "../model/invariant.js";
import { isFile, within } from "../system/files.js";
import type { Mirror } from "./mirror.js";
import { SCRIPT_NAME } from "./products.js";

const WORD = String.raw`(?:"([^"]+)"|'([^']+)'|([^\s"';|&)]+))`;
const CD = new RegExp(String.raw`(?<![^\s;&(])(?:cd|pushd) +${WORD}`, "g");
const MAP_OR_LISTING = String.raw`-W[la],(?:\S*,)?--?(?:Map[=,]|a\w+=)`;
const OUTPUT = new RegExp(String.raw`(?<!\S)(?:-o *|-MF *|--out(?:put)?[= ]|${MAP_OR_LISTING})${WORD}`, "g");
const REDIRECTION = new RegExp(`> *${WORD}`, "g");
/** What a compiler writes beside its output or in its folder, under the name of that output or of its source. */
const BY_PRODUCTS = ["o", "s", "i", "ii", "d", "su", "lst", "bc", "dwo", "gcno"];

const mayBeSource = (word: string): boolean =>
  isSourceFile(word) || (/^[^-].*\.[a-z]+$/.test(word) && !SCRIPT_NAME.test(word) && !isCompilerOutput(word));

const wordsAfter = (pattern: RegExp, text: string): string[] =>
  [...text.matchAll(pattern)].map((match) => match.slice(1).join(""));

function withVariablesFilled(line: string, { env }: Command): string {
  const assigned = [...line.matchAll(/\b(\w+)=["']?([^\s"';|&]+)/g)].map(
    (match) => [itemAt(match, 1), itemAt(match, 2)] as const,
  );
  const values = new Map([...Object.entries({ ...process.env, ...env, PWD: "." }), ...assigned]);
  return line.replace(
    /"\$\{?(\w+)\}?"|\$\{?(\w+)\}?/g,
    (written, quoted?: string, bare?: string) => values.get(String(quoted ?? bare)) ?? written,
  );
}

/** `ways` has the absolute paths of the line that lead to those files: their own, and those after `cd`. */
function existingOutputsIn(line: string, command: Command): { files: string[]; ways: string[] } {
  const text = withVariablesFilled(line, command);
  const entered = wordsAfter(CD, text);
  // A `cd` may be in a subshell, so each folder that the line has been in counts.
  const folders = [command.cwd];
  for (const name of entered) folders.push(resolve(itemAt(folders, folders.length - 1), name));
  // A comma may start the next option for the linker.
  const outputs = wordsAfter(OUTPUT, text).map((word) => word.replace(/,-.*/, ""));
  const named = [...outputs, ...wordsAfter(REDIRECTION, text).filter(isCompilerOutput)];
  const sources = text.split(/[\s"';|&()]+/).filter(mayBeSource);
  const stems = [
    ...[...named, ...sources].map((name) => name.replace(/\.\w+$/, "")),
    ...sources.map((path) => parse(path).name),
  ];
  const implied = stems.flatMap((stem) => BY_PRODUCTS.map((extension) => `${stem}.${extension}`));
  const files = [
    ...named,
    ...implied.filter((name) => !sources.includes(name)),
    ...(sources.length > 0 ? ["a.out"] : []),
  ]
    .flatMap((name) => folders.map((folder) => resolve(folder, name)))
    .filter(isFile);
  const leadsThere = (way: string): boolean =>
    files.some((file) => within(entered.includes(way) ? way : dirname(way), file) !== null);
  return { files, ways: [...entered, ...named].filter((way) => way.startsWith("/") && leadsThere(way)) };
}

export function overwritesNamedOutput(command: Command): boolean {
  return existingOutputsIn(command.args.join(" "), command).files.length > 0;
}

/**
 * For the line of shell after `-c`, which is one word to the command. It must then run in the mirror. A compiler also
 * writes files that are named after its output, such as `a.d` and `a.su` beside `a.o`.
 */
export function withShellOutputsCopied(command: Command, mirror: Mirror): Command {
  const copyWithNamesakes = (file: string): void => {
    const { dir, name } = parse(file);
    mirror.copy(file);
    for (const other of readdirSync(dir).filter((each) => each.startsWith(`${name}.`)))
      mirror.copy(join(dir, other));
  };
  const confine = (line: string): string => {
    const { files, ways } = existingOutputsIn(line, command);
    for (const file of files) copyWithNamesakes(realpathSync(file));
    const placeOf = (way: string): string =>
      mirror.pathOf(existsSync(way) ? realpathSync(way) : join(realpathSync(dirname(way)), basename(way)));
    return line.replace(/(?<=")\/[^"]+|(?<=')\/[^']+|(?<=[\s=>]|-o|-MF)\/[^\s"';|&)]+/g, (word) =>
      ways.includes(word) ? placeOf(word) : word,
    );
  };
  const args = command.args.map((word, at) =>
    /^-[a-z]*c$/.test(command.args[at - 1] ?? "") ? confine(word) : word,
  );
  return { ...command, args };
}
