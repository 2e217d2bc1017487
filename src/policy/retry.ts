// A failure that an earlier search saw may have been the machine's: the network was down, or a package was missing. The
// user who has fixed that starts crashbisect again, and must not get the old failure as the answer. So before a search
// ends without a culprit, the failures that stand in its way are tried once more.
import { testedCommit } from "../model/snapshot.js";
import type { Conclusion } from "./conclusion.js";
import { isGuess, type Observation } from "./evidence.js";
import { type Facts, rangeOf } from "./facts.js";
import { requireJobs } from "./request.js";
import { buildModeFor, jobToRepeat } from "./trust.js";
import { type Criteria, verdictOrRepeats } from "./verdict.js";

/** Without criteria, the bad ref has not shown the crash, and whatever else it printed is a failure. */
export function isEarlierFailure(seen: Observation, criteria: Criteria | undefined): boolean {
  if (!seen.isEarlier || seen.build.status === "conflicts") return false;
  if (criteria !== undefined) return verdictOrRepeats(seen, criteria) === "untestable";
  return seen.build.status !== "ready" || seen.runs.some(({ kind }) => kind !== "pass");
}

/** Asks for jobs, and does not return, if the answer names no culprit because of such failures. */
export async function retryEarlierFailures(
  facts: Facts,
  criteria: Criteria | undefined,
  { culprits, candidates }: Conclusion,
  alsoInTheWay: string[] = [],
): Promise<void> {
  // A search with a culprit has an answer, and spends no builds on old failures unless `--retry-failed` asks for that.
  if (culprits.length > 0) return;
  const { question, history, evidence } = facts;
  const { index } = await history.graph(rangeOf(question));
  const left = new Set([question.bad, ...question.good, ...candidates, ...alsoInTheWay]);
  // Only failures that block the answer are retried: those at the refs, at the candidates that are left, and outside
  // the range, as at a merge base. A failure elsewhere in the range decides nothing.
  const isInTheWay = (commit: string): boolean => left.has(commit) || !index.has(commit);
  const jobs = evidence
    .all()
    .filter((seen) => isEarlierFailure(seen, criteria) && isInTheWay(testedCommit(seen.snapshot)))
    .map((seen) => ({
      ...jobToRepeat(facts, seen),
      // The retry replaces the old observation, so a trusted one must not give way to a guess.
      mode: isGuess(seen) ? buildModeFor(facts, seen.snapshot) : ("trusted" as const),
      isRetry: true,
    }));
  requireJobs(jobs, "trying again what failed in an earlier run", { candidates: candidates.toReversed() });
}
