// A search that ends where a branch forked before the good ref is made again along first parents. That can end at a merge
// which only brings the change in, as after `git pull` on a feature branch:
//
//   good ── ── C ── P ──┐
//     └── f ── f ───────M ── bad       the first parent of M is f, and C brings the crash
//
// So M is named only if its other parents are old too. Otherwise the search goes on from P.
import { parentsOf } from "../search/graph.js";
import { shortId } from "../text/format.js";
import { type Bisection, type BisectOutcome, type Found, markOf, type Stuck } from "./bisection.js";
import { searchStateOf } from "./probing.js";
import { bisectFully } from "./untestable.js";
import type { Verdicts } from "./verdicts.js";

/** The merge, and the commits that it brings. None of those is known to be old. */
async function stuckAtMerge(verdicts: Verdicts, found: Found, branch: Bisection): Promise<Stuck> {
  const { history, criteria } = verdicts;
  const graph = await history.graph(branch);
  const suspicion = await history.suspicion(branch, criteria.judge.diagnosis, branch.path);
  return {
    type: "stuck",
    bisection: found.bisection,
    state: searchStateOf(verdicts, branch, graph, suspicion, graph.commits.length - 1),
    ranked: graph.commits.toReversed(),
    sawOld: true,
    reason: `The change comes with the merge ${shortId(found.commit)}. The branch that it merges cannot be searched: it cannot be tested, or behaves so from its fork on.\nTo name the merge itself, add \`--first-parent\`.`,
    remarks: [],
    reasons: found.reasons,
    record: found.record,
  };
}

export async function bisectFirstParents(verdicts: Verdicts, bisection: Bisection): Promise<BisectOutcome> {
  const { history } = verdicts;
  const outcome = await bisectFully(verdicts, { ...bisection, firstParent: true });
  if (outcome.type !== "found") return outcome;
  const branch = { ...bisection, tip: outcome.commit, bases: outcome.parents, firstParent: false };
  const graph = await history.graph(branch);
  const merged = parentsOf(graph, graph.commits.length - 1).filter((each) => !outcome.parents.includes(each));
  const snapshots = merged.map(outcome.bisection.snapshot);
  const marks = verdicts
    .narrowedTo(graph.commits)
    .ofAll(snapshots, { phase: "confirming", isProof: true })
    .map((verdict) => markOf(verdict, bisection));
  if (marks.every((mark) => mark === "old"))
    return { ...outcome, parents: [...outcome.parents, ...merged], proof: [...outcome.proof, ...snapshots] };

  const tip = merged[marks.indexOf("new")];
  // If this branch also forked before the good ref, its crash may be the one that was fixed long ago. It is not searched.
  const shared = tip === undefined ? [] : await history.mergeBases(tip, bisection.presumedOld);
  const isFresh = tip !== undefined && shared.some((base) => bisection.presumedOld.includes(base));
  const inner = isFresh ? await bisectFirstParents(verdicts, { ...bisection, tip }) : undefined;
  return inner === undefined || inner.type === "new-base" ? stuckAtMerge(verdicts, outcome, branch) : inner;
}
