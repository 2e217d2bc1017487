import { shows } from "../crash/same-crash.js";
import { testedCommit } from "../report/view.js";
import type { Observation } from "./evidence.js";
import { judge, type Standard } from "./judge.js";
import type { Step } from "./result.js";
import { rangeOf, type World } from "./types.js";

function buildOf({ build }: Observation): Step["build"] {
  if (build.status === "conflicts") return "conflicts";
  if (build.status !== "ready") return "failed";
  if (build.source === "checkout") return "checkout";
  return build.cached ? "cached" : build.source === "fetch" ? "fetched" : "built";
}

/** Without a standard, the bad ref has not shown the crash, and only a pass is good. */
function verdictOf(seen: Observation, standard: Standard | undefined): Step["verdict"] | undefined {
  if (standard === undefined)
    return seen.runs.length > 0 && seen.runs.every(({ kind }) => kind === "pass") ? "good" : "untestable";
  const verdict = judge(seen, standard);
  return typeof verdict === "string" ? verdict : undefined;
}

/** The observations that have a verdict, as the report shows them. `runLog` is the name of the reproducer's log. */
export async function stepsOf(
  { question, history, evidence }: World,
  standard: Standard | undefined,
  runLog: string,
): Promise<Step[]> {
  const range = rangeOf(question);
  const graph = await history.graph(range);
  const steps = evidence.all().map(async (seen): Promise<Step[]> => {
    const { snapshot, build, runs, logDir } = seen;
    const verdict = verdictOf(seen, standard);
    if (verdict === undefined || build.status === "unavailable") return [];
    const showing = runs.filter((run) => standard && shows(run, standard.target));
    const telling =
      showing[0] ?? runs.find(({ kind }) => (kind === "pass") === (verdict === "good")) ?? runs[0];
    const at = graph.index.get(snapshot.commit);
    const hasLog =
      build.status !== "conflicts" &&
      build.source !== "checkout" &&
      (!build.cached || build.status === "failed");
    return [
      {
        ...snapshot,
        subject: (await history.describe(testedCommit(snapshot))).subject,
        position: at === undefined ? (range.bases.includes(snapshot.commit) ? 0 : null) : at + 1,
        verdict,
        kind: telling?.kind ?? null,
        message: telling?.message ?? build.error ?? "",
        build: buildOf(seen),
        buildMs: build.durationMs,
        runs: runs.length,
        crashes: showing.length,
        peakMemoryBytes: runs.length > 0 ? Math.max(...runs.map((run) => run.peakMemoryBytes)) : null,
        buildLog: hasLog ? `${logDir}/build.log` : null,
        runLog: runs.length > 0 ? `${logDir}/${runLog}` : null,
      },
    ];
  });
  return (await Promise.all(steps)).flat();
}
