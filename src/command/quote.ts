import type { Command } from "./types.js";

/** Words as one line for a POSIX shell. */
export function quote(words: string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(" ");
}

export function wordsOf({ program, args }: Pick<Command, "program" | "args">): string[] {
  return [program, ...args];
}

/** The command with its variables, but not its folder. */
export function commandLine(command: Omit<Command, "cwd">): string {
  const assignments = Object.entries(command.env).map(([name, value]) => `${name}=${quote([value])}`);
  return [...assignments, quote(wordsOf(command))].join(" ");
}
