import type { Diagnosis } from "../crash/types.js";
import type { History, Range } from "../investigation/types.js";
import type { Clues } from "../search/clues.js";
import { type Graph, graphFrom } from "../search/graph.js";
import { type Change, type Suspicion, weigh } from "../search/suspicion.js";
import { lines } from "./client.js";
import type { Clone } from "./clone.js";
import { pieces, rangeArguments, readChanges, readClues, withDiffs } from "./evidence.js";
import { merge } from "./snapshots.js";
import { submoduleMoves } from "./submodules.js";
import type { CommitInfo, SubmoduleMove } from "./types.js";

const INFO = "%H%n%an%n%aI%n%s%n%b";
const NO_CLUES: Clues = { files: [], functions: [], texts: [], words: [] };

function parseInfo(text: string): CommitInfo & { body: string } {
  const [commit = "", author = "", date = "", subject = "", ...body] = text.split("\n");
  return { commit, author, date, subject, body: body.join("\n") };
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
  ) {}

  private once<T>(question: unknown[], answer: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    if (!this.answers.has(key)) this.answers.set(key, answer());
    return this.answers.get(key) as Promise<T>;
  }

  graph(range: Range): Promise<Graph> {
    const args = ["rev-list", "--topo-order", "--reverse", "--parents", ...rangeArguments(range)];
    function* rows(output: string): Generator<string[]> {
      for (const line of pieces(output, "\n")) yield line.split(" ", range.firstParent ? 2 : undefined);
    }
    return this.once(["graph", rangeArguments(range)], async () =>
      graphFrom(rows(await this.clone.git(args))),
    );
  }

  private changes(range: Range): Promise<Change[]> {
    return this.once(["changes", rangeArguments(range)], () =>
      readChanges(this.clone.git, range, this.graph(range)),
    );
  }

  /** Starts reading a range, which takes a while in a large repository, so that it happens during the first build. */
  preload(range: Range): void {
    (this.clone.promisor === undefined ? this.changes(range) : this.graph(range)).catch(
      () => "is thrown when it is asked for",
    );
  }

  suspicion(range: Range, crash: Diagnosis | undefined, path: string): Promise<Suspicion> {
    const { git, promisor } = this.clone;
    return this.once(["suspicion", rangeArguments(range), crash?.message, crash?.frames], async () => {
      const graph = await this.graph(range);
      // In a partial clone, reading every commit's files would download them all.
      if (promisor !== undefined)
        return { weights: new Float64Array(graph.commits.length).fill(1), reasons: () => [] };
      const clues =
        crash === undefined ? NO_CLUES : await readClues(git, range.tip, crash, this.focus.targets);
      const paths = path === "" ? this.focus.paths : [];
      return weigh(await withDiffs(git, graph, await this.changes(range), clues), clues, paths);
    });
  }

  mergeBases(commit: string, others: string[]): Promise<string[]> {
    const args = ["merge-base", "--all", commit, ...others];
    return this.once(args, async () => {
      // One ref at the edge of a range that is read already is an ancestor, and git need not walk the range again.
      const known = this.answers.get(
        JSON.stringify(["graph", [commit, ...others.map((other) => `^${other}`)]]),
      );
      const edge =
        others.length === 1 && known ? [...((await known) as Graph).outerParents.values()].flat() : [];
      return edge.includes(others[0] ?? "") ? others : lines(await this.clone.git(args, { okExits: [1] }));
    });
  }

  describe(commit: string): Promise<CommitInfo> {
    return this.once(["describe", commit], async () => {
      const { author, date, subject } = parseInfo(
        await this.clone.git(["log", "-1", `--format=${INFO}`, commit]),
      );
      return { commit, author, date, subject };
    });
  }

  submoduleMoves(parent: string, commit: string): Promise<SubmoduleMove[]> {
    return this.once(["moves", parent, commit], () => submoduleMoves(this.clone.git, parent, commit));
  }

  rewriteOf(commit: string, tip: string): Promise<string | undefined> {
    return this.once(["rewrite", commit, tip], async () => {
      const later = lines(
        await this.clone.git(["rev-list", "--topo-order", "--reverse", "--ancestry-path", tip, `^${commit}`]),
      );
      let [applies, conflicts] = [-1, later.length - 1];
      while (conflicts - applies > 1) {
        const middle = (applies + conflicts) >> 1;
        if (await merge(this.clone, later[middle] ?? tip, { op: "revert", commit, path: "" }))
          applies = middle;
        else conflicts = middle;
      }
      return later[conflicts];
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
