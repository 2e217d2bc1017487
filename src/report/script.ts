import { identifyTool } from "../command/tools.js";
import type { Redactor } from "./redact.js";
import { assignments } from "./view.js";

/** run.sh. It runs in `cwd`, or without one in its own folder. Its first argument stands in for the compiler. */
export function runScript(
  [program = "", ...args]: string[],
  env: Record<string, string>,
  cwd: string | null,
  hide: Redactor,
): string {
  const isCompiler = identifyTool(program).family !== null;
  // What a build installed, such as a plugin, is named by a variable that the reader must set.
  const word = (text: string): string =>
    text
      .split(/\$\{?(CRASHBISECT_\w+)\}?/)
      .map((part, at, parts) =>
        at % 2 === 1 ? `"\${${part}:?}"` : part || parts.length === 1 ? hide.word(part) : "",
      )
      .join("");
  return [
    "#!/bin/sh",
    ...(isCompiler
      ? [
          "# Usage: run.sh [COMPILER]",
          `compiler=${hide.word(program)}`,
          'case ${1-} in "") ;; /*) compiler=$1 ;; */*) compiler=$PWD/$1 ;; *) compiler=$1 ;; esac',
        ]
      : []),
    `cd -- ${cwd === null ? '"$(dirname -- "$0")"' : hide.word(cwd)} || exit`,
    [
      ...assignments(env, hide),
      "exec",
      isCompiler ? '"$compiler"' : hide.word(program),
      ...args.map(word),
    ].join(" "),
    "",
  ].join("\n");
}
