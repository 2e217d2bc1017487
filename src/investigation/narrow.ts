// One search along one line, as far as plain verdicts take it.
import { commitAt, descendantsOf, type Graph, parentsOf } from "../search/graph.js";
import { locate, marked, type Position } from "../search/position.js";
import { chooseProbes, chooseSamples, roundsLeft, type Situation } from "../search/probes.js";
import { totalWeight } from "../search/split.js";
import type { Suspicion } from "../search/suspicion.js";
import { plain } from "./evidence.js";
import { type Inquiry, markOf } from "./inquiry.js";
import type { Culprit } from "./result.js";
import type { Line, SearchRecord } from "./types.js";

interface Searched {
  line: Line;
  record: SearchRecord;
  reasons: (commit: string) => string[];
}

/** `commit` was seen to be new, and each of its parents to be old. */
export interface Found extends Searched {
  type: "found";
  commit: string;
  parents: string[];
  borrowed: string[];
  earlierForm?: { crash: NonNullable<Culprit["earlierForm"]>["crash"]; changedAt: string };
}

/** Nothing that can be tested tells the candidates apart. */
export interface Stuck extends Searched {
  type: "stuck";
  situation: Situation;
  /** Likeliest first. */
  ranked: string[];
  sawOld: boolean;
  /** What else was tried, in sentences. */
  remarks: string[];
}

/** A commit before the range is new already. */
export interface NewBase {
  type: "new-base";
  commit: string;
}

export type Outcome = Found | Stuck | NewBase;

/** When all probes were new and only this part of the weight is left, the base may well be new too. */
const DOUBTFUL_SHARE = 1 / 16;
/** How many commits among the candidates may turn out to have no prebuilt compiler before we build. */
const MOST_MISSES = 512;
/** A quicker run costs nothing beside a build. */
const FREE_RUN_MS = 5000;

/** The cost of testing a cached commit, as a part of the cost of testing another. */
function cachedCost({ world, standard }: Inquiry): number {
  const mean = (values: number[]): number =>
    values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
  const seen = world.evidence.all();
  const runMs =
    mean(seen.flatMap(({ runs }) => runs.map((run) => run.durationMs))) *
    (standard.flakiness?.passesRequired ?? 1);
  const buildMs = mean(seen.map(({ build }) => build.durationMs));
  return runMs < FREE_RUN_MS ? 0 : runMs / (runMs + buildMs);
}

function situationAt(
  inquiry: Inquiry,
  line: Line,
  graph: Graph,
  { weights }: Suspicion,
  tip: number,
): Situation {
  const { question, running } = inquiry.world;
  const { marks, unsure } = inquiry.marks(line, graph);
  const cached = line.path === "" ? inquiry.world.cached(line.snapshot(commitAt(graph, 0)).edits) : [];
  return {
    graph,
    marks,
    weights,
    position: locate(graph, marks, tip),
    capacity: question.jobs,
    isAllowed: question.skip.size === 0 ? () => true : (at) => !question.skip.has(commitAt(graph, at)),
    running: running.flatMap((snapshot) => inquiry.placeOf(snapshot, line, graph)),
    cached: [...unsure, ...cached.flatMap((commit) => graph.index.get(commit) ?? [])],
    cachedCost: cachedCost(inquiry),
  };
}

/** Narrows the range with prebuilt compilers, trying outwards from the best split. */
function askForPrebuilt(inquiry: Inquiry, line: Line, situation: Situation): void {
  const { graph, position, isAllowed } = situation;
  const { question, evidence } = inquiry.world;
  const isEdited = line.snapshot(commitAt(graph, 0)).edits.length > 0 || line.path !== "";
  if (!question.ways.includes("fetch") || !inquiry.trustsPrebuilt || isEdited) return;
  const misses = new Set(
    evidence
      .all()
      .flatMap(({ build, snapshot }) =>
        build.status === "unavailable" ? inquiry.placeOf(snapshot, line, graph) : [],
      ),
  );
  if (inquiry.canEdit && position.candidates.filter((at) => misses.has(at)).length >= MOST_MISSES) return;
  const probes = chooseProbes({ ...situation, isAllowed: (at) => isAllowed(at) && !misses.has(at) });
  const wanted = probes.flatMap((at) =>
    inquiry.want(plain(commitAt(graph, at)), false, situation.cached.includes(at) ? undefined : "fetch"),
  );
  if (wanted.length > 0) inquiry.ask(wanted, "searching prebuilt compilers", true, roundsLeft(situation));
}

function askForProbes(
  inquiry: Inquiry,
  line: Line,
  situation: Situation,
  choose: (situation: Situation) => number[],
): void {
  const { graph, position, capacity } = situation;
  const probes = inquiry.canEdit ? choose(situation) : [];
  if (probes.length === 0) return;
  const last =
    position.candidates.length <= capacity ? position.candidates.map((at) => commitAt(graph, at)) : [];
  const wanted = [
    ...probes.flatMap((at) => inquiry.want(line.snapshot(commitAt(graph, at)))),
    ...last.flatMap((commit) => (line.sequel ? inquiry.want(line.sequel(commit), true) : [])),
  ];
  inquiry.ask(wanted, line.phase, true, roundsLeft(situation));
}

/** Asks for a last few probes among commits that were only presumed untestable. */
export function sampleStretch(inquiry: Inquiry, { line, situation }: Stuck): void {
  inquiry.candidates = situation.position.candidates.map((at) => commitAt(situation.graph, at));
  askForProbes(inquiry, { ...line, phase: "sampling the untestable stretch" }, situation, chooseSamples);
}

function recordOf(line: Line, { graph, marks, position }: Situation, parents: string[] = []): SearchRecord {
  const above = descendantsOf(graph, [position.top]);
  const names = (indexes: number[]): string[] => indexes.map((at) => commitAt(graph, at));
  const news = marked(marks, "new")
    .filter((at) => above[at])
    .sort((a, b) => b - a);
  return {
    path: line.path,
    seeks: line.seeks,
    firstParent: line.firstParent,
    olds: [...new Set([...line.bases, ...names(position.olds.toSorted((a, b) => a - b)), ...parents])],
    news: [...new Set([line.tip, ...names([...news, position.top])])],
    candidates: names(position.candidates),
  };
}

/** A prebuilt compiler may be configured otherwise than ours, so both sides of a proof must come from one source. */
function askForLikeBuilds(inquiry: Inquiry, line: Line, commits: string[]): void {
  const snapshots = commits.map((commit) => line.snapshot(commit));
  const sources = new Set(snapshots.map((snapshot) => inquiry.seen(snapshot)?.build.source));
  const wanted =
    sources.size > 1 ? snapshots.flatMap((snapshot) => inquiry.want(snapshot, true, "build")) : [];
  if (wanted.length > 0 && inquiry.canEdit) inquiry.ask(wanted, "confirming with a build", true);
}

function noteEarlierCrash(inquiry: Inquiry, line: Line, graph: Graph, { earlier }: Position): void {
  if (earlier.length === 0 || line.seeks !== "crash") return;
  const commit = commitAt(graph, Math.min(...earlier)).slice(0, 12);
  inquiry.notes.push(
    `The crash also shows at the earlier commit ${commit}. It was cured after that, and came back.`,
  );
}

export async function narrow(inquiry: Inquiry, line: Line): Promise<Outcome> {
  const { history } = inquiry.world;
  const [graph, suspicion] = await Promise.all([
    history.graph(line),
    history.suspicion(line, inquiry.crash, line.path),
  ]);
  if (graph.commits.length === 0) return { type: "new-base", commit: line.tip };
  const reasons = (commit: string): string[] => suspicion.reasons(graph.index.get(commit) ?? -1);
  const marksOf = (commits: string[], asking: Parameters<Inquiry["verdicts"]>[1]): string[] =>
    inquiry
      .verdicts(
        commits.map((commit) => line.snapshot(commit)),
        asking,
      )
      .map((verdict) => markOf(verdict, line));
  const testBases = (): string[] =>
    marksOf(line.presumedOld, { phase: "testing the start of the range", isAside: true });

  // Each turn starts from an older tip, because an old commit turned out not to speak for its ancestors.
  for (let tip = graph.commits.length - 1; ;) {
    const situation = situationAt(inquiry, line, graph, suspicion, tip);
    const { position, weights } = situation;
    const top = commitAt(graph, position.top);
    inquiry.candidates = position.candidates.map((at) => commitAt(graph, at));
    const share =
      totalWeight(position.candidates, weights) / weights.reduce((sum, weight) => sum + weight, 0);
    const doubted = position.olds.length === 0 && share <= DOUBTFUL_SHARE ? testBases() : [];
    const newBase = (marks: string[]): string | undefined => line.presumedOld[marks.indexOf("new")];
    if (newBase(doubted) !== undefined) return { type: "new-base", commit: newBase(doubted) ?? "" };
    askForPrebuilt(inquiry, line, situation);
    askForProbes(inquiry, line, situation, chooseProbes);

    const parents = position.candidates.length === 1 ? parentsOf(graph, position.top) : [];
    if (parents.length > 0) {
      const spare = line.sequel ? [line.sequel(top)] : [];
      const [, ...marks] = marksOf([top, ...parents], { phase: "confirming", isProof: true, spare });
      const newParent = parents[marks.indexOf("new")];
      if (newParent !== undefined && !graph.index.has(newParent))
        return { type: "new-base", commit: newParent };
      if (marks.every((mark) => mark === "old")) {
        askForLikeBuilds(inquiry, line, [top, ...parents]);
        noteEarlierCrash(inquiry, line, graph, position);
        return {
          type: "found",
          line,
          commit: top,
          parents,
          borrowed: [],
          reasons,
          record: recordOf(line, situation, parents),
        };
      }
      const next = graph.index.get(newParent ?? top) ?? tip;
      if (next !== tip) {
        tip = next;
        continue;
      }
    }
    const bases = position.olds.length === 0 ? testBases() : [];
    if (newBase(bases) !== undefined) return { type: "new-base", commit: newBase(bases) ?? "" };
    const ranked = position.candidates
      .toSorted((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0))
      .map((at) => commitAt(graph, at));
    const sawOld = position.olds.length > 0 || bases.includes("old");
    return {
      type: "stuck",
      line,
      situation,
      ranked,
      sawOld,
      remarks: [],
      reasons,
      record: recordOf(line, situation),
    };
  }
}
