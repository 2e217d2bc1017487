// A script writes where it likes. But `python3 cc.py a.c -o a.s` and `sh -c 'cc -c a.c -o a.o'` say where their output
// goes, just as a compiler's command does, and it must not land on a file of the user's.
import { readdirSync, realpathSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import { isCompilerOutput, isSourceFile } from "../compilers/file-types.js";
import type { Command } from "../model/command.js";
import { itemAt } from "../model/invariant.js";
import { isFile, within } from "../system/files.js";
import type { Mirror } from "./mirror.js";

const OUTPUT_OR_CD = /(?<![^\s;&(])(?:(cd|pushd) +|-o *|-MF *|--out(?:put)?[= ])["']?([^\s"';|&)]+)/g;

/** What `cc -c a.c` and `cc -E a.c > a.i` write, though no `-o` says so. */
function impliedOutputsIn(text: string): string[] {
  const stems = text.split(/[\s"';|&()]+/).flatMap((word) => (isSourceFile(word) ? parse(word).name : []));
  const redirected = [...text.matchAll(/> *["']?([^\s"';|&)]+)/g)].map((match) => itemAt(match, 1));
  return [
    ...stems.flatMap((stem) => [`${stem}.o`, `${stem}.s`, "a.out"]),
    ...redirected.filter(isCompilerOutput),
  ];
}

/** `ways` has the absolute paths of the line that lead to those files: their own, and those after `cd`. */
function existingOutputsIn(line: string, { cwd, env }: Command): { files: string[]; ways: string[] } {
  const assigned = [...line.matchAll(/\b(\w+)=["']?([^\s"';|&]+)/g)].map(
    (match) => [itemAt(match, 1), itemAt(match, 2)] as const,
  );
  const values = new Map([...Object.entries({ ...process.env, ...env, PWD: "." }), ...assigned]);
  const text = line.replace(/"?\$\{?(\w+)\}?"?/g, (written, name: string) => values.get(name) ?? written);
  const [files, ways]: [string[], string[]] = [[], []];
  // A `cd` may be in a subshell, so each folder that the line has been in counts.
  const folders = [cwd];
  for (const match of text.matchAll(OUTPUT_OR_CD)) {
    const name = itemAt(match, 2);
    const paths = [...new Set(folders.map((folder) => resolve(folder, name)))];
    if (match[1] === undefined) files.push(...paths.filter(isFile));
    else folders.push(itemAt(paths, paths.length - 1));
    if (name.startsWith("/") && (match[1] !== undefined || isFile(name))) ways.push(name);
  }
  for (const name of impliedOutputsIn(text)) {
    files.push(...folders.map((folder) => resolve(folder, name)).filter(isFile));
    if (name.startsWith("/")) ways.push(name);
  }
  return { files, ways: ways.filter((way) => files.some((file) => within(way, file) !== null)) };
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
    return line.replace(/(?<=[\s"'=]|-o)\/[^\s"';|&)]+/g, (word) =>
      ways.includes(word) ? mirror.pathOf(realpathSync(word)) : word,
    );
  };
  const args = command.args.map((word, at) =>
    /^-[a-z]*c$/.test(command.args[at - 1] ?? "") ? confine(word) : word,
  );
  return { ...command, args };
}
