// A stored run is used again for the same input, but nobody can know every file that a command reads. If the user has
// replaced such a file since, the journal would give the old test case's culprit for the new one. So the few runs that an
// answer rests on are made once more, and if one ends otherwise, no run from before it counts.
import { sameCrash } from "../diagnosis/same-crash.js";
import { endedAtLimit, isCrash } from "../model/diagnosis.js";
import type { Run } from "../model/run.js";
import { snapshotKey } from "../model/snapshot.js";
import type { Conclusion } from "./conclusion.js";
import { isGuess, type Observation } from "./evidence.js";
import type { Facts } from "./facts.js";
import { PATIENCE_MS } from "./repeats.js";
import { requireJobs } from "./request.js";
import { jobToRepeat } from "./trust.js";

export const OVERTURNED =
  "A stored run ended otherwise when it was repeated, so the input must have changed. No earlier run counts.";

/**
 * Asks for jobs, and does not return, if the answer rests on stored runs that can be repeated without a build. A test
 * script that builds the commit itself has no such runs.
 */
export function recheckEarlierRuns(facts: Facts, { restsOn, candidates }: Conclusion): void {
  const { question, evidence, cached } = facts;
  if (question.isBuiltByTest) return;
  const isAtHand = ({ snapshot }: Observation): boolean =>
    question.ways.length === 0 || cached(snapshot.edits).includes(snapshot.commit);
  const jobs = restsOn
    .flatMap((snapshot) => evidence.at(snapshot) ?? [])
    .filter((seen) => seen.isEarlier && seen.runs.length > 0 && isAtHand(seen))
    .map((seen) => ({
      ...jobToRepeat(facts, seen),
      repeats: { runs: 1, patienceMs: PATIENCE_MS },
      mode: "trusted" as const,
      isRecheck: true,
    }));
  requireJobs(jobs, "repeating a run of the stored answer", { candidates: candidates.toReversed() });
}

/** `program` is what the compiled program did under `--run`. Any other part of a run that decides a verdict belongs here too. */
function endsAlike(a: Run, b: Run): boolean {
  if (a.kind !== b.kind || (isCrash(a.kind) && !sameCrash(a, b))) return false;
  return a.program?.ending === b.program?.ending && a.program?.output === b.program?.output;
}

/** Runs that differ among themselves are flaky, and a run that hits a limit may be the machine's fault. Neither tells. */
function overturns(recheck: Observation, before: Observation[]): boolean {
  const [first, ...others] = before
    .filter((seen) => snapshotKey(seen.snapshot) === snapshotKey(recheck.snapshot))
    .filter((seen) => seen.build.source === recheck.build.source && !isGuess(seen))
    .flatMap(({ runs }) => runs);
  if (first === undefined || !others.every((run) => endsAlike(run, first))) return false;
  return recheck.runs.some(
    (run) => !endedAtLimit(run) && run.kind !== "infrastructure" && !endsAlike(run, first),
  );
}

/** The observations in the order of the journal, without the runs before a recheck that overturned one. */
export function withoutOverturned(observations: Observation[]): Observation[] {
  let counting: Observation[] = [];
  for (const next of observations) {
    const hasOverturned = next.isRecheck === true && overturns(next, counting);
    // A build that failed has no runs, and holds for any input.
    if (hasOverturned) counting = counting.filter(({ runs }) => runs.length === 0);
    counting.push({ ...next, hasOverturned });
  }
  return counting;
}
