// The evidence as the report and the progress display list it.
import { crashingFunction } from "../diagnosis/same-crash.js";
import type { Step } from "../model/result.js";
import { type Snapshot, testedCommit } from "../model/snapshot.js";
import { contrasted } from "../symptoms/contrast.js";
import { median, timesOf } from "../symptoms/timings.js";
import type { Observation } from "./evidence.js";
import { type Facts, rangeOf } from "./facts.js";
import { isEarlierFailure } from "./retry.js";
import { type Criteria, type Verdict, verdictOrRepeats } from "./verdict.js";

function buildOf({ build }: Observation): Step["build"] {
  if (build.status === "conflicts") return "conflicts";
  if (build.status !== "ready") return "failed";
  if (build.source === "checkout") return "checkout";
  return build.cached ? "cached" : build.source === "fetch" ? "fetched" : "built";
}

/** Undefined while it needs more runs. Without criteria, the bad ref has not shown the crash, and only a pass is good. */
function shownVerdict(seen: Observation, criteria: Criteria | undefined): Verdict | undefined {
  if (criteria === undefined)
    return seen.runs.length > 0 && seen.runs.every(({ kind }) => kind === "pass") ? "good" : "untestable";
  const verdict = verdictOrRepeats(seen, criteria);
  return typeof verdict === "string" ? verdict : undefined;
}

/** The observations that have a verdict, with the guesses that no longer count. `restsOn` is that of the answer. */
export async function stepsOf(
  { question, history, evidence }: Facts,
  criteria: Criteria | undefined,
  restsOn: Snapshot[],
): Promise<Step[]> {
  const range = rangeOf(question);
  const graph = await history.graph(range);
  const steps = evidence.withGuesses().map(async (seen): Promise<Step[]> => {
    const { snapshot, build, logDir, runLog } = seen;
    const runs = seen.runs.map((run) => contrasted(run, criteria?.judge.target.contrast));
    const times = criteria?.judge.measurement ? timesOf(runs) : [];
    const verdict = shownVerdict(seen, criteria);
    if (verdict === undefined || build.status === "unavailable") return [];
    const badRuns = runs.filter((run) => criteria?.judge.verdictOf(run) === "bad");
    // Of several runs, the one that is shown should agree with the verdict.
    const chosen =
      (verdict === "good" ? undefined : badRuns[0]) ??
      runs.find(({ kind }) => (kind === "pass") === (verdict === "good")) ??
      runs[0];
    const shown = verdict === "good" ? chosen : (chosen?.printed ?? chosen);
    const at = graph.index.get(snapshot.commit);
    // The cache keeps the log of a build that failed, and of no other.
    const hasBuildLog =
      build.status !== "conflicts" &&
      build.source !== "checkout" &&
      (!build.cached || build.status === "failed");
    return [
      {
        ...snapshot,
        subject: (await history.describe(testedCommit(snapshot))).subject,
        position: at === undefined ? (range.bases.includes(snapshot.commit) ? 0 : null) : at + 1,
        verdict,
        kind: shown?.kind ?? null,
        message: shown?.message ?? build.error ?? "",
        crashedIn: shown && crashingFunction(shown),
        build: buildOf(seen),
        trust: build.trust ?? null,
        isProof: runs.length > 0 && restsOn.some((each) => evidence.at(each) === seen),
        isEarlierFailure: isEarlierFailure(seen, criteria),
        buildMs: build.durationMs,
        runs: runs.length,
        crashes: badRuns.length,
        peakMemoryBytes: runs.length > 0 ? Math.max(...runs.map((run) => run.peakMemoryBytes)) : null,
        ...(times.length > 0 && { cpuMs: median(times) }),
        buildLog: hasBuildLog ? `${logDir}/build.log` : null,
        runLog: runs.length > 0 ? `${logDir}/${runLog}` : null,
      },
    ];
  });
  return (await Promise.all(steps)).flat();
}
