// A culprit that moves a submodule may bring hundreds of that submodule's commits at once:
//
//   top repository:  parent ────────────── culprit
//                      │ pins                 │ pins
//   submodule:        from ── a ── b ── c ── to
//
// So the search goes on inside: the culprit is built with the submodule pinned to a, b and c in turn.
import { posix } from "node:path";
import { itemAt } from "../model/invariant.js";
import { type Snapshot, type SubmoduleMove, withEdit } from "../model/snapshot.js";
import { count, shortId } from "../text/format.js";
import { type BisectRecord, type Found, markOf, type NewBase, type Stuck } from "./bisection.js";
import type { History } from "./facts.js";
import { bisectFully } from "./untestable.js";
import { Verdicts } from "./verdicts.js";

/** A culprit, followed into submodules as far as that goes. */
export interface Finding {
  /** In the top repository, and in the innermost submodule. They are the same unless a submodule was entered. */
  outer: Found;
  inner: Found;
  records: BisectRecord[];
  notes: string[];
}

async function pinAfter(
  history: History,
  from: string,
  to: string,
  path: string,
): Promise<string | undefined> {
  for (const move of await history.submoduleMoves(from, to)) {
    if (move.path === path) return move.to;
    if (path.startsWith(`${move.path}/`))
      return pinAfter(history, move.from, move.to, path.slice(move.path.length + 1));
  }
  return undefined;
}

/** What a later commit of the top repository has of the history that the culprit is in: its pin, or else itself. */
export async function laterPin(history: History, { outer, inner }: Finding, later: string): Promise<string> {
  if (inner === outer) return later;
  return (await pinAfter(history, outer.commit, later, inner.bisection.path)) ?? inner.bisection.tip;
}

function whyNotFound(outcome: Stuck | NewBase, { from, to }: SubmoduleMove): string {
  if (outcome.type === "stuck" && outcome.ranked.length > 1) {
    const likeliest = outcome.ranked.slice(0, 3).map(shortId).join(", ");
    return `${count(outcome.ranked.length, "commit")} cannot be told apart, likeliest ${likeliest}`;
  }
  return outcome.type === "new-base" && outcome.commit === to
    ? `it goes back to an older commit, and so loses those up to ${shortId(from)}`
    : "its history between the two pins is cut off, or does not hold the change";
}

export async function enterSubmodules(outer: Verdicts, found: Found): Promise<Finding> {
  const { bisection, commit, parents } = found;
  const verdicts = outer.narrowedTo([commit]);
  // A commit that has the crash in an earlier form does not show ours, whatever its submodules are pinned to.
  const canEnter = verdicts.evidence.canBuild && found.earlierForm === undefined;
  const moves = canEnter ? await verdicts.history.submoduleMoves(itemAt(parents, 0), commit) : [];
  const notes = [...found.notes];
  for (const move of moves) {
    const path = posix.join(bisection.path, move.path);
    const phase = `searching inside ${path}`;
    const bump = bisection.snapshot(commit);
    const snapshot = (pin: string): Snapshot =>
      pin === move.to ? bump : withEdit(bump, { op: "pin", commit: pin, path });
    // If the culprit is still new with the old pin, the cause is among its other changes.
    if (markOf(verdicts.of(snapshot(move.from), { phase }), bisection) === "new") continue;
    const { firstParent, seeks } = bisection;
    const range = { tip: move.to, bases: [move.from], firstParent, presumedOld: [] };
    const outcome = await bisectFully(verdicts, { ...range, path, phase, snapshot, seeks });
    if (outcome.type === "found") {
      const deeper = await enterSubmodules(verdicts, {
        ...outcome,
        borrowed: [...outcome.borrowed, ...found.borrowed],
      });
      const records = [found.record, ...deeper.records];
      return { outer: found, inner: deeper.inner, records, notes: [...notes, ...deeper.notes] };
    }
    notes.push(
      `${shortId(commit)} moves the submodule \`${path}\`. Inside it, ${whyNotFound(outcome, move)}.`,
    );
  }
  return { outer: found, inner: found, records: [found.record], notes };
}
