// `crashbisect reduce`: one command, on the compiler that is installed.
import { join } from "node:path";
import { deadlineFor } from "../bisect/deadline.js";
import { type Hooks, phaseEvent } from "../bisect/progress.js";
import { wordsOf } from "../command/quote.js";
import { identifyTool } from "../command/tools.js";
import { diagnosisOf, shows } from "../crash/same-crash.js";
import type { Diagnosis } from "../crash/types.js";
import { writeReproducer } from "../output/reports.js";
import { commandFrom } from "../reproducer/from-settings.js";
import { requireRunnable, requireSources } from "../reproducer/preflight.js";
import { conditionsOf, resolveSettings } from "../settings/resolve.js";
import type { Options } from "../settings/types.js";
import { FLAKY_REPEATS, runUntilFailure } from "./confirm.js";
import { reducibleUnits } from "./flags.js";
import { reduceCommand } from "./reduce.js";
import { Trials } from "./trials.js";
import type { Lend, Reduction } from "./types.js";

export interface ReduceOptions extends Pick<
  Options,
  | "command"
  | "cwd"
  | "fromLog"
  | "crash"
  | "expect"
  | "match"
  | "timeout"
  | "memory"
  | "wrap"
  | "budget"
  | "out"
> {
  /** Both are on by default. */
  source?: boolean;
  workarounds?: boolean;
}

export interface Reduced extends Omit<Reduction, "command"> {
  status: "reduced" | "not-reproduced" | "out-of-time";
  /** With `not-reproduced`, what the command did instead. */
  crash: Diagnosis;
  command: string[];
  reducedCommand: string[];
  cwd: string;
}

/** Finds the shortest command that crashes the same way, the changes that avoid the crash, and a small source. */
export async function reduce(
  { source = true, workarounds = true, ...options }: ReduceOptions,
  hooks: Hooks = {},
): Promise<Reduced> {
  const settings = resolveSettings(options);
  const { deadline, endsAt } = deadlineFor(settings);
  const { command, expected } = await commandFrom(settings, (text) =>
    hooks.onProgress?.({ type: "notice", text }),
  );
  if (settings.wrap === undefined) [requireRunnable, requireSources].forEach((check) => check(command));
  const reproducer = { command, conditions: conditionsOf(settings), ownPaths: [] };
  const probing = new Trials({}, reproducer, hooks.signal);
  const { tried, runs } = await runUntilFailure(probing, reducibleUnits(command));
  const hunt = { like: expected, kind: settings.expect, pattern: settings.match };
  const unreduced = (status: Reduced["status"], note: string): Reduced => ({
    status,
    crash: diagnosisOf(tried),
    command: wordsOf(command),
    reducedCommand: wordsOf(command),
    cwd: command.cwd,
    compiles: runs,
    workarounds: [],
    architectures: [],
    source: null,
    notes: [note],
  });
  if (!shows(tried, hunt)) {
    const hint = expected
      ? "It does not fail as in the log."
      : `To keep that, add \`--expect ${tried.kind}\`.`;
    return unreduced("not-reproduced", tried.kind === "pass" ? `The command passed ${runs} times.` : hint);
  }
  if (identifyTool(command.program).family === null)
    return unreduced("reduced", `${command.program} is no compiler, so nothing is reduced.`);
  const installed: Lend = (use) => use({});
  try {
    const { command: reducedCommand, ...reduction } = await reduceCommand({
      reproducer,
      workarounds,
      endsAt,
      first: tried,
      crashing: installed,
      current: installed,
      target: hunt.pattern === undefined ? { like: diagnosisOf(tried) } : hunt,
      runsPerTrial: runs > 1 ? FLAKY_REPEATS : 1,
      source: source ? "shrink" : "none",
      folder: join(settings.out, "repro"),
      signal: AbortSignal.any([deadline, ...(hooks.signal ? [hooks.signal] : [])]),
      onPhase: (phase) => hooks.onProgress?.(phaseEvent(phase)),
    });
    if (reduction.source !== null) await writeReproducer(reduction.source, command, settings.out);
    return { ...unreduced("reduced", ""), reducedCommand, ...reduction, compiles: runs + reduction.compiles };
  } catch (error) {
    if (!deadline.aborted || hooks.signal?.aborted) throw error;
    return unreduced("out-of-time", "`--budget` was spent before the flags were reduced.");
  }
}
