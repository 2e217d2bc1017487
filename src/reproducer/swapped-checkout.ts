// Runs a command among other versions of some files of the user's checkout, which itself is left as it is.
import { lstatSync, realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { mapReadPaths } from "../command/read-paths.js";
import { lastingVariables } from "../command/variables.js";
import type { Command } from "../model/command.js";
import type { Reproducer } from "../model/run.js";
import { statOf, within } from "../system/files.js";
import { inputsOfScript } from "../system/script-inputs.js";
import { quote } from "../text/quote.js";
import { pathInRepository, pathsOf } from "./library-paths.js";
import { Mirror, plainListing } from "./mirror.js";

/** Only so many files of the working folder are looked at, and only small ones are read. */
const NEARBY = { files: 200, bytes: 64 << 10 };

/** Where the path leads, if it is a link into the checkout. */
function linkInto(root: string, path: string): string | undefined {
  const real = statOf(path) && lstatSync(path).isSymbolicLink() ? realpathSync(path) : undefined;
  return real !== undefined && within(root, real) !== null ? real : undefined;
}

/** Whether a link or a project file in the working folder leads into the checkout. */
async function pointsInto(root: string, cwd: string): Promise<boolean> {
  const way = `${relative(realpathSync(cwd), root)}/`;
  for (const path of [...plainListing(cwd).values()].slice(0, NEARBY.files)) {
    if (linkInto(root, path) !== undefined) return true;
    const stats = statOf(path);
    if (!stats?.isFile() || stats.size > NEARBY.bytes) continue;
    if ((await readFile(path, "latin1").catch(() => "")).includes(way)) return true;
  }
  return false;
}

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
  const isNamed = named.length + inCheckout([cwd, ...pathsOf(command), ...read.folders]).length > 0;
  return isNamed || (await pointsInto(root, cwd)) ? named : undefined;
}

/** The command in a mirror under `scratch`, where each of `names` in the checkout is the file of that name in `from`. */
export function withSwappedFiles(
  command: Command,
  { root, names, from }: { root: string; names: string[]; from: string },
  scratch: string,
): Command {
  const swapped = new Map(names.map((name) => [join(root, name), join(from, name)]));
  // A link of the user's into the checkout must lead into the mirror's.
  const targetOf = (path: string): string => {
    const real = linkInto(root, path);
    return real === undefined ? path : join(scratch, real);
  };
  const mirror = new Mirror(scratch, (folder) => {
    const entries = [...plainListing(folder)];
    return new Map(entries.map(([name, path]) => [name, swapped.get(path) ?? targetOf(path)]));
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
