// Which commits to test next.
import { ancestorsOf, descendantsOf, type Graph, type Mask } from "./graph.js";
import { marked, type Marks, type Position } from "./position.js";
import { bitsOf, splitEvenly, totalWeight, type Weights } from "./split.js";

export interface Situation {
  graph: Graph;
  marks: Marks;
  position: Position;
  weights: Weights;
  /** False for a commit that must not be tested. Unlike an untestable one, it says nothing about its neighbours. */
  isAllowed: (at: number) => boolean;
  /** How many commits can be under test at once, and which are. */
  capacity: number;
  running: number[];
  /** Commits that need no build, and what testing one costs beside testing another, from 0 to 1. */
  cached: number[];
  cachedCost: number;
}

/** An untested run inside a broken stretch is looked into while it is longer than this part of the candidates. */
const LONGEST_UNSEEN = 1 / 8;

/** Groups the commits that no mask tells apart. */
function partition(members: number[], masks: Mask[]): number[][] {
  return masks.reduce(
    (cells, mask) =>
      cells
        .flatMap((cell) => [cell.filter((at) => mask[at]), cell.filter((at) => !mask[at])])
        .filter((cell) => cell.length > 0),
    [members],
  );
}

function isOpen({ position, marks, running, isAllowed }: Situation, at: number): boolean {
  return at !== position.top && !marks.has(at) && !running.includes(at) && isAllowed(at);
}

/** Gives each free place to the cell whose parts are still the heaviest. Probes that run already stay. */
function spread(
  situation: Situation,
  members: number[],
  borders: Mask[],
  weights: Weights,
  leastSize = 0,
): number[] {
  const { graph, capacity } = situation;
  const running = situation.running.filter((at) => members.includes(at) && at !== situation.position.top);
  const cells = partition(members, [...borders, ...running.map((at) => ancestorsOf(graph, [at]))]).map(
    (cell) => ({
      members: cell,
      choices: cell.length > leastSize ? cell.filter((at) => isOpen(situation, at)) : [],
      weight: totalWeight(cell, weights),
      count: 0,
    }),
  );
  for (let free = capacity - running.length; free > 0; free--) {
    const [heaviest] = cells
      .filter(({ count, choices }) => count < choices.length)
      .sort((a, b) => b.weight / (b.count + 1) - a.weight / (a.count + 1));
    if (heaviest !== undefined) heaviest.count++;
  }
  const splits = cells
    .filter(({ count }) => count > 0)
    .flatMap((cell) => splitEvenly(graph, cell.members, cell.choices, weights, cell.count));
  return [...running, ...splits.map(({ at }) => at)];
}

function untestableCandidates({ marks, position }: Situation): number[] {
  return marked(marks, "untestable").filter((at) => position.candidates.includes(at));
}

/** A build tells one bit at best, so a cached commit wins if it tells more than its cost. */
function bestCached(situation: Situation): number | undefined {
  const { graph, position, weights, cached, cachedCost } = situation;
  const known = new Set(cached);
  const choices = position.candidates.filter((at) => known.has(at) && isOpen(situation, at));
  const [best] = choices.length > 0 ? splitEvenly(graph, position.candidates, choices, weights, 1) : [];
  return best && bitsOf([best.share, 1 - best.share]) >= cachedCost ? best.at : undefined;
}

/**
 * The commits that should be under test now; none once only untestable ones are left. Commits between two
 * untestable ones are presumed untestable, so the probes halve the gaps beside them.
 */
export function chooseProbes(situation: Situation): number[] {
  const { graph, position, running, cached } = situation;
  const useful = running.filter((at) => position.candidates.includes(at) && at !== position.top);
  // Its verdict comes soon, and may make any build useless that we start now.
  if (useful.some((at) => cached.includes(at))) return useful;
  const free = bestCached(situation);
  if (free !== undefined) return [...useful, free];
  const untestable = untestableCandidates(situation);
  if (untestable.length === 0) return spread(situation, position.candidates, [], situation.weights);
  const [below, above] = [ancestorsOf(graph, untestable), descendantsOf(graph, untestable)];
  const gaps = position.candidates.filter((at) => !(below[at] && above[at]));
  return spread(situation, gaps, [below, above], situation.weights);
}

/** A last few probes into what was presumed untestable: it may be two stretches, with sound commits between. */
export function chooseSamples(situation: Situation): number[] {
  const { graph, position, marks } = situation;
  const untestable = untestableCandidates(situation);
  const size = position.candidates.length;
  if (untestable.length > 4 * Math.log2(size)) return [];
  const unseen = position.candidates.filter((at) => !marks.has(at));
  const borders = untestable.map((at) => ancestorsOf(graph, [at]));
  return spread(
    situation,
    unseen,
    borders,
    new Float64Array(graph.commits.length).fill(1),
    size * LONGEST_UNSEEN,
  );
}

/** Rounds of `capacity` probes that the search is expected to take. */
export function roundsLeft({ position, weights, capacity }: Situation): number {
  const total = totalWeight(position.candidates, weights);
  const bits = bitsOf(position.candidates.map((at) => (weights[at] ?? 0) / total));
  return Math.max(1, Math.round(bits / Math.log2(capacity + 1)));
}
