// Runs a command among other versions of some files of the user's checkout, which itself is left as it is.
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, delimiter, dirname, join, relative, resolve } from "node:path";
import { mapReadPaths } from "../command/read-paths.js";
import { lastingVariables } from "../command/variables.js";
import type { Command } from "../model/command.js";
import type { Reproducer } from "../model/run.js";
import { statOf, within } from "../system/files.js";
import { inputsOfScript } from "../system/script-inputs.js";
import { quote } from "../text/quote.js";
import { pathInRepository, pathsOf } from "./library-paths.js";
import { Mirror, plainListing } from "./mirror.js";
import { isInterpreter } from "./script-files.js";

/** Only so many files of the working folder are looked at, and only small ones are read. */
const NEARBY = { files: 200, bytes: 64 << 10 };

export const TEST_PATH =
  /(?<!la)test|(?<![^/])spec\/|(?<![a-z])(?:example|sample|bench|regress|repro|corpus|fuzz|bug|crash)/i;

/** The variables of the user's shell that lead into the checkout. */
function variablesInto(root: string): Command["env"] {
  const leadsThere = (path: string): boolean => path.startsWith("/") && within(root, resolve(path)) !== null;
  const set = [...lastingVariables(process.env), "PATH"].map(
    (name) => [name, String(process.env[name])] as const,
  );
  return Object.fromEntries(set.filter(([, value]) => value.split(delimiter).some(leadsThere)));
}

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

/** Paths in the checkout, each from its root. */
export interface NamedPaths {
  /** The files that the command and its scripts name. */
  files: string[];
  /** What is surely the user's input: the script, the tests that it names, and each `--input`. */
  inputs: string[];
}

/** Undefined if nothing suggests that the command reads the checkout at all. */
export async function namedInCheckout(
  { command, conditions }: Reproducer,
  root: string,
  compiler: string | undefined,
): Promise<NamedPaths | undefined> {
  const { program, args, cwd, env } = command;
  // What the compiler itself names, if it is a script, is its own part and no input.
  const isCompiler = compiler !== undefined && basename(compiler) === basename(program);
  const line = `${quote([isCompiler ? ":" : program, ...args])}\n${conditions.reading?.shell ?? ""}`;
  const read = await inputsOfScript(line, { variables: { ...process.env, ...env, PWD: cwd }, cwd });
  const inCheckout = (paths: string[]): string[] =>
    paths.flatMap((path) => pathInRepository(root, cwd, path) ?? []);
  const named = inCheckout([...read.scripts, ...read.files]);
  const leads = [
    ...named,
    ...inCheckout([cwd, ...pathsOf(command), ...read.folders]),
    ...Object.keys(variablesInto(root)),
  ];
  if (leads.length === 0 && !(await pointsInto(root, cwd))) return undefined;
  const script = isCompiler ? [] : isInterpreter(program) ? args.slice(0, 1) : [program];
  const given = (conditions.inputs ?? []).filter((word) => word.startsWith("/"));
  const inputs = [...named.filter((path) => TEST_PATH.test(path)), ...inCheckout([...script, ...given])];
  return { files: named, inputs };
}

/**
 * The command in a mirror under `scratch`. There each of `names` in the checkout is the file of that name in `from`, and
 * is missing if `from` lacks it.
 */
export function withSwappedFiles(
  command: Command,
  { root, names, from }: { root: string; names: string[]; from: string },
  scratch: string,
): Command {
  // A link of the user's into the checkout must lead into the mirror's.
  const targetOf = (path: string): string => {
    const real = linkInto(root, path);
    return real === undefined ? path : join(scratch, real);
  };
  const byFolder = new Map<string, string[]>();
  for (const path of names.map((name) => join(root, name))) {
    if (!byFolder.has(dirname(path))) byFolder.set(dirname(path), []);
    byFolder.get(dirname(path))?.push(path);
  }
  const mirror = new Mirror(scratch, (folder) => {
    const listing = new Map([...plainListing(folder)].map(([name, path]) => [name, targetOf(path)]));
    for (const path of byFolder.get(folder) ?? []) {
      const file = join(from, relative(root, path));
      if (existsSync(file)) listing.set(basename(path), file);
      else listing.delete(basename(path));
    }
    return listing;
  });
  const cwd = realpathSync(command.cwd);
  for (const folder of [cwd, root, ...byFolder.keys()]) mirror.open(folder);
  const moved = (path: string): string => {
    const inner = path.startsWith("/") ? pathInRepository(root, cwd, path) : null;
    return inner === null ? path : mirror.pathOf(join(root, inner, path.endsWith("/") ? "/" : ""));
  };
  const env = { ...variablesInto(root), ...command.env };
  return { ...mapReadPaths({ ...command, env }, moved, process.env), cwd: mirror.pathOf(cwd) };
}
