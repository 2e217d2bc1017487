import type { Way } from "../build/types.js";
import type { Diagnosis, Target } from "../crash/types.js";
import type { CommitInfo, Edit, Snapshot, SubmoduleMove } from "../git/types.js";
import type { Limits } from "../oracle/types.js";
import type { Graph } from "../search/graph.js";
import type { Suspicion } from "../search/suspicion.js";
import type { Evidence } from "./evidence.js";
import type { Repeats } from "./repeats.js";
import type { Result } from "./result.js";

/** What the user asks. In a search for a fix too, `bad` crashes and `good` does not. */
export interface Question {
  bad: string;
  good: string[];
  find: "crash" | "fix";
  firstParent: boolean;
  skip: ReadonlySet<string>;
  /** What the bad ref must show. `like` is the crash of a log. */
  hunt: Target;
  limits: Limits;
  verify: boolean;
  /** How toolchains can be had. Empty for a library. */
  ways: Way[];
  jobs: number;
}

export interface Range {
  tip: string;
  /** Their ancestors are left out. */
  bases: string[];
  firstParent: boolean;
}

/** In a search for a fix, the good ref is the newer end. */
export function rangeOf({
  bad,
  good,
  find,
  firstParent,
}: Pick<Question, "bad" | "good" | "find" | "firstParent">): Range {
  return find === "fix"
    ? { tip: good[0] ?? bad, bases: [bad], firstParent }
    : { tip: bad, bases: good, firstParent };
}

/** The repository and its submodules, read-only. It gives the same answer every time, and remembers it. */
export interface History {
  graph(range: Range): Promise<Graph>;
  suspicion(range: Range, crash: Diagnosis | undefined, path: string): Promise<Suspicion>;
  mergeBases(commit: string, others: string[]): Promise<string[]>;
  describe(commit: string): Promise<CommitInfo>;
  submoduleMoves(parent: string, commit: string): Promise<SubmoduleMove[]>;
  /** The first commit, up to `tip`, at which reverting `commit` conflicts. */
  rewriteOf(commit: string, tip: string): Promise<string | undefined>;
  /** Commits after `commit`, up to `tip`, whose messages hold its id or its subject. Oldest first. */
  mentions(commit: string, tip: string): Promise<(CommitInfo & { body: string })[]>;
}

/** All that a decision depends on. */
export interface World {
  question: Question;
  history: History;
  evidence: Evidence;
  running: Snapshot[];
  /** The commits whose builds with these edits are in the cache. */
  cached(edits: Edit[]): string[];
}

export interface Want {
  snapshot: Snapshot;
  ways: Way[];
  repeats: Repeats;
}

/** The jobs that should be running, most important first. */
export interface Request {
  wanted: Want[];
  /** Whether jobs that are not wanted are useless, or just not needed for this step. */
  cancelsOthers: boolean;
  phase: string;
  /** Where the culprit is, for all that is known. */
  candidates: string[];
  roundsLeft: number | null;
}

/**
 * The policy is written as if all evidence were at hand. Where some is missing it throws this, and once a job has
 * ended it starts again from the top. So it has no state, and a resumed run is like any other.
 */
export class EvidenceNeeded extends Error {
  constructor(readonly request: Request) {
    super(request.phase);
  }
}

/** One search: for the first new commit in a range of the repository, or of the submodule at `path`. */
export interface Line extends Range {
  path: string;
  seeks: "crash" | "fix";
  phase: string;
  /** What is built to test a commit. */
  snapshot(commit: string): Snapshot;
  /** Taken to be old without a test, until the search casts doubt on that. */
  presumedOld: string[];
  /** What will be built if this commit is the answer. Idle jobs can start on it. */
  sequel?(commit: string): Snapshot;
}

/** The verdicts of one search, for `git bisect` to check. */
export interface SearchRecord extends Pick<Line, "path" | "seeks" | "firstParent"> {
  olds: string[];
  /** The oldest last. */
  news: string[];
  /** What they leave: the answer, or the oldest new commit and the untestable ones before it. */
  candidates: string[];
}

export interface Conclusion extends Pick<
  Result,
  "status" | "reason" | "crash" | "expectedCrash" | "culprits" | "candidates" | "suspects"
> {
  notes: string[];
  records: SearchRecord[];
  /** The bad ref with the edits that were seen to cure it. */
  cure?: Snapshot;
  /** Where to reduce: a snapshot that crashes and, if one is known, its nearest neighbour that does not. */
  sample?: { crashing: Snapshot; passing?: Snapshot };
}

export function conclusion(status: Result["status"], facts: Partial<Conclusion>): Conclusion {
  const nothing = {
    reason: null,
    crash: null,
    expectedCrash: null,
    culprits: [],
    candidates: [],
    suspects: [],
  };
  return { status, ...nothing, notes: [], records: [], ...facts };
}
