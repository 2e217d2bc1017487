// What a script of the user's reads: it is followed into the scripts that it calls or sources.
import { readFile, realpath, stat } from "node:fs/promises";
import { basename } from "node:path";
import { type GitCall, pathsInScript, type ScriptScope } from "../command/script-paths.js";
import { variablesNamedIn } from "../command/variables.js";

export interface ScriptInputs {
  /** The scripts that it runs, at any depth. */
  scripts: string[];
  /** The other files that these name and do not write, and the folders that they name. */
  files: string[];
  folders: string[];
  written: string[];
  copied: string[];
  gitCalls: GitCall[];
  /** The paths that they name with a wildcard. */
  patterns: string[];
  variables: string[];
  /** All of the scripts' text. */
  text: string;
  /** Why the lists may be incomplete: a word that cannot be followed, or a script that is not a shell's. */
  unknown?: string;
}

const LARGEST_SCRIPT = 1 << 20;
const SYSTEM_PATH = /^\/((usr|bin|sbin|lib\w*|etc|dev|proc|sys)(\/|$)|(tmp)?$)/;
const SCRIPT_NAME = /\.(sh|bash|py|pl|mk|cmake)$|^(GNU)?[Mm]akefile$/;
const OTHER_LANGUAGE = /\.(py|pl|rb|[cm]?js|mk|cmake)$|[Mm]akefile$/;

export const isSystemPath = (path: string): boolean => SYSTEM_PATH.test(path);

export async function inputsOfScript(script: string, scope: ScriptScope): Promise<ScriptInputs> {
  const inputs: ScriptInputs = {
    scripts: [],
    files: [],
    folders: [],
    written: [],
    copied: [],
    gitCalls: [],
    patterns: [],
    variables: [],
    text: "",
  };
  const visited = new Set<string>();
  const follow = async (text: string, file?: ScriptScope["file"]): Promise<void> => {
    inputs.text += `${text}\n`;
    const { interpreted, named, written, copied, gitCalls, unknown } = pathsInScript(text, {
      ...scope,
      file,
    });
    inputs.unknown ??= unknown;
    inputs.written.push(...written);
    inputs.copied.push(...copied);
    inputs.gitCalls.push(...gitCalls);
    for (const path of named) {
      // A script of the user's may well be installed in /usr/local.
      if (
        visited.has(path) ||
        (isSystemPath(path) && !interpreted.includes(path) && !SCRIPT_NAME.test(basename(path)))
      )
        continue;
      visited.add(path);
      if (/[*?]/.test(basename(path))) inputs.patterns.push(path);
      const stats = await stat(path).catch(() => undefined);
      if (stats?.isDirectory()) inputs.folders.push(path);
      if (!stats?.isFile()) continue;
      const content = stats.size <= LARGEST_SCRIPT ? await readFile(path, "utf8").catch(() => "") : "";
      if (interpreted.includes(path) || content.startsWith("#!") || SCRIPT_NAME.test(basename(path))) {
        inputs.scripts.push(path);
        // Such a script can import files by rules that we do not know.
        if (OTHER_LANGUAGE.test(path) || /^#!(?!.*sh\b)/.test(content)) inputs.unknown ??= path;
        await follow(content, { called: path, real: await realpath(path) });
      } else inputs.files.push(path);
    }
  };
  await follow(script);
  const isRead = (path: string): boolean => !inputs.written.includes(path);
  return {
    ...inputs,
    scripts: inputs.scripts.filter(isRead),
    files: inputs.files.filter(isRead),
    patterns: inputs.patterns.filter(isRead),
    variables: variablesNamedIn(inputs.text, process.env),
  };
}
