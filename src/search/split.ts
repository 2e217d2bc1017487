import type { Graph } from "./graph.js";

/** How likely each commit is to be the one, by index. Only the ratios matter, and none is zero. */
export type Weights = Float64Array;

/** Steps that exact sums may take for each commit. Beyond that, merges get an estimate: it only costs balance. */
const STEPS_PER_COMMIT = 200;

export function totalWeight(members: number[], weights: Weights): number {
  return members.reduce((sum, at) => sum + (weights[at] ?? 0), 0);
}

/** For each member, the weight that an `old` verdict on it would clear: its own, and its ancestors' among them. */
export function reachWeights(graph: Graph, members: number[], weights: Weights): Float64Array {
  const reach = new Float64Array(graph.commits.length);
  const [FIRST, OTHER] = [1, 2];
  const sides = new Uint8Array(graph.commits.length);
  let steps = 1e6 + STEPS_PER_COMMIT * members.length;

  /** What the other parents reach and the first does not. The walk ends where their branches have joined. */
  function broughtIn(first: number, others: number[]): number {
    const touched = [first, ...others];
    for (const at of others) sides[at] = OTHER;
    sides[first] = FIRST;
    let sum = 0;
    for (let at = Math.max(...touched), open = others.length; open > 0; at--, steps--) {
      const side = sides[at] ?? 0;
      if (side === OTHER) [sum, open] = [sum + (weights[at] ?? 0), open - 1];
      for (const parent of side ? (graph.parents[at] ?? []) : []) {
        const before = sides[parent] ?? 0;
        if (!reach[parent] || before === FIRST || before === side) continue;
        open += side === OTHER ? 1 : -Number(before === OTHER);
        sides[parent] = side;
        touched.push(parent);
      }
    }
    for (const at of touched) sides[at] = 0;
    return sum;
  }

  for (const at of members) {
    const parents = graph.parents[at] ?? [];
    let inherited = reach[parents[0] ?? -1] ?? 0;
    if (parents.length > 1) {
      const [first = -1, ...others] = [...new Set(parents)].filter((parent) => reach[parent]);
      inherited = reach[first] ?? 0;
      if (others.length > 0 && steps > 0) inherited += broughtIn(first, others);
      else inherited = Math.max(inherited, ...others.map((parent) => reach[parent] ?? 0));
    }
    reach[at] = inherited + (weights[at] ?? 0);
  }
  return reach;
}

export interface Split {
  at: number;
  /** The part of the members' weight that it reaches. */
  share: number;
}

/** Up to `count` of `choices`, which cut the members into parts of about equal weight. */
export function splitEvenly(
  graph: Graph,
  members: number[],
  choices: number[],
  weights: Weights,
  count: number,
): Split[] {
  const reach = reachWeights(graph, members, weights);
  const total = totalWeight(members, weights);
  const splits: Split[] = [];
  const taken = new Set<number>();
  for (let part = 1; part <= Math.min(count, choices.length); part++) {
    let [best, least] = [-1, Infinity];
    for (const at of choices) {
      const miss = Math.abs((reach[at] ?? 0) / total - part / (count + 1));
      if (miss < least && !taken.has(at)) [best, least] = [at, miss];
    }
    taken.add(best);
    splits.push({ at: best, share: (reach[best] ?? 0) / total });
  }
  return splits;
}

/** The yes-or-no questions that it takes, on average, to pick one of several things with these chances. */
export function bitsOf(chances: number[]): number {
  return chances.reduce((sum, chance) => (chance > 0 ? sum - chance * Math.log2(chance) : sum), 0);
}
