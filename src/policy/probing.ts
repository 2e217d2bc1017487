// The link to search/, which knows only a graph with marks and weights: this puts the verdicts on the graph, and turns
// the commits that search/ chooses into jobs.
import { required } from "../model/invariant.js";
import { type Edit, plain, type Snapshot, snapshotKey } from "../model/snapshot.js";
import { commitAt, commitsAt, type Graph } from "../search/graph.js";
import { commitsNear } from "../search/nearby.js";
import { locate, type Marks } from "../search/position.js";
import { chooseProbes, roundsLeft, type SearchState } from "../search/probes.js";
import type { Suspicion } from "../search/suspicion.js";
import { type Bisection, markOf } from "./bisection.js";
import { verdictOrRepeats } from "./verdict.js";
import { QUICK_BUILD_MS } from "./trust.js";
import { Verdicts } from "./verdicts.js";

/**
 * Prebuilt compilers that are not listed are found by trying commits. A miss costs far less than a build, so many are
 * allowed. But a long range may have no prebuilt compiler at all, so after this many among the candidates, we build.
 */
const MOST_MISSES_IN_RANGE = 512;
/** Runs that take less than this together cost nothing beside a build. */
const FREE_RUN_MS = 5000;

/** Where in the graph the commit is that a snapshot tests. Empty if the snapshot belongs to another bisection. */
function indexOf(snapshot: Snapshot, bisection: Bisection, graph: Graph): number[] {
  const key = snapshotKey(snapshot);
  // Inside a submodule, the commit under test is named by an edit, or is the tip and needs none.
  const commit = [snapshot.commit, ...snapshot.edits.map((edit) => edit.commit), bisection.tip].find(
    (each) => graph.index.has(each) && snapshotKey(bisection.snapshot(each)) === key,
  );
  return commit === undefined ? [] : [required(graph.index.get(commit), "a commit of the graph")];
}

/** The marks so far, and the commits that have a build but need more runs for a verdict. */
function marksOn(
  verdicts: Verdicts,
  bisection: Bisection,
  graph: Graph,
): { marks: Marks; undecided: number[] } {
  const marks: Marks = new Map();
  const undecided: number[] = [];
  for (const seen of verdicts.evidence.all()) {
    // A commit with no prebuilt compiler says nothing about its neighbours, so it is not marked untestable.
    if (seen !== verdicts.seen(seen.snapshot) || seen.build.status === "unavailable") continue;
    const verdict = verdictOrRepeats(seen, verdicts.criteria);
    for (const at of indexOf(seen.snapshot, bisection, graph)) {
      if (typeof verdict === "string") marks.set(at, markOf(verdict, bisection));
      else undecided.push(at);
    }
  }
  return { marks, undecided };
}

/** The cost of testing a cached commit, as a fraction of the cost of building and testing another. */
function cachedCost({ evidence, criteria }: Verdicts): number {
  const mean = (values: number[]): number =>
    values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
  const seen = evidence.all();
  const runsPerVerdict = criteria.flakiness?.passesRequired ?? 1;
  const runMs = runsPerVerdict * mean(seen.flatMap(({ runs }) => runs.map((run) => run.durationMs)));
  const buildMs = mean(seen.map(({ build }) => build.durationMs));
  return runMs < FREE_RUN_MS ? 0 : runMs / (runMs + buildMs);
}

/** The edits that each commit of a bisection is built with. */
const editsOf = (bisection: Bisection, graph: Graph): Edit[] => bisection.snapshot(commitAt(graph, 0)).edits;

/**
 * The commits that are quick to build from the last build: no commit between changes a header or a build file, which
 * `isCostly` tells. Undefined unless builds are slow and incremental. With several jobs, nobody knows whose build folder
 * a probe gets.
 */
function nearLastBuild(
  { question, evidence }: Verdicts,
  bisection: Bisection,
  graph: Graph,
  isCostly: Suspicion["isCostly"],
): number[] | undefined {
  const built = evidence.all().filter(({ build }) => build.source === "build" && build.status === "ready");
  const isIncremental = question.clean !== "always" && evidence.usesGuesses && question.jobs === 1;
  if (!isCostly || !isIncremental || built.every(({ build }) => build.durationMs < QUICK_BUILD_MS))
    return undefined;
  const last = built.findLast(({ build }) => !build.cached);
  return last && indexOf(last.snapshot, bisection, graph).flatMap((at) => commitsNear(graph, at, isCostly));
}

export function searchStateOf(
  verdicts: Verdicts,
  bisection: Bisection,
  graph: Graph,
  { weights, isCostly }: Suspicion,
  tip: number,
): SearchState {
  const { question, running, cached } = verdicts.facts;
  const { marks, undecided } = marksOn(verdicts, bisection, graph);
  // The cache lists its builds by commits of the top repository, which say nothing about a submodule's.
  const inCache = bisection.path === "" ? cached(editsOf(bisection, graph)) : [];
  return {
    graph,
    marks,
    weights,
    position: locate(graph, marks, tip),
    capacity: question.jobs,
    isAllowed: question.skip.size === 0 ? () => true : (at) => !question.skip.has(commitAt(graph, at)),
    running: running.flatMap((snapshot) => indexOf(snapshot, bisection, graph)),
    cached: [...undecided, ...inCache.flatMap((commit) => graph.index.get(commit) ?? [])],
    cachedCost: cachedCost(verdicts),
    nearby: nearLastBuild(verdicts, bisection, graph, isCostly),
  };
}

/**
 * A download is far cheaper than a build, so the range is narrowed with prebuilt compilers first. If the best split has
 * none, the next best is tried, and so on outwards.
 */
export function askForPrebuilt(verdicts: Verdicts, bisection: Bisection, state: SearchState): void {
  const { graph, position, isAllowed } = state;
  const { question, evidence } = verdicts;
  const isEdited = editsOf(bisection, graph).length > 0 || bisection.path !== "";
  if (!question.ways.includes("fetch") || !verdicts.trustsPrebuilt || isEdited) return;
  const missed = evidence.all().filter(({ build }) => build.status === "unavailable");
  const misses = new Set(missed.flatMap(({ snapshot }) => indexOf(snapshot, bisection, graph)));
  if (evidence.canBuild && position.candidates.filter((at) => misses.has(at)).length >= MOST_MISSES_IN_RANGE)
    return;
  const { catalog } = question;
  const mayBePrebuilt = (at: number): boolean =>
    !misses.has(at) && (catalog === undefined || catalog.providers.has(commitAt(graph, at)));
  const probes = chooseProbes({ ...state, isAllowed: (at) => isAllowed(at) && mayBePrebuilt(at) });
  // A commit that is in the cache may be there as our own build, which costs even less than a download.
  const jobs = probes.flatMap((at) =>
    verdicts.jobsFor(plain(commitAt(graph, at)), false, state.cached.includes(at) ? undefined : "fetch"),
  );
  if (jobs.length > 0) verdicts.ask(jobs, { phase: "searching prebuilt compilers" }, roundsLeft(state));
}

export function askForProbes(
  verdicts: Verdicts,
  { snapshot, revertOf, phase }: Bisection,
  state: SearchState,
  choose: (state: SearchState) => number[],
): void {
  const { graph, position, capacity } = state;
  const probes = verdicts.evidence.canBuild ? commitsAt(graph, choose(state)) : [];
  if (probes.length === 0) return;
  // In the last round there are more jobs than probes. The idle ones build the reverts, one of which will be needed.
  const lastFew = position.candidates.length <= capacity ? commitsAt(graph, position.candidates) : [];
  const reverts = revertOf ? lastFew.map(revertOf) : [];
  const jobs = [
    ...probes.flatMap((commit) => verdicts.jobsFor(snapshot(commit))),
    ...reverts.flatMap((revert) => verdicts.jobsFor(revert, true)),
  ];
  verdicts.ask(jobs, { phase }, roundsLeft(state));
}
