// A build may install a part of the compiler outside its prefix, as into the user's home, where the next build replaces it:
//
//   good ── A ── B ── bad       A passes. B is built, and crashes. The stored A now runs B's part, and crashes too.
//
// That looks like a flaky crash that A has too. But a flaky crash also comes and goes within one job, with no build between.
import { endedAtLimit } from "../model/diagnosis.js";
import type { Run } from "../model/run.js";
import { plain, snapshotKey } from "../model/snapshot.js";
import { shortId } from "../text/format.js";
import { type Conclusion, conclusion } from "./conclusion.js";
import { type Facts, rangeOf } from "./facts.js";
import { isEnough, PATIENCE_MS } from "./repeats.js";
import { JobsNeeded } from "./request.js";
import { buildModeFor, jobToRepeat } from "./trust.js";
import type { Criteria } from "./verdict.js";

/** A crash that shows nine times in ten has so many in a row in one case of twenty. */
const LONG_JOB = { runs: 30, patienceMs: PATIENCE_MS };

/** The answer, or none if a culprit that no revert has proved both passes and fails, though never within one job. */
export async function withoutChangedCompiler(
  facts: Facts,
  { judge }: Criteria,
  answer: Conclusion,
): Promise<Conclusion> {
  const { question, evidence, history } = facts;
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
      throw new JobsNeeded({
        jobs: [job],
        phase: "confirming",
        cancelsOthers: true,
        candidates: [commit],
        roundsLeft: null,
      });
    }
    return conclusion("ambiguous", {
      crash: answer.crash,
      candidates: (await history.graph(rangeOf(question))).commits.toReversed(),
      reason:
        `${shortId(commit)} passes at one time and fails at another, but its runs in a row always agree. So other builds may replace a file that its compiler reads.\n` +
        "Have the recipe install everything into $CRASHBISECT_PREFIX.",
    });
  }
  return answer;
}
