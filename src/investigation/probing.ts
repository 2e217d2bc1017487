// Puts the evidence to the planner, and asks for the jobs that it chooses.
import { commitAt, type Graph } from "../search/graph.js";
import { locate } from "../search/position.js";
import { chooseProbes, chooseSamples, roundsLeft, type Situation } from "../search/probes.js";
import type { Suspicion } from "../search/suspicion.js";
import { plain } from "./evidence.js";
import { type Inquiry } from "./inquiry.js";
import type { Stuck } from "./outcome.js";
import type { Line } from "./types.js";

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

export function situationAt(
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
export function askForPrebuilt(inquiry: Inquiry, line: Line, situation: Situation): void {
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

export function askForProbes(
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
