import { type Unit } from "../command/units.js";
import { reduceFlags } from "./flags.js";
import { type Goal, meets, type Tried, Trials } from "./trials.js";

/** Runs in which a command that crashed before must crash again. */
const CONFIRMING_RUNS = 20;
export const FLAKY_REPEATS = 12;

/** The first run that does not pass, and how many it took. */
export async function runUntilFailure(
  trials: Trials,
  units: Unit[],
): Promise<{ tried: Tried; runs: number }> {
  for (let runs = 1; ; runs++) {
    const tried = await trials.once(units);
    if (tried.kind !== "pass" || tried.matched || runs >= CONFIRMING_RUNS) return { tried, runs };
  }
}

/** Reduces, confirms, and reduces again with more care if the confirmation shows that a shortcut was wrong. */
export async function confirmedFlags(all: Unit[], trials: Trials, goal: Goal): Promise<Unit[]> {
  const reduced = await reduceFlags(all, async (units) => meets(await trials.run(units), goal));
  const { tried, runs } = await runUntilFailure(trials, reduced);
  if (runs > 1 && trials.repeats === 1) trials.repeats = FLAKY_REPEATS;
  else if (meets(tried, goal)) return reduced;
  else if (trials.usesDebugger) return all;
  else trials.usesDebugger = true;
  return confirmedFlags(meets(tried, goal) ? reduced : all, trials, goal);
}
