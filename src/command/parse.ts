import { posix, win32 } from "node:path";
import { InputError } from "../errors.js";
import { dropLaunchers, fileName, identifyTool } from "./tools.js";
import type { Command } from "./types.js";
import { type Dialect, looksLikeWindows, type Token, tokenize } from "./words.js";

export const LONGEST_COMMAND = 4 << 20;

/** What comes along when a line is copied from a terminal, a bug report or a crash dump. */
const LEAD_IN =
  /^\s*(?:```\w*\n|`(?=[^`]*`\s*$))?\s*(?:[$%>] |(?:\d+\.\s+)?Program arguments: |failed to execute:)?/;
const CMD_EXE = /^\s*"?(?:\S{0,100}[\\/])?cmd(?:\.exe)?"? \/[Cc] "(.*)"\s*$/s;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** Undoes what editors and chat programs do to text. A command with straight quotes has been through none. */
function straighten(text: string): string {
  const plain = text.replace(/[\u200b\ufeff]/g, "").replace(/[\u00a0\u202f]/g, " ");
  if (/["']/.test(plain)) return plain;
  return plain
    .replace(/[\u201c\u201d]/g, '"')
    .replace(/\u2018([^\u2018\u2019]*)\u2019/g, "'$1'")
    .replace(/(?<=\s)[\u2013\u2014\u2212](?=\w)/g, () => {
      throw new InputError(
        "The command has a typographic dash where an option begins.",
        "Type - or -- there.",
      );
    });
}

/** The simple commands of a line, without their redirections, and the operators between them. */
export function simpleCommands(
  text: string,
  variables?: Dialect["variables"],
): { words: string[]; after: string }[] {
  const inner = CMD_EXE.exec(text)?.[1];
  const tokens = tokenize(inner ?? text, {
    windows: inner !== undefined || looksLikeWindows(text),
    variables,
  });
  const commands = [{ words: [] as string[], after: "" }];
  let previous: Token | undefined;
  for (const token of tokens) {
    const redirection =
      previous && "operator" in previous && /[<>]$/.test(previous.operator) && previous.operator;
    const words = commands.at(-1)?.words ?? [];
    previous = token;
    if ("operator" in token) {
      if (!/[<>]/.test(token.operator)) commands.push({ words: [], after: token.operator });
    } else if (!redirection) words.push(token.word);
    // `opt < a.ll` and `cc - < a.c` read what they would read from the named file.
    else if (redirection === "<" && token.word !== "/dev/null") {
      words.splice(words.includes("-") ? words.indexOf("-") : words.length, 1, token.word);
    }
  }
  return commands.filter(({ words }) => words.length > 0 && ![":", "true"].includes(words[0] ?? ""));
}

export function changeFolder(from: string, to: string): string {
  const paths = /^[A-Za-z]:[\\/]/.test(to) || /^[A-Za-z]:[\\/]/.test(from) ? win32 : posix;
  return paths.isAbsolute(to) ? to : paths.join(from, to);
}

/** Takes `VAR=x`, `env`, `exec` and launchers off the front. Null if nothing is left. */
export function fromWords(words: string[], cwd: string, inherited: Command["env"] = {}): Command | null {
  const env = { ...inherited };
  let at = 0;
  for (let isEnv = false; at < words.length; at++) {
    const word = words[at] ?? "";
    const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
    if (name !== undefined) env[name] = value;
    else if (fileName(word) === "env") isEnv = true;
    else if (!["exec", "time", "command"].includes(word) && !(isEnv && ["-", "-i"].includes(word))) break;
  }
  const [program, ...args] = dropLaunchers(words.slice(at));
  return program === undefined ? null : { program, args, cwd, env };
}

/** Every program that a shell line would run, each with the folder and variables that it would have. */
export function commandsIn(text: string, cwd: string, variables?: Dialect["variables"]): Command[] {
  const commands: Command[] = [];
  let env: Command["env"] = {};
  for (const { words, after } of simpleCommands(text, variables)) {
    const [first = ""] = words;
    if (/^(cd|pushd)$/i.test(first)) cwd = changeFolder(cwd, words.at(-1) ?? ".");
    else if (first === "export" || words.every((word) => ASSIGNMENT.test(word))) {
      env = fromWords([...words.filter((word) => ASSIGNMENT.test(word)), ":"], cwd, env)?.env ?? env;
    } else if (first !== "set" && !(after === "|" && first === "tee")) {
      const command = fromWords(words, cwd, env);
      if (command !== null) commands.push(command);
    }
  }
  return commands;
}

function parseText(text: string, cwd: string, variables: Dialect["variables"]): Command | null {
  const line = straighten(text).replace(LEAD_IN, (lead) => (lead.includes("`") ? "\0" : ""));
  const bare = line.startsWith("\0")
    ? line
        .slice(1)
        .trimEnd()
        .replace(/`{1,3}$/, "")
    : line;
  const commands = commandsIn(bare, cwd, variables);
  const [first, second] = commands;
  if (first === undefined || second === undefined) return first ?? null;
  // A line that a terminal or a mail program wrapped goes on with an option.
  if (
    commands.slice(1).every(({ program }) => program.startsWith("-")) &&
    identifyTool(first.program).family
  ) {
    return { ...first, args: commands.flatMap(({ program, args }) => [program, ...args]).slice(1) };
  }
  throw new InputError(
    `The command runs several programs: ${first.program}, then ${second.program}.`,
    "Give only the one that crashes, end each wrapped line with \\, or put them in a script and name that.",
  );
}

/** A command as typed or pasted: one string, or words that a shell has split already. */
export function parseCommand(
  input: string | string[],
  cwd: string,
  variables?: Dialect["variables"],
): Command {
  const words = [input].flat();
  if (words.reduce((sum, word) => sum + word.length, 0) > LONGEST_COMMAND) {
    throw new InputError("The command is longer than 4 MiB, the most that is read.");
  }
  if (words.some((word) => word.includes("\0"))) throw new InputError("The command holds a NUL character.");
  const isSplit = words.length > 1;
  const command = !isSplit
    ? parseText(words[0] ?? "", cwd, variables)
    : words[0] === "cd" && words[2] === "&&"
      ? fromWords(words.slice(3), changeFolder(cwd, words[1] ?? "."))
      : fromWords(words, cwd);
  if (command !== null && command.program !== "") return command;
  throw new InputError(
    "There is no command to run.",
    "Put it last, after --, as in: -- clang++ -O2 -c a.cpp",
  );
}
