import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import stripAnsi from "strip-ansi";
import { redirectOutputs } from "../command/outputs.js";
import { wordsOf } from "../command/quote.js";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { diagnose, withStack } from "../crash/diagnose.js";
import type { Diagnosis } from "../crash/types.js";
import { dumpsCore } from "../exec/platform.js";
import { runProcess } from "../exec/run-process.js";
import { stackFromDebugger } from "./debugger.js";
import { standInFolder } from "./stand-in-folder.js";
import type { Conditions, Run } from "./types.js";

/** Well below what any system lets a command line hold. */
const LONGEST_ARGUMENTS = 100_000;

export interface RunOptions {
  signal?: AbortSignal;
  /** Whether to run the command again under a debugger, for a crash that prints no stack. Default: yes. */
  wantsStack?: (crash: Diagnosis) => boolean;
  /** Gets the folder with the run's output files, before it is removed. */
  collect?: (scratch: string) => Promise<void>;
}

/** The command as it really runs: writing only into `scratch`, and with no compiler cache to hide the crash. */
async function confine(original: Command, scratch: string): Promise<Command> {
  const { command, litters } = redirectOutputs(original, scratch);
  const cwd = litters ? await standInFolder(command, scratch) : command.cwd;
  const env = {
    ...command.env,
    TMPDIR: scratch,
    CLANG_CRASH_DIAGNOSTICS_DIR: scratch,
    RUSTC_ICE: "0",
    CCACHE_DISABLE: "1",
    // Rules match English text.
    LANGUAGE: "C",
  };
  const isLong = command.args.join(" ").length > LONGEST_ARGUMENTS && identifyTool(command.program).family;
  if (!isLong) return { ...command, cwd, env };
  const file = join(scratch, "arguments.rsp");
  await writeFile(file, command.args.map((word) => `"${word.replace(/["\\]/g, "\\$&")}"`).join("\n"));
  return { ...command, cwd, env, args: [`@${file}`] };
}

function launchWords(command: Command, wrap: string[] | undefined): string[] {
  // A chroot or a container does not hand our environment on.
  const assignments = Object.entries(command.env).map(([name, value]) => `${name}=${value}`);
  const words = wrap ? [...wrap, "env", ...assignments, ...wordsOf(command)] : wordsOf(command);
  return dumpsCore() ? ["/bin/sh", "-c", 'ulimit -c 0; exec "$@"', "sh", ...words] : words;
}

export function isSilentCrash({ kind, frames }: Diagnosis): boolean {
  return frames.length === 0 && ["segfault", "abort", "stack-overflow", "assertion"].includes(kind);
}

/** Runs the reproducer once, under its limits, and leaves nothing behind. */
export async function runOnce(
  original: Command,
  conditions: Conditions,
  { signal, wantsStack = () => true, collect }: RunOptions = {},
): Promise<{ run: Run; output: string }> {
  const { timeoutMs, memoryBytes, wrap, pattern, scratchDir = tmpdir() } = conditions;
  await mkdir(scratchDir, { recursive: true });
  const scratch = await mkdtemp(join(scratchDir, "crashbisect-"));
  try {
    const command = await confine(original, scratch);
    const [program = "", ...args] = launchWords(command, wrap);
    const ended = await runProcess({ ...command, program, args, timeoutMs, memoryBytes, signal });
    const { output, exitCode, durationMs, peakMemoryBytes } = ended;
    await collect?.(scratch);
    let diagnosis = diagnose(output, ended);
    // A debugger sees only the process that it started, so that one must be the one that died.
    if (ended.signal !== null && !wrap && isSilentCrash(diagnosis) && wantsStack(diagnosis)) {
      const stack = await stackFromDebugger(command, conditions, signal);
      if (stack !== null) diagnosis = withStack(diagnosis, stack);
    }
    const matched =
      pattern === undefined ? {} : { matched: new RegExp(pattern, "m").test(stripAnsi(output)) };
    return {
      run: { ...diagnosis, exitCode, signal: ended.signal, durationMs, peakMemoryBytes, ...matched },
      output,
    };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
