// Rewrites a command, as the user typed it, so that it uses one commit's compiler or library, and runs it.
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import which from "which";
import { innerCompileAt } from "../command/inner-compile.js";
import { behindLaunchers } from "../command/launchers.js";
import { identifyTool, type Tool } from "../compilers/identify.js";
import type { Command } from "../model/command.js";
import { itemAt } from "../model/invariant.js";
import type { Reproducer, Run } from "../model/run.js";
import type { Toolchain } from "../model/toolchain.js";
import { carryFiles } from "./carried-files.js";
import { withCommitFolders } from "./checkout-folders.js";
import { intoWorktree } from "./library-paths.js";
import { inLibraryView } from "./library-view.js";
import { withOwnLibraries } from "./own-libraries.js";
import { withOwnLinker } from "./own-linker.js";
import { withOwnResources } from "./resource-dir.js";
import { runOnce, type RunOptions } from "./run.js";
import { withScratch } from "./scratch.js";
import { variablesForWorktree } from "./worktree-variables.js";

export function isRunnable({ program, cwd, env }: Command): boolean {
  const name = program.includes("/") ? resolve(cwd, program) : program;
  return which.sync(name, { nothrow: true, path: env.PATH ?? process.env.PATH }) !== null;
}

/** For a wrapper that we do not know, as in `./run.sh /usr/bin/gcc-12 -c a.c`, where `PATH` would not be asked. */
function withBuiltArgument(command: Command, prefix: string, compiler: string | undefined): string[] {
  const at = innerCompileAt(command);
  if (at === undefined) return command.args;
  const inner = { ...command, program: itemAt(command.args, at), args: command.args.slice(at + 1) };
  // A compiler of another family than the build's is one that the script compares it with.
  const isOther =
    compiler !== undefined && identifyTool(compiler).family !== identifyTool(inner.program).family;
  const built = withBuiltProgram(inner, prefix, compiler);
  if (isOther || typeof built === "string") return command.args;
  return [...command.args.slice(0, at), built.program, ...built.args];
}

/** The command with the build's program in it, or what the build lacks. It never falls back on the system's compiler. */
function withBuiltProgram(typed: Command, prefix: string, compiler: string | undefined): Command | string {
  const placesOf = ({ name, plain }: Tool): string[] =>
    [name, plain].map((each) => join(prefix, "bin", each));
  const isBuilt = (program: string): boolean =>
    compiler === undefined
      ? placesOf(identifyTool(program)).some((path) => existsSync(path))
      : basename(compiler) === identifyTool(program).name;
  // Only the build can tell that `zap` in `timeout 60 zap a.c` is a compiler.
  const command = isBuilt(typed.program) ? typed : behindLaunchers(typed, isBuilt);
  const tool = identifyTool(command.program);
  const installed = placesOf(tool);
  // A script calls the compiler by name, and a driver may call its assembler so. Both must find ours first.
  const bin = compiler === undefined ? join(prefix, "bin") : dirname(compiler);
  const env = { ...command.env, PATH: `${bin}${delimiter}${command.env.PATH ?? process.env.PATH}` };
  if (tool.family === null && !isBuilt(command.program) && isRunnable(command)) {
    if (!existsSync(compiler ?? bin)) return `The build left no ${compiler ?? "$CRASHBISECT_PREFIX/bin"}.`;
    return { ...command, args: withBuiltArgument(command, prefix, compiler), env };
  }
  const program = (compiler === undefined ? installed : [compiler]).find((path) => existsSync(path));
  if (program === undefined && compiler !== undefined)
    return `The build left no ${compiler}, which \`--compiler\` names.`;
  if (program === undefined) {
    return `The build left no $CRASHBISECT_PREFIX/bin/${tool.plain}. Install it there, or say where it is with \`--compiler\`.`;
  }
  // clang takes its target from a name such as aarch64-linux-gnu-clang. Under another name, it needs the option.
  const losesTarget = tool.family === "clang" && tool.target !== undefined && basename(program) !== tool.name;
  const args = losesTarget ? [`--target=${tool.target}`, ...command.args] : command.args;
  return withOwnLinker(withOwnResources({ ...command, program, args, env }));
}

/** The command with `$CRASHBISECT_PREFIX` and its like filled in, and set. */
function withOurVariables(command: Command, { prefix, compiler, library }: Toolchain): Command {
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
      /\$(?:\{CRASHBISECT_\w+\}|CRASHBISECT_\w+)/g,
      (written) => values[written.replace(/[${}]/g, "")] ?? written,
    );
  const env = Object.fromEntries(Object.entries(command.env).map(([name, value]) => [name, fill(value)]));
  return {
    ...command,
    program: fill(command.program),
    args: command.args.map(fill),
    env: { ...env, ...values },
  };
}

/** A test script that builds the commit gets the variables that a recipe would. */
function withBuildVariables(
  command: Command,
  { library, isBuiltByTest, checkoutVariables }: Toolchain,
): Command {
  if (!isBuiltByTest || library === undefined) return command;
  const changed = variablesForWorktree(checkoutVariables, { ...process.env, ...command.env }, library);
  return { ...command, env: { ...command.env, ...changed } };
}

/** The command to run with this toolchain, or a sentence on what the build lacks for it. */
export function bind(
  { command, ownPaths, commitFolders }: Pick<Reproducer, "command" | "ownPaths" | "commitFolders">,
  toolchain: Toolchain,
): Command | string {
  const { prefix, compiler, worktree, library } = toolchain;
  const own = commitFolders && worktree ? withCommitFolders(command, commitFolders, worktree) : command;
  const placed = library ? withBuildVariables(intoWorktree(command, library, ownPaths), toolchain) : own;
  const filled = withOwnLibraries(withOurVariables(placed, toolchain), toolchain);
  if (prefix === undefined) return filled;
  if (filled.program === placed.program) return withBuiltProgram(filled, prefix, compiler);
  return isRunnable(filled) ? filled : `The build left no ${command.program}.`;
}

/** Makes paths into our worktrees relative to the repository, as the user knows them. */
function withRepositoryPaths(run: Run, unviewed = (text: string): string => text): Run {
  const short = (text: string): string =>
    unviewed(text).replace(/\/[^\s:]*?\/v1\/slots\/[\w-]+\/work\/src\//g, "");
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
  const { library } = toolchain;
  const { libraryView } = reproducer;
  if (library !== undefined && libraryView !== undefined) {
    return withScratch(reproducer.conditions, async (scratch) => {
      const root = join(scratch, "view");
      const command = inLibraryView(reproducer, libraryView, library, root);
      const { run, output } = await runOnce(
        withOurVariables(command, toolchain),
        reproducer.conditions,
        options,
      );
      const unviewed = (text: string): string =>
        text.replaceAll(`${root}${library.repo}/`, "").replaceAll(`${root}/`, "/");
      return { run: withRepositoryPaths(run, unviewed), output: unviewed(output) };
    });
  }
  const carried = await carryFiles(toolchain, reproducer.conditions.reading);
  const ownPaths = reproducer.ownPaths.filter((path) => !carried.includes(path));
  const command = bind({ ...reproducer, ownPaths }, toolchain);
  if (typeof command !== "string") {
    const { run, output } = await runOnce(command, reproducer.conditions, options);
    return { run: withRepositoryPaths(run), output };
  }
  const nothing = { frames: [], exitCode: null, signal: null, durationMs: 0, peakMemoryBytes: 0 };
  return {
    run: { kind: "infrastructure", message: command, missingCompiler: true, ...nothing },
    output: `${command}\n`,
  };
}
