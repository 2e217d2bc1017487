// A build may install a part of the compiler outside its prefix, as into the user's home, where the next build replaces it:
//
//   good ── A ── B ── bad       A passes. B is built, and crashes. The stored A now runs B's part, and crashes too.
//
// That looks like a flaky crash that A has too. But a flaky crash also comes and goes within one job, with no build between.
import { endedAtLimit } from "../model/diagnosis.js";
import type { Run } from "../model/run.js";
import { plain, snapshotKey } from "../model/snapshot.js";
import { shortId } from "../text/format.js";
import { type Conclusion, withdrawn } from "./conclusion.js";
import type { Facts } from "./facts.js";
import { isEnough, PATIENCE_MS } from "./repeats.js";
import { requireJobs } from "./request.js";
import { buildModeFor, jobToRepeat } from "./trust.js";
import type { Criteria } from "./verdict.js";

/** A flaky crash that shows in 90% of the runs shows in 30 runs in a row only 4% of the time. */
const LONG_JOB = { runs: 30, patienceMs: PATIENCE_MS };

/**
 * Withdraws the answer if a culprit that no revert has proved both passes and fails, though never within one job. Only
 * the culprit's own commit is looked at, without edits.
 */
export async function withoutChangedCompiler(
  facts: Facts,
  { judge }: Criteria,
  answer: Conclusion,
): Promise<Conclusion> {
  const { evidence } = facts;
  const isMixed = (runs: Run[]): boolean =>
    runs.some((run) => judge.verdictOf(run) === "good") &&
    runs.some((run) => judge.verdictOf(run) === "bad" && !endedAtLimit(run));
  const jobs = evidence.byJob();
  if (judge.measurement || jobs.some(({ runs }) => isMixed(runs))) return answer;
  for (const { commit } of answer.culprits.filter(({ revert }) => revert !== "fixes")) {
    const seen = evidence.at(plain(commit));
    if (seen?.build.status !== "ready" || !isMixed(seen.runs)) continue;
    const own = jobs.filter(({ snapshot }) => snapshotKey(snapshot) === snapshotKey(seen.snapshot));
    if (!own.some(({ runs }) => isEnough(runs, LONG_JOB))) {
      const job = {
        ...jobToRepeat(facts, seen),
        repeats: LONG_JOB,
        mode: buildModeFor(facts, seen.snapshot),
      };
      requireJobs([job], "confirming", { candidates: [commit] });
    }
    return withdrawn(
      facts,
      answer,
      `${shortId(commit)} passes at one time and fails at another, but its runs in a row always agree. So other builds may replace a file that its compiler reads.\n` +
        "Have the recipe install everything into $CRASHBISECT_PREFIX.",
    );
  }
  return answer;
}
