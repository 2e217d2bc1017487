// Keeps what a compiler writes away from the user's files.
import { resolve } from "node:path";
import { innerCompileAt } from "../command/inner-compile.js";
import { redirectOutputs, redirectOutputVariables } from "../command/outputs.js";
import { identifyTool, isListed } from "../compilers/identify.js";
import type { Command } from "../model/command.js";
import type { Conditions } from "../model/run.js";
import { within } from "../system/files.js";
import type { Mirror } from "./mirror.js";
import { overwritesNamedOutput, withShellOutputsCopied } from "./named-outputs.js";
import { withProfileData } from "./profile-data.js";
import { isInterpreter, isTestScript } from "./script-files.js";
import { inStandInFolder } from "./stand-in-folder.js";

/** The assembler and the preprocessor, which are no scripts though they are of no compiler's family. */
const PLAIN_TOOLS = /(?:^|[/-])(?:as|cpp)(?:-\d+)?$/;

/** Whatever its name, a program that the build has made is the compiler under test. */
function isBuilt({ program, cwd, env }: Command): boolean {
  const ours = [env.CRASHBISECT_PREFIX, env.CRASHBISECT_COMPILER];
  return ours.some((place) => place !== undefined && within(place, resolve(cwd, program)) !== null);
}

/** A compiler that needs no build runs from the commit's worktree, as in `python3 repo/cc.py a.c`. */
function isInterpreted({ program, args, cwd, env }: Command): boolean {
  const worktree = env.CRASHBISECT_WORKTREE;
  if (worktree === undefined) return false;
  // From inside the worktree every relative word leads into it, also the arguments of a test script of the user's.
  if (within(worktree, cwd) !== null && !isInterpreter(program)) return false;
  const script = args.find((word) => !word.startsWith("-")) ?? program;
  return [program, script].some((word) => within(worktree, resolve(cwd, word)) !== null);
}

/** The command, writing only into `scratch`, where `mirror` is too. A test script is left to do as it likes. */
export async function confineOutputs(
  original: Command,
  { wrap, reading }: Conditions,
  scratch: string,
  mirror: Mirror,
): Promise<Command> {
  const common = { scratch, needsAbsolutePaths: wrap !== undefined };
  const tool = identifyTool(original.program);
  const { family } = tool;
  if (family === null) {
    const innerAt = innerCompileAt(original);
    // For `--run`, a script's outputs must be those of this run too, also while other commits are tested.
    const isTool = isBuilt(original) || PLAIN_TOOLS.test(original.program);
    const isScriptOfRun = !isTool && innerAt === undefined && reading?.shell !== undefined;
    // The reduction drops a compiler's arguments, so it may come to write to any file that the command names.
    const isCompiler =
      innerAt === undefined &&
      !reading?.isTest &&
      (isInterpreted(original) || !isTestScript(original) || overwritesNamedOutput(original));
    const unknownFrom =
      isTool || isScriptOfRun || isCompiler ? 0 : innerAt === undefined ? undefined : innerAt + 1;
    if (unknownFrom === undefined) return original;
    const command = isCompiler && !isScriptOfRun ? withShellOutputsCopied(original, mirror) : original;
    return inStandInFolder(command, mirror, { ...common, litters: true, unknownFrom });
  }
  const { command, litters } = redirectOutputs(original, scratch);
  const env = { ...command.env, ...redirectOutputVariables({ ...process.env, ...command.env }, scratch) };
  // Copying the folders for each run takes time, so that is kept for a command that reaches out of its own.
  const isUnknown =
    family === "cc" && !isListed(tool) && original.args.some((word) => /\.\.\/|(?:^|[=:])\//.test(word));
  return inStandInFolder(await withProfileData(original, { ...command, env }), mirror, {
    ...common,
    litters,
    hasOtherOptions: family === "cc",
    unknownFrom: isUnknown ? 0 : undefined,
  });
}
