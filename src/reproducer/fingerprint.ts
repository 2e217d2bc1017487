// A stored run may be used again only for the same command on the same input. The key made here identifies both.
import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import which from "which";
import { COMPILER_VARIABLES, valuesOf } from "../command/variables.js";
import { identifyTool } from "../compilers/identify.js";
import type { Command } from "../model/command.js";
import type { Conditions, Reproducer } from "../model/run.js";
import { digest, digestFile } from "../system/digest.js";
import { inputsOfScript } from "../system/script-inputs.js";
import { hashesOf, namedInputs } from "../system/watched.js";
import { argumentFiles, inputsOf, type IsOwn, releasedInputFiles } from "./input-files.js";
import { hashesMatching, hashesNear } from "./nearby-files.js";
import { isRunnable } from "./on-toolchain.js";
import { mainOutputOf } from "./program-folder.js";

function installedProgram({ program, cwd }: Command): unknown {
  const path = which.sync(program.includes("/") ? resolve(cwd, program) : program, { nothrow: true });
  const stats = path === null ? undefined : statSync(realpathSync(path));
  return [stats?.size, stats?.mtimeMs];
}

/** What `--run` reads, beside the compiler's output. An older file of that name is never read. */
async function inputsOfProgram(
  command: Command,
  shell?: string,
): Promise<{ files: string[]; variables: string[]; patterns: string[] }> {
  if (shell === undefined) return { files: [], variables: [], patterns: [] };
  const { cwd, env } = command;
  const { scripts, files, variables, patterns } = await inputsOfScript(shell, {
    variables: { ...process.env, ...env, PWD: cwd },
    cwd,
  });
  return {
    files: [...scripts, ...files].filter((path) => path !== mainOutputOf(command)),
    variables,
    patterns,
  };
}

/**
 * The limits are no part of the key, since the journal knows which runs a new limit would change. Nor is a compiler's
 * folder, so that a corpus may move. A script's folder is, because it may read files there that it does not name.
 */
export async function fingerprint(
  command: Command,
  { wrap, pattern, reading, inputs = [] }: Conditions,
  isOwn: IsOwn,
  isLibrary: boolean,
): Promise<Pick<Reproducer, "key" | "releasedKey" | "watched">> {
  const named = namedInputs(inputs, "--input");
  const ofProgram = await inputsOfProgram(command, reading?.shell);
  const carried = Object.keys(reading?.carried ?? {}).map((name) => resolve(command.cwd, name));
  const isKnown = identifyTool(command.program).family !== null;
  const given = isKnown ? [] : argumentFiles(command, isOwn);
  // A compiler that only the build has writes to copies. A script may write to its arguments, so those are not watched.
  const isCompiler = !isKnown && !reading?.isTest && !isRunnable(command);
  const { files, variables, patterns, unsureFolders, unsureFiles } = await inputsOf(command, isOwn, [
    ...(isCompiler ? given : []),
    ...named.paths,
    ...ofProgram.files,
    ...carried,
  ]);
  const watched = await hashesOf(files);
  const released: string[] = [];
  for (const path of releasedInputFiles(command, isOwn))
    released.push(watched[path] ?? (await digestFile(path)));
  const usesInstalled = isLibrary && isKnown;
  const folder = isKnown && reading?.shell === undefined ? [] : [command.cwd];
  const unwatched = [
    ...Object.values(await hashesOf([...given, ...unsureFiles].filter((path) => !(path in watched)))),
    ...(isKnown || isCompiler || isLibrary ? [] : await hashesNear(command.cwd)),
    ...(await Promise.all(unsureFolders.map(hashesNear))).flat(),
    ...(await hashesMatching([...patterns, ...ofProgram.patterns].filter(isOwn), command.cwd)),
  ];
  const keyWith = (contents: string[]): unknown[] => [
    command.program,
    command.args,
    command.env,
    wrap,
    pattern,
    contents,
    usesInstalled && installedProgram(command),
    ...(reading ? [reading] : []),
  ];
  // A variable may hold a secret, so its value goes nowhere but into this hash.
  const values = valuesOf(
    [...COMPILER_VARIABLES, ...variables, ...ofProgram.variables, ...named.variables],
    process.env,
  );
  return {
    key: digest([
      ...keyWith(Object.values(watched)),
      ...(command.launcher ?? []),
      ...values,
      ...folder,
      ...unwatched,
    ]),
    releasedKey: digest(keyWith(released)),
    watched,
  };
}
