import { wordsOf } from "../command/quote.js";
import type { Command } from "../command/types.js";
import { outputLines } from "../crash/diagnose.js";
import { parseStack, type Stack } from "../crash/frames.js";
import { DEBUGGERS } from "../exec/platform.js";
import { runProcess } from "../exec/run-process.js";
import { findTool } from "../exec/tools.js";
import type { Limits } from "./types.js";

const DEPTH = 256;
/** A debugger needs time and memory of its own, for the symbols. */
const EXTRA: Limits = { timeoutMs: 60_000, memoryBytes: 2 * 2 ** 30 };

const OPTIONS = {
  gdb: [
    ...["-batch", "-nx", "-iex", "set debuginfod enabled off", "-iex", "set auto-load off"],
    ...[
      "set disable-randomization off",
      "set print frame-arguments none",
      "set width unlimited",
      "run",
      `backtrace ${DEPTH}`,
    ].flatMap((line) => ["-ex", line]),
    "--args",
  ],
  lldb: [
    ...["--batch", "--no-lldbinit", "-O", "settings set target.process.stop-on-exec false"],
    ...["-O", "settings set target.disable-aslr false", "-o", "run", "-k", `bt ${DEPTH}`, "-k", "quit", "--"],
  ],
};

/** Runs the command again under gdb or lldb. Null without a debugger, or if the crash does not show there. */
export async function stackFromDebugger(
  command: Command,
  limits: Limits,
  signal?: AbortSignal,
): Promise<Stack | null> {
  for (const name of DEBUGGERS) {
    const program = await findTool(name);
    if (program === null) continue;
    const { output } = await runProcess({
      program,
      // A debugger cannot load a script, but it follows `env` and a wrapper's `exec` to the real compiler.
      args: [...OPTIONS[name], "/usr/bin/env", ...wordsOf(command)],
      cwd: command.cwd,
      env: { ...command.env, SHELL: "/bin/sh", DEBUGINFOD_URLS: "" },
      timeoutMs: limits.timeoutMs + EXTRA.timeoutMs,
      memoryBytes: limits.memoryBytes + EXTRA.memoryBytes,
      signal,
    });
    const stop = output.search(/received signal SIG|stop reason = (?:signal|EXC_)/);
    return stop < 0 ? null : parseStack(outputLines(output.slice(stop)));
  }
  return null;
}
