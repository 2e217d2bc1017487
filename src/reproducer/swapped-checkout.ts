// Runs a command among other versions of some files of the user's checkout, which itself is left as it is.
import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { mapReadPaths } from "../command/read-paths.js";
import { lastingVariables } from "../command/variables.js";
import type { Command } from "../model/command.js";
import type { Reproducer } from "../model/run.js";
import { within } from "../system/files.js";
import { inputsOfScript } from "../system/script-inputs.js";
import { quote } from "../text/quote.js";
import { pathInRepository, pathsOf } from "./library-paths.js";
import { Mirror, plainListing } from "./mirror.js";

/**
 * The paths in the checkout that the user has named as input, each from its root. Undefined if nothing suggests that
 * the command reads the checkout at all.
 */
export async function namedInCheckout(
  { command, conditions }: Reproducer,
  root: string,
  compiler: string | undefined,
): Promise<string[] | undefined> {
  const { program, args, cwd, env } = command;
  // What the compiler itself names, if it is a script, is its own part and no input.
  const isCompiler = compiler !== undefined && basename(compiler) === basename(program);
  const line = `${quote([isCompiler ? ":" : program, ...args])}\n${conditions.reading?.shell ?? ""}`;
  const read = await inputsOfScript(line, { variables: { ...process.env, ...env, PWD: cwd }, cwd });
  const inCheckout = (paths: string[]): string[] =>
    paths.flatMap((path) => pathInRepository(root, cwd, path) ?? []);
  const named = inCheckout([
    ...read.scripts,
    ...read.files,
    ...(conditions.inputs ?? []).filter((word) => word.startsWith("/")),
  ]);
  return named.length + inCheckout([cwd, ...pathsOf(command), ...read.folders]).length > 0
    ? named
    : undefined;
}

/** The command in a mirror under `scratch`, where each of `names` in the checkout is the file of that name in `from`. */
export function withSwappedFiles(
  command: Command,
  { root, names, from }: { root: string; names: string[]; from: string },
  scratch: string,
): Command {
  const swapped = new Map(names.map((name) => [join(root, name), join(from, name)]));
  const mirror = new Mirror(scratch, (folder) => {
    const entries = [...plainListing(folder)];
    return new Map(entries.map(([name, path]) => [name, swapped.get(path) ?? path]));
  });
  const cwd = realpathSync(command.cwd);
  for (const folder of [cwd, root, ...[...swapped.keys()].map(dirname)]) mirror.open(folder);
  const moved = (path: string): string => {
    const inner = path.startsWith("/") ? pathInRepository(root, cwd, path) : null;
    return inner === null ? path : mirror.pathOf(join(root, inner, path.endsWith("/") ? "/" : ""));
  };
  const inherited = lastingVariables(process.env).flatMap((name) => {
    const value = String(process.env[name]);
    return value.startsWith("/") && within(root, resolve(value)) !== null ? [[name, value] as const] : [];
  });
  const env = { ...Object.fromEntries(inherited), ...command.env };
  return { ...mapReadPaths({ ...command, env }, moved, process.env), cwd: mirror.pathOf(cwd) };
}
