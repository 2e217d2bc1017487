// A symptom that is measured, such as a slowdown, has no one bad run. Its verdicts come from all of a commit's runs,
// and a bisection always ends at some commit, even where the time only creeps up:
//
//   time   1 ── 2 ── 3 ── 4 ── 5 ── 6      the commit that crosses the threshold is no worse than the others
//
// So the step at that commit is measured again, and is a culprit only if it is large and clear of the noise.
import { itemAt } from "../model/invariant.js";
import { plain } from "../model/snapshot.js";
import { ancestorsOf, commitAt, descendantsOf } from "../search/graph.js";
import { marked } from "../search/position.js";
import type { SearchState } from "../search/probes.js";
import type { Measurement } from "../symptoms/symptom.js";
import type { Bisection } from "./bisection.js";
import { isEnough, PATIENCE_MS } from "./repeats.js";
import type { Verdicts } from "./verdicts.js";

/**
 * The load of a machine drifts, so the two sides take turns, and only the runs of their last three turns are compared.
 * A side may have up to ten runs from the search, made at another time. With 19 in all, none of those is compared.
 * Only runs so slow that the patience ends first leave some of them in, and those suffer least from a drift.
 */
const STEP = { runs: 19, perTurn: 3, compared: 9, patienceMs: 10 * PATIENCE_MS };

/**
 * The commits between the last that measures like the old end of the range and the first that measures like the new
 * end.
 */
function commitsInBetween(
  verdicts: Verdicts,
  bisection: Bisection,
  state: SearchState,
  by: Measurement,
): string[] {
  const { graph, marks, position } = state;
  const level = new Map(
    [...marks].filter(([at]) => by.isLikeAnEnd(verdicts.runsAt(plain(commitAt(graph, at))))),
  );
  const before = ancestorsOf(graph, marked(level, "old"));
  const firstNew = Math.min(graph.commits.length - 1, ...marked(level, "new"));
  const after = descendantsOf(graph, [firstNew]);
  const between = [...graph.commits.keys()].filter((at) => !before[at] && (at === firstNew || !after[at]));
  // Those were read from the outer repository's snapshots, which say nothing of a submodule's commits.
  const ranked = bisection.path === "" ? [position.top, ...between.reverse()] : [position.top];
  return [...new Set(ranked)].map((at) => commitAt(graph, at));
}

/** Undefined if the step from `parents` to `commit` makes it a culprit. */
export function doubtStep(
  verdicts: Verdicts,
  bisection: Bisection,
  state: SearchState,
  [commit, ...parents]: [string, ...string[]],
): { reason: string; ranked: string[] } | undefined {
  const by = verdicts.criteria.judge.measurement;
  if (by === undefined) return undefined;
  const sides = [commit, ...parents].map(bisection.snapshot).map((snapshot) => ({
    snapshot,
    runs: verdicts.runsAt(snapshot),
    canRun: verdicts.seen(snapshot)?.build.status === "ready",
  }));
  const [next] = sides
    .filter(({ runs, canRun }) => canRun && !isEnough(runs, STEP))
    .sort((a, b) => a.runs.length - b.runs.length);
  if (next !== undefined) {
    const job = verdicts.jobWith(next.snapshot, { runs: STEP.perTurn, patienceMs: STEP.patienceMs });
    verdicts.ask([job], { phase: "measuring the step" });
  }
  const last = sides.map(({ runs }) => runs.slice(-STEP.compared));
  const atCommit = itemAt(last, 0);
  const reason = last
    .slice(1)
    .map((atParent) =>
      bisection.seeks === "crash" ? by.doubtStep(atParent, atCommit) : by.doubtStep(atCommit, atParent),
    )
    .find(Boolean);
  return reason === undefined
    ? undefined
    : { reason, ranked: commitsInBetween(verdicts, bisection, state, by) };
}
