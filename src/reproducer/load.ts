// A command as people hand it over: pasted, in a compilation database, in clang's crash script, or in response files.
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { LONGEST_COMMAND, parseCommand } from "../command/parse.js";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { splitWords } from "../command/words.js";
import { InputError } from "../errors.js";
import { readText } from "../storage/files.js";

const LARGEST_DATABASE = 256 << 20;
const DEEPEST_RESPONSE_FILE = 16;

const entrySchema = z.object({
  directory: z.string(),
  file: z.string(),
  command: z.string().optional(),
  arguments: z.array(z.string()).optional(),
});

function readLimited(path: string, what: string, limit: number): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new InputError(`${path} is no regular file, so it cannot be ${what}.`);
  if ((stats?.size ?? 0) > limit)
    throw new InputError(`${path} is larger than ${limit >> 20} MiB, the most for ${what}.`);
  return readText(path, what);
}

function fromDatabase(json: string, cwd: string, file?: string): Command {
  let entries: z.infer<typeof entrySchema>[];
  try {
    // An entry that was copied out of the middle of the list ends with a comma.
    entries = z.array(entrySchema).parse([JSON.parse(json.trim().replace(/,$/, ""))].flat());
  } catch {
    throw new InputError(
      "That is no entry of a compile_commands.json.",
      "It needs `directory`, `file`, and `command` or `arguments`.",
    );
  }
  const matching = entries.filter((entry) => {
    const path = resolve(cwd, entry.directory, entry.file);
    return file === undefined || path === resolve(cwd, file) || path.endsWith(`/${file}`);
  });
  const [entry] = matching;
  if (entry !== undefined && matching.length === 1)
    return parseCommand(entry.arguments ?? entry.command ?? "", resolve(cwd, entry.directory));
  throw new InputError(
    `The compilation database has ${matching.length} entries${file === undefined ? "" : ` for ${file}`}, and one is needed.`,
    "Name the source after it, as in `-- compile_commands.json src/a.cpp`, or paste the entry.",
  );
}

/** The script that clang leaves when it crashes names its source by a path from its own folder. */
function fromCrashScript({ program, args, cwd }: Command): Command | undefined {
  const [script = "", ...rest] = /(^|\/)(ba|z|da)?sh$/.test(program) ? args : [program, ...args];
  const path = resolve(cwd, script);
  if (!script.endsWith(".sh") || rest.length > 0 || !existsSync(path)) return undefined;
  const text = readLimited(path, "a script", LONGEST_COMMAND);
  return text.startsWith("# Crash reproducer for ") ? parseCommand(text, dirname(path)) : undefined;
}

function expandResponseFiles(
  args: string[],
  cwd: string,
  budget = { left: LONGEST_COMMAND },
  depth = 0,
): string[] {
  return args.flatMap((word, at) => {
    // On macOS, @rpath and its like are no files.
    if (!/^@(?!rpath|loader_path|executable_path)./.test(word) || args[at - 1] === "-Xlinker") return [word];
    const text = readLimited(resolve(cwd, word.slice(1)), "a response file", LONGEST_COMMAND);
    budget.left -= text.length + 100;
    if (depth >= DEEPEST_RESPONSE_FILE)
      throw new InputError(`The response file ${word.slice(1)} includes itself.`);
    if (budget.left < 0)
      throw new InputError(
        "With its response files, the command is longer than 4 MiB, the most that is read.",
      );
    return expandResponseFiles(splitWords(text), cwd, budget, depth + 1);
  });
}

export function finishCommand(command: Command): Command {
  if (!statSync(command.cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(
      `The command runs in ${command.cwd}, and there is no such folder.`,
      "Name the right one with --cwd.",
    );
  }
  const isCompiler = identifyTool(command.program).family !== null;
  return isCompiler ? { ...command, args: expandResponseFiles(command.args, command.cwd) } : command;
}

export function loadCommand(input: string | string[] | undefined, cwd: string): Command {
  const [first = "", second, ...rest] = [input ?? []].flat();
  if (second === undefined && /^\s*(\[\s*)?\{\s*"/.test(first))
    return finishCommand(fromDatabase(first, cwd));
  // A path with a blank in it arrives as one word too.
  const isPath =
    second === undefined &&
    first.length < 4096 &&
    first.includes("/") &&
    /\s/.test(first) &&
    existsSync(resolve(cwd, first));
  const typed = isPath
    ? { program: first, args: [], cwd, env: {} }
    : parseCommand(input ?? [], cwd, process.env);
  if (typed.program.endsWith(".json") && rest.length === 0) {
    const path = resolve(typed.cwd, typed.program);
    return finishCommand(
      fromDatabase(readLimited(path, "a compilation database", LARGEST_DATABASE), cwd, typed.args[0]),
    );
  }
  return finishCommand(fromCrashScript(typed) ?? typed);
}
