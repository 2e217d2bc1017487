// A stored run is used again for the same input, but nobody can know every file that a command reads. If the user has
// replaced such a file since, the journal would give the old test case's culprit for the new one. So the few runs that an
// answer rests on are made once more, and if one ends otherwise, no run from before it counts.
import { sameCrash } from "../diagnosis/same-crash.js";
import { endedAtLimit, isCrash } from "../model/diagnosis.js";
import type { Run } from "../model/run.js";
import { snapshotKey } from "../model/snapshot.js";
import type { RunJudge } from "../symptoms/symptom.js";
import type { Conclusion } from "./conclusion.js";
import { isGuess, type Observation } from "./evidence.js";
import type { Facts } from "./facts.js";
import { isPass } from "./flakiness.js";
import { PATIENCE_MS } from "./repeats.js";
import { requireJobs } from "./request.js";
import { jobToRepeat } from "./trust.js";
import type { Criteria } from "./verdict.js";

export const OVERTURNED =
  "A stored run ended otherwise when it was repeated, so the input must have changed. No earlier run counts.";

/**
 * Whether this search has made runs of its own, and all of them went the other way than the stored ones did. That is how
 * a change of the input looks:
 *
 *   good ── A ── old bad ── B ── bad       the old bad ref passed before the change, and now B and the bad ref crash
 */
function isContrary(stored: Observation, { evidence }: Facts, judge: RunJudge): boolean {
  const isBad = ({ runs }: Observation): boolean => runs.some((run) => judge.verdictOf(run) === "bad");
  const isGood = (seen: Observation): boolean =>
    !isBad(seen) && seen.runs.some((run) => isPass(judge.verdictOf(run)));
  const [isLike, isOpposite] = isBad(stored) ? [isBad, isGood] : [isGood, isBad];
  const own = evidence.byJob().filter(({ isEarlier }) => !isEarlier);
  // A revert is expected to pass, and one recheck is no reason for another.
  const probes = own.filter(({ isRecheck, snapshot }) => !isRecheck && snapshot.edits.length === 0);
  return probes.some(isOpposite) && !own.some(isLike);
}

/**
 * Asks for jobs, and does not return, if the answer rests on stored runs. Repeating one takes a build if its compiler has
 * left the cache, or if the test script builds the commit itself. That is spent only on a culprit that is in doubt.
 */
export function recheckEarlierRuns(facts: Facts, criteria: Criteria | undefined, answer: Conclusion): void {
  const { question, evidence, cached } = facts;
  const { culprits, restsOn, candidates } = answer;
  const isAtHand = ({ snapshot }: Observation): boolean =>
    !question.isBuiltByTest &&
    (question.ways.length === 0 || cached(snapshot.edits).includes(snapshot.commit));
  const isInDoubt = (seen: Observation): boolean =>
    culprits.length > 0 && criteria !== undefined && isContrary(seen, facts, criteria.judge);
  const jobs = restsOn
    .flatMap((snapshot) => evidence.at(snapshot) ?? [])
    .filter((seen) => seen.isEarlier && seen.runs.length > 0 && (isAtHand(seen) || isInDoubt(seen)))
    .map((seen) => ({
      ...jobToRepeat(facts, seen),
      repeats: { runs: 1, patienceMs: PATIENCE_MS },
      mode: "trusted" as const,
      isRecheck: true,
    }));
  requireJobs(jobs, "repeating a run of the stored answer", { candidates: candidates.toReversed() });
}

/**
 * `program` is what the compiled program did under `--run`. Any other part of a run that decides a verdict belongs here
 * too, except a measured number: two runs never take quite the same time, so a difference would not show a changed input.
 */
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
