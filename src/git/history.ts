import type { Coverage, Trace } from "../model/coverage.js";
import type { Diagnosis } from "../model/diagnosis.js";
import { itemAt } from "../model/invariant.js";
import {
  type CommitInfo,
  commitInfoOf,
  type Lineage,
  type Patch,
  type Range,
  type Snapshot,
  type SubmoduleMove,
} from "../model/snapshot.js";
import type { History } from "../policy/facts.js";
import type { Clues } from "../search/clues.js";
import { withCoverage } from "../search/coverage.js";
import type { Graph } from "../search/graph.js";
import type { Change } from "../search/priors.js";
import { type Suspicion, weigh } from "../search/suspicion.js";
import { blameTrace } from "./blame.js";
import {
  pieces,
  rangeArguments,
  listChanges,
  listCommits,
  parseChanges,
  parseGraph,
  readClues,
  withDiffs,
} from "./changes.js";
import { lines } from "./client.js";
import type { Clone } from "./clone.js";
import { readLineage } from "./lineage.js";
import { applyAll, patchesThatFit } from "./snapshots.js";
import { submoduleMoves } from "./submodules.js";
import { findUndo } from "./undo.js";

const INFO = "%H%n%an%n%aI%n%s%n%b";
const NO_CLUES: Clues = { files: [], functions: [], texts: [], words: [] };

function parseInfo(text: string): CommitInfo & { body: string } {
  const fields = text.split("\n");
  const field = (at: number): string => itemAt(fields, at);
  return {
    commit: field(0),
    author: field(1),
    date: field(2),
    subject: field(3),
    body: fields.slice(4).join("\n"),
  };
}

export interface Focus {
  /** `--path` limits. */
  paths: string[];
  /** Names of the targets for which the command compiles. */
  targets: string[];
}

export class GitHistory implements History {
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(
    private readonly clone: Clone,
    private readonly focus: Focus,
    private readonly patches: Patch[] = [],
  ) {}

  private once<T>(question: unknown[], answer: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    if (!this.answers.has(key)) this.answers.set(key, answer());
    return this.answers.get(key) as Promise<T>;
  }

  private listing(range: Range, known?: string): Promise<string> {
    return this.once(
      ["listing", rangeArguments(range)],
      async () => known ?? listCommits(this.clone.git, range),
    );
  }

  graph(range: Range): Promise<Graph> {
    return this.once(["range", rangeArguments(range)], async () => {
      const graph = parseGraph(await this.listing(range), range);
      this.clone.knownAncestors.set(range.tip, graph.index);
      return graph;
    });
  }

  private read(range: Range): Promise<{ graph: Graph; changes: Change[] }> {
    // In a partial clone, reading every commit's files would download them all. So there, all weigh the same.
    const withFiles = !this.clone.isPartial;
    return this.once(["changes", rangeArguments(range)], async () => {
      const log = await listChanges(this.clone.git, range, withFiles);
      const graph = await this.graph(range);
      return { graph, changes: parseChanges(log, graph) };
    });
  }

  /**
   * Starts reading a range, which takes a while in a large repository, so that it happens during the first build.
   * `listed` is what `listCommits` has given for it, if that was asked already.
   */
  preload(range: Range, listed?: string): void {
    if (listed !== undefined) void this.listing(range, listed);
    this.read(range).catch(() => "is thrown when it is asked for");
  }

  suspicion(range: Range, crash: Diagnosis | undefined, path: string, ran?: Coverage): Promise<Suspicion> {
    const { git, isPartial } = this.clone;
    return this.once(
      ["suspicion", rangeArguments(range), crash?.message, crash?.frames, ran?.key],
      async () => {
        const hasClues = crash !== undefined && !isPartial;
        const [{ graph, changes }, clues] = await Promise.all([
          this.read(range),
          hasClues ? readClues(git, range.tip, crash, this.focus.targets) : NO_CLUES,
        ]);
        const detailed = withCoverage(await withDiffs(git, graph, changes, clues), graph, ran);
        return weigh(detailed, clues, path === "" ? this.focus.paths : []);
      },
    );
  }

  /** Which commits of the range wrote the code that ran at its tip. */
  async blame(
    range: Range,
    trace: Trace,
    timeMs: number,
    signal: AbortSignal,
  ): ReturnType<typeof blameTrace> {
    return blameTrace(this.clone, { range, ...(await this.read(range)) }, trace, timeMs, signal);
  }

  lineage(tip: string): Promise<Lineage> {
    return this.once(["lineage", tip], () => readLineage(this.clone.user, tip));
  }

  mergeBases(commit: string, others: string[]): Promise<string[]> {
    const args = ["merge-base", "--all", commit, ...others];
    return this.once(args, async () => {
      // One ref at the edge of a range that is being read anyway is an ancestor, and git need not walk it again.
      const range = { tip: commit, bases: others, firstParent: false };
      const isRead =
        others.length === 1 && this.answers.has(JSON.stringify(["listing", rangeArguments(range)]));
      const edge = isRead ? [...(await this.graph(range)).outerParents.values()].flat() : [];
      return others.some((other) => edge.includes(other))
        ? others
        : lines(await this.clone.git(args, { okExits: [1] }));
    });
  }

  describe(commit: string): Promise<CommitInfo> {
    return this.once(["describe", commit], async () =>
      commitInfoOf(parseInfo(await this.clone.git(["log", "-1", `--format=${INFO}`, commit]))),
    );
  }

  submoduleMoves(parent: string, commit: string): Promise<SubmoduleMove[]> {
    return this.once(["moves", parent, commit], () => submoduleMoves(this.clone.git, parent, commit));
  }

  undoOf(commit: string, tip: string): Promise<string | undefined> {
    return this.once(["undo", commit, tip], () => findUndo(this.clone.git, commit, tip));
  }

  hasFurtherPatch(snapshot: Snapshot, other: string): Promise<boolean> {
    return this.once(["patches", snapshot, other], async () => {
      if (this.patches.length === 0) return false;
      const [made, fitting] = await Promise.all([
        applyAll(this.clone, snapshot, this.patches),
        patchesThatFit(this.clone, other, this.patches),
      ]);
      return made !== null && made.applied.some((patch) => !fitting.includes(patch));
    });
  }

  mentions(commit: string, tip: string): Promise<(CommitInfo & { body: string })[]> {
    return this.once(["mentions", commit, tip], async () => {
      const { subject } = await this.describe(commit);
      const patterns = [commit.slice(0, 7), subject].filter(Boolean).map((text) => `--grep=${text}`);
      const log = await this.clone.git([
        "log",
        "--reverse",
        `--format=%x00${INFO}`,
        "-F",
        ...patterns,
        tip,
        `^${commit}`,
      ]);
      return [...pieces(log, "\0")].map(parseInfo);
    });
  }
}
