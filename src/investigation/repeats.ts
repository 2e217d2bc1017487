import { shows } from "../crash/same-crash.js";
import type { Target } from "../crash/types.js";
import type { Run } from "../oracle/types.js";

/** How often to run a reproducer on one build. */
export interface Repeats {
  runs: number;
  /** Slow runs stop early, once they have taken this long together. */
  patienceMs: number;
  /** Stop at the first run that shows this. */
  until?: Target;
}

const FEWEST_SLOW_RUNS = 3;

export function isEnough(done: Run[], { runs, patienceMs, until }: Repeats): boolean {
  if (done.length >= runs || done.at(-1)?.kind === "infrastructure") return true;
  if (until !== undefined && done.some((run) => shows(run, until))) return true;
  const isSlow =
    done.every(({ kind }) => kind === "timeout") ||
    done.reduce((sum, run) => sum + run.durationMs, 0) >= patienceMs;
  return isSlow && done.length >= FEWEST_SLOW_RUNS;
}
