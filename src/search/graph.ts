/** The commits of a range. A commit is known by its index; parents come before children, so the tip is last. */
export interface Graph {
  commits: string[];
  index: Map<string, number>;
  /** Those inside the range. */
  parents: number[][];
  outerParents: Map<number, string[]>;
}

/** A set of commits: 1 at the index of each. */
export type Mask = Uint8Array;

/** Each row is a commit and its parents, in the graph's order. */
export function graphFrom(rows: Iterable<string[]>): Graph {
  const graph: Graph = { commits: [], index: new Map(), parents: [], outerParents: new Map() };
  for (const [commit = "", ...parents] of rows) {
    const at = graph.commits.push(commit) - 1;
    const outer = parents.filter((parent) => !graph.index.has(parent));
    if (outer.length > 0) graph.outerParents.set(at, outer);
    graph.parents.push(parents.flatMap((parent) => graph.index.get(parent) ?? []).slice());
    graph.index.set(commit, at);
  }
  return graph;
}

export function commitAt(graph: Graph, at: number): string {
  const commit = graph.commits[at];
  if (commit === undefined)
    throw new RangeError(`Expected an index below ${graph.commits.length}, got ${at}`);
  return commit;
}

export function parentsOf(graph: Graph, at: number): string[] {
  const inner = (graph.parents[at] ?? []).map((parent) => commitAt(graph, parent));
  return [...inner, ...(graph.outerParents.get(at) ?? [])];
}

function maskOf(graph: Graph, members: number[]): Mask {
  const mask = new Uint8Array(graph.commits.length);
  for (const at of members) mask[at] = 1;
  return mask;
}

/** A commit counts as its own ancestor. */
export function ancestorsOf(graph: Graph, starts: number[]): Mask {
  const mask = maskOf(graph, starts);
  for (let at = starts.reduce((a, b) => Math.max(a, b), -1); at >= 0; at--) {
    if (mask[at]) for (const parent of graph.parents[at] ?? []) mask[parent] = 1;
  }
  return mask;
}

/** A commit counts as its own descendant. */
export function descendantsOf(graph: Graph, starts: number[]): Mask {
  const mask = maskOf(graph, starts);
  for (let at = 0; at < mask.length; at++) {
    for (const parent of graph.parents[at] ?? []) mask[at] ||= mask[parent] ?? 0;
  }
  return mask;
}

/** The parents of `members` that are no members themselves. */
export function boundaryOf(graph: Graph, members: number[]): string[] {
  const inside = new Set(members.map((at) => commitAt(graph, at)));
  return [...new Set(members.flatMap((at) => parentsOf(graph, at)))].filter((commit) => !inside.has(commit));
}
