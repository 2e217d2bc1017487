// A run counts again only for the same command on the same input. The key of a reproducer says what "same" is.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import which from "which";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { toUnits } from "../command/units.js";
import type { Conditions } from "../oracle/types.js";
import { digest, digestFile } from "../storage/digest.js";

const LARGEST_SCANNED = 8 << 20;
const INCLUDE = /^[ \t]*#?[ \t]*(?:include|include_next|import)[ \t]*["<]([^">\n]{1,500})[">]/gm;
/** Words of a script that may be files. What it writes, such as `a.o`, is left out. */
const SCRIPT_WORD =
  /(?<![\w./+-])[\w./+-]{1,300}\.(?:c|cc|cpp|cxx|h|hpp|i|ii|cu|hip|ll|td|rs|f90|sh|py|rsp)\b/g;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The files that the command names, and those that they name in turn. The system's headers are not followed. */
function inputsOf(command: Command, isOwn: (path: string) => boolean): string[] {
  const units = toUnits(command).filter(({ role }) => role !== "output" && role !== "dependencies");
  const folders = units.flatMap(({ role, value }) =>
    role === "include" && value ? [resolve(command.cwd, value)] : [],
  );
  const isScript = identifyTool(command.program).family === null;
  const named = [...(isScript ? [command.program] : []), ...units.flatMap(({ value }) => value ?? [])];
  const inputs = new Set<string>();
  const add = (paths: string[]): void => {
    const path = paths.find(isFile);
    if (path !== undefined && isOwn(path)) inputs.add(path);
  };
  for (const name of named) add([resolve(command.cwd, name)]);
  for (const path of inputs) {
    if (statSync(path).size > LARGEST_SCANNED) continue;
    const text = readFileSync(path, "latin1");
    const mentions =
      isScript && (text.startsWith("#!") || path.endsWith(".sh")) ? (text.match(SCRIPT_WORD) ?? []) : [];
    for (const name of [...mentions, ...[...text.matchAll(INCLUDE)].map((match) => match[1] ?? "")]) {
      add([dirname(path), ...folders, command.cwd].map((folder) => resolve(folder, name)));
    }
  }
  return [...inputs];
}

function installedProgram({ program, cwd }: Command): unknown {
  const path = which.sync(program.includes("/") ? resolve(cwd, program) : program, { nothrow: true });
  const stats = path === null ? undefined : statSync(realpathSync(path));
  return [stats?.size, stats?.mtimeMs];
}

/**
 * `isOwn` is false for files that come from the commit under test. The folder and the limits are no part of the
 * key: a corpus may move, and the journal knows which runs a new limit would change.
 */
export async function fingerprint(
  command: Command,
  { wrap, pattern }: Conditions,
  isOwn: (path: string) => boolean,
  isLibrary: boolean,
): Promise<string> {
  const contents: string[] = [];
  for (const path of inputsOf(command, isOwn)) contents.push(await digestFile(path));
  const usesInstalled = isLibrary && identifyTool(command.program).family !== null;
  return digest([
    command.program,
    command.args,
    command.env,
    wrap,
    pattern,
    contents,
    usesInstalled && installedProgram(command),
  ]);
}
