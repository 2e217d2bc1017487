// A script writes where it likes. But `python3 cc.py a.c -o a.s` and `sh -c 'cc -c a.c -o a.o'` say where their output
// goes, just as a compiler's command does, and it must not land on a file of the user's.
import { realpathSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Command } from "../model/command.js";
import { itemAt } from "../model/invariant.js";
import { isFile } from "../system/files.js";
import type { Mirror } from "./mirror.js";

const NAMED_OUTPUT = /(?<!\S)(?:-o *|--out(?:put)?[= ])["']?([^\s"';|&]+)/g;

function existingOutputsIn(text: string, cwd: string): string[] {
  const names = [...text.matchAll(NAMED_OUTPUT)].map((match) => itemAt(match, 1));
  return [...new Set(names)].filter((name) => isFile(resolve(cwd, name)));
}

export function overwritesNamedOutput({ args, cwd }: Command): boolean {
  return existingOutputsIn(args.join(" "), cwd).length > 0;
}

/** For the line of shell after `-c`, which is one word to the command. It must then run in the mirror. */
export function withShellOutputsCopied(command: Command, mirror: Mirror): Command {
  const place = (line: string, name: string): string => {
    const real = realpathSync(resolve(command.cwd, name));
    mirror.copy(real);
    const isThisFile = (word: string): boolean => isAbsolute(word) && word === name;
    return line.replace(/(?<=[\s"'=]|-o)\/[^\s"';|&]+/g, (word) =>
      isThisFile(word) ? mirror.pathOf(real) : word,
    );
  };
  const args = command.args.map((word, at) =>
    /^-[a-z]*c$/.test(command.args[at - 1] ?? "")
      ? existingOutputsIn(word, command.cwd).reduce(place, word)
      : word,
  );
  return { ...command, args };
}
