import type { Diagnosis } from "../crash/types.js";
import type { History, Range } from "../investigation/types.js";
import type { Clues } from "../search/clues.js";
import { type Graph } from "../search/graph.js";
import { type Suspicion, weigh } from "../search/suspicion.js";
import { lines } from "./client.js";
import type { Clone } from "./clone.js";
import { pieces, rangeArguments, readClues, readRange, withDiffs } from "./evidence.js";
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

  private read(range: Range): ReturnType<typeof readRange> {
    // In a partial clone, reading every commit's files would download them all. So there, all weigh the same.
    const withFiles = this.clone.promisor === undefined;
    return this.once(["range", rangeArguments(range)], () => readRange(this.clone.git, range, withFiles));
  }

  async graph(range: Range): Promise<Graph> {
    return (await this.read(range)).graph;
  }

  /** Starts reading a range, which takes a while in a large repository, so that it happens during the first build. */
  preload(range: Range): void {
    this.read(range).catch(() => "is thrown when it is asked for");
  }

  suspicion(range: Range, crash: Diagnosis | undefined, path: string): Promise<Suspicion> {
    const { git, promisor } = this.clone;
    return this.once(["suspicion", rangeArguments(range), crash?.message, crash?.frames], async () => {
      const hasClues = crash !== undefined && promisor === undefined;
      const [{ graph, changes }, clues] = await Promise.all([
        this.read(range),
        hasClues ? readClues(git, range.tip, crash, this.focus.targets) : NO_CLUES,
      ]);
      return weigh(await withDiffs(git, graph, changes, clues), clues, path === "" ? this.focus.paths : []);
    });
  }

  mergeBases(commit: string, others: string[]): Promise<string[]> {
    const args = ["merge-base", "--all", commit, ...others];
    return this.once(args, async () => {
      // One ref at the edge of a range that is being read anyway is an ancestor, and git need not walk it again.
      const range = { tip: commit, bases: others, firstParent: false };
      const isRead =
        others.length === 1 && this.answers.has(JSON.stringify(["range", rangeArguments(range)]));
      const edge = isRead ? [...(await this.graph(range)).outerParents.values()].flat() : [];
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
