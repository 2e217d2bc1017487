// Aims a command, as the user typed it, at one commit's toolchain.
import { existsSync, readdirSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import which from "which";
import type { Toolchain } from "../build/types.js";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { argsOf, toUnits } from "../command/units.js";
import { intoWorktree } from "./library-paths.js";
import { runOnce, type RunOptions } from "./run.js";
import type { Reproducer, Run } from "./types.js";

export function isRunnable({ program, cwd, env }: Command): boolean {
  const name = program.includes("/") ? resolve(cwd, program) : program;
  return which.sync(name, { nothrow: true, path: env.PATH ?? process.env.PATH }) !== null;
}

/** The headers that come with a clang are its own, whatever the command says. */
function withOwnResources(command: Command): Command {
  const units = toUnits(command);
  const old = units.find(({ name }) => /^-resource-dir=?$/.test(name))?.value;
  if (!old) return command;
  const root = join(dirname(command.program), "..", "lib", "clang");
  const [version] = existsSync(root)
    ? readdirSync(root).sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    : [];
  if (version === undefined)
    return { ...command, args: argsOf(units.filter(({ name }) => !name.startsWith("-resource-dir"))) };
  return { ...command, args: command.args.map((word) => word.split(old).join(join(root, version))) };
}

/** The command with the build's program in it, or what the build lacks. It never falls back on the system's compiler. */
function withBuiltProgram(command: Command, { prefix = "", compiler }: Toolchain): Command | string {
  const tool = identifyTool(command.program);
  const installed = [tool.name, tool.plain].map((name) => join(prefix, "bin", name));
  const isNamed =
    compiler === undefined ? installed.some((path) => existsSync(path)) : basename(compiler) === tool.name;
  if (tool.family === null && !isNamed && isRunnable(command)) {
    // A script calls the compiler by name, and must find ours first.
    const bin = compiler === undefined ? join(prefix, "bin") : dirname(compiler);
    if (!existsSync(compiler ?? bin)) return `The build left no ${compiler ?? "$CRASHBISECT_PREFIX/bin"}.`;
    return {
      ...command,
      env: { ...command.env, PATH: `${bin}${delimiter}${command.env.PATH ?? process.env.PATH}` },
    };
  }
  const program = (compiler === undefined ? installed : [compiler]).find((path) => existsSync(path));
  if (program === undefined && compiler !== undefined)
    return `The build left no ${compiler}, which \`--compiler\` names.`;
  if (program === undefined) {
    return `The build left no $CRASHBISECT_PREFIX/bin/${tool.plain}. Install it there, or say where it is with \`--compiler\`.`;
  }
  // clang reads its target from its name.
  const losesTarget = tool.family === "clang" && tool.target !== undefined && basename(program) !== tool.name;
  const args = losesTarget ? [`--target=${tool.target}`, ...command.args] : command.args;
  return withOwnResources({ ...command, program, args });
}

export function bind(
  { command, ownPaths }: Pick<Reproducer, "command" | "ownPaths">,
  toolchain: Toolchain,
): Command | string {
  const { prefix, compiler, library } = toolchain;
  const ours = {
    CRASHBISECT_PREFIX: prefix,
    CRASHBISECT_COMPILER: compiler,
    CRASHBISECT_WORKTREE: library?.worktree,
  };
  const values: Record<string, string> = Object.fromEntries(
    Object.entries(ours).filter((entry): entry is [string, string] => !!entry[1]),
  );
  const fill = (word: string): string =>
    word.replace(
      /\$(?:\{(CRASHBISECT_\w+)\}|(CRASHBISECT_\w+))/g,
      (written, braced?: string, bare?: string) => values[braced ?? bare ?? ""] ?? written,
    );
  const placed = library ? intoWorktree(command, library, ownPaths) : command;
  const env = Object.fromEntries(Object.entries(placed.env).map(([name, value]) => [name, fill(value)]));
  const filled = {
    ...placed,
    program: fill(placed.program),
    args: placed.args.map(fill),
    env: { ...env, ...values },
  };
  if (prefix === undefined) return filled;
  if (filled.program === placed.program) return withBuiltProgram(filled, toolchain);
  return isRunnable(filled) ? filled : `The build left no ${command.program}.`;
}

/** A path into one of our worktrees says more as a path of the repository. */
function withoutSlots(run: Run): Run {
  const short = (text: string): string => text.replace(/\/[^\s:]*?\/v1\/slots\/[\w-]+\/work\/src\//g, "");
  const placed = <T extends { file?: string }>(place: T): T =>
    place.file ? { ...place, file: short(place.file) } : place;
  const site = run.site && { site: placed(run.site) };
  return { ...run, ...site, message: short(run.message), frames: run.frames.map(placed) };
}

/** With an empty toolchain, the command runs as it is. */
export async function runOn(
  toolchain: Toolchain,
  reproducer: Omit<Reproducer, "key">,
  options?: RunOptions,
): Promise<{ run: Run; output: string }> {
  const command = bind(reproducer, toolchain);
  if (typeof command !== "string") {
    const { run, output } = await runOnce(command, reproducer.conditions, options);
    return { run: withoutSlots(run), output };
  }
  const nothing = { frames: [], exitCode: null, signal: null, durationMs: 0, peakMemoryBytes: 0 };
  return {
    run: { kind: "infrastructure", message: command, missingCompiler: true, ...nothing },
    output: `${command}\n`,
  };
}
