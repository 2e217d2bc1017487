// One run may bisect several times: for the culprit, past untestable commits, inside a submodule, for a second culprit,
// or for a fix. All of these are one kind of search, for the first "new" commit in a range, as `git bisect` calls it.
import type { Diagnosis } from "../model/diagnosis.js";
import type { Range, Snapshot } from "../model/snapshot.js";
import type { Mark } from "../search/position.js";
import type { SearchState } from "../search/probes.js";
import type { Verdict } from "./verdict.js";

export interface Bisection extends Range {
  /** The submodule that the range is in, or "" for the top repository. */
  path: string;
  /** A new commit is one that crashes or, in a search for a fix, one that does not. */
  seeks: "crash" | "fix";
  /** Its name in the progress display. */
  phase: string;
  /** What is built to test a commit: the commit itself, or that with reverts or cherry-picks on top. */
  snapshot: (commit: string) => Snapshot;
  /** The merge bases. They are taken to be old without a build, until the search gives reason to doubt that. */
  presumedOld: string[];
  /** The revert that will be built if this commit is the answer. Idle jobs can start on it early. */
  revertOf?: (commit: string) => Snapshot;
}

export function markOf(verdict: Verdict, { seeks }: Pick<Bisection, "seeks">): Mark {
  if (verdict === "untestable") return verdict;
  return (verdict === "bad") === (seeks === "crash") ? "new" : "old";
}

/** The verdicts of one bisection, for `git bisect replay` to check. */
export interface BisectRecord extends Pick<Bisection, "path" | "seeks" | "firstParent"> {
  olds: string[];
  /** The tip first, and the oldest last. */
  news: string[];
  /** What they leave, oldest first: the answer, or the untestable commits and then the oldest new one. */
  candidates: string[];
}

interface Searched {
  bisection: Bisection;
  record: BisectRecord;
  /** Why the crash made a commit look likely. */
  reasons: (commit: string) => string[];
}

/**
 * `commit` was seen to be new, and each of its parents to be old. With `earlierForm`, `commit` crashed in another way,
 * and a borrowed commit or its revert showed that this is our crash. Such a finding comes from untestable.ts, and does not
 * pass through the checks that narrow.ts makes of an ordinary one.
 */
export interface Found extends Searched {
  type: "found";
  commit: string;
  parents: string[];
  /** What was tested to show that. */
  proof: Snapshot[];
  /** Later commits that were cherry-picked to make it testable. */
  borrowed: string[];
  /** Set if it crashes in another way, which the commit `changedAt` turned into ours. */
  earlierForm?: { crash: Diagnosis; changedAt: string };
  notes: string[];
}

/** Nothing that can be tested tells the candidates apart. */
export interface Stuck extends Searched {
  type: "stuck";
  state: SearchState;
  /** The candidates, likeliest first. */
  ranked: string[];
  /** False if no commit was seen to be old, so that the change may lie before the range. */
  sawOld: boolean;
  /** Set if the cause is not that commits cannot be tested. */
  reason?: string;
  /** What else was tried, in sentences for the user. */
  remarks: string[];
}

/** A commit before the range is new already, so the range does not hold the change. */
export interface NewBase {
  type: "new-base";
  commit: string;
}

export type BisectOutcome = Found | Stuck | NewBase;
