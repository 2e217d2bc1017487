// One search along one line, as far as plain verdicts take it.
import { commitAt, descendantsOf, type Graph, parentsOf } from "../search/graph.js";
import { marked, type Position } from "../search/position.js";
import { chooseProbes, type Situation } from "../search/probes.js";
import { totalWeight } from "../search/split.js";
import { type Inquiry, markOf } from "./inquiry.js";
import type { Outcome } from "./outcome.js";
import { askForPrebuilt, askForProbes, situationAt } from "./probing.js";
import type { Line, SearchRecord } from "./types.js";

/** When all probes were new and only this part of the weight is left, the base may well be new too. */
const DOUBTFUL_SHARE = 1 / 16;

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
