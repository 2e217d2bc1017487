// Reads from the history what the weighing of commits needs.
import { isSourceFile } from "../compilers/file-types.js";
import type { Diagnosis } from "../model/diagnosis.js";
import { itemAt, required } from "../model/invariant.js";
import type { Range } from "../model/snapshot.js";
import { type Clues, cluesFrom, definesFunction, stackFunctions } from "../search/clues.js";
import { type Graph, graphFrom } from "../search/graph.js";
import type { Change } from "../search/priors.js";
import { type Git, lines } from "./client.js";

const NO_TESTS = ["test", "tests", "testsuite", "unittests"].map((name) => `:(exclude,glob)**/${name}/**`);
/** Diffs are read for this many files from the top of the stack. */
const FILES_DIFFED = 3;

export function rangeArguments({ tip, bases, firstParent }: Range): string[] {
  return [...(firstParent ? ["--first-parent"] : []), tip, ...bases.map((base) => `^${base}`)];
}

/** The pieces of a long text, one at a time, so that they are not all in memory at once. */
export function* pieces(text: string, separator: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    const end = text.indexOf(separator, start);
    if (end !== start) yield text.slice(start, end < 0 ? undefined : end);
    start = end < 0 ? text.length : end + separator.length;
  }
}

async function definitions(git: Git, tip: string, names: string[]): Promise<Map<string, string>> {
  const patterns = names.flatMap((name) => ["-e", `${name}(`, "-e", `${name} (`]);
  const found =
    names.length === 0
      ? ""
      : await git(["grep", "-I", "-F", "-z", ...patterns, tip, "--", ...NO_TESTS], { okExits: [1] });
  const definedIn = new Map<string, string>();
  for (const match of lines(found)) {
    const fields = match.slice(tip.length + 1).split("\0");
    // A line break in a file's name cuts its match in two.
    if (fields.length < 2) continue;
    const [file, line] = [itemAt(fields, 0), itemAt(fields, 1)];
    const name = names.find((each) => definesFunction(line, each));
    // Documents and scripts may quote a definition.
    if (name !== undefined && isSourceFile(file) && !definedIn.has(name)) definedIn.set(name, file);
  }
  return definedIn;
}

export async function readClues(git: Git, tip: string, crash: Diagnosis, targets: string[]): Promise<Clues> {
  const frames = [crash.site ?? [], crash.frames].flat();
  const files = frames.some(({ file }) => file)
    ? (await git(["ls-tree", "-r", "-z", "--name-only", tip])).split("\0")
    : [];
  const unplaced = stackFunctions({ ...crash, site: undefined, frames: frames.filter(({ file }) => !file) });
  return cluesFrom(crash, files, await definitions(git, tip, unplaced), targets);
}

/** The changes, with their diffs in the files at the top of the stack. */
export async function withDiffs(git: Git, graph: Graph, changes: Change[], clues: Clues): Promise<Change[]> {
  const files = clues.files.slice(0, FILES_DIFFED);
  if (files.length === 0) return changes;
  const detailed = [...changes];
  // Naming the commits saves git another walk over the whole range.
  const touching = graph.commits.filter((_, at) => changes[at]?.files.some((file) => files.includes(file)));
  const options = ["--stdin", "--format=%x00%H", "--patch", "--unified=0", "--no-renames", "--no-prefix"];
  const call = {
    input: touching.map((commit) => `${commit}\n`).join(""),
    env: { GIT_LITERAL_PATHSPECS: "1" },
  };
  for (const piece of pieces(
    touching.length > 0 ? await git(["diff-tree", ...options, "--", ...files], call) : "",
    "\0",
  )) {
    const parts = piece.split("\ndiff --git ");
    const at = required(graph.index.get(itemAt(parts, 0).trim()), "a commit of the range");
    // git quotes an unusual name. Such a diff matches no file, but its lines still count.
    const entries = parts
      .slice(1)
      .map((diff): [string, string[]] => [
        files.find((file) => diff.startsWith(`${file} `)) ?? "",
        diff.split("\n").filter((line) => /^(@@|[-+](?![-+]{2} ))/.test(line)),
      ]);
    detailed[at] = { ...itemAt(changes, at), diffs: new Map(entries) };
  }
  return detailed;
}

/** A line for each commit, with its parents. It is plumbing, so the user's repository gives the same as our clone. */
export function listCommits(git: Git, range: Range): Promise<string> {
  return git(["rev-list", "--topo-order", "--reverse", "--parents", ...rangeArguments(range)]);
}

export function parseGraph(listed: string, { firstParent }: Range): Graph {
  function* rows(): Generator<string[]> {
    for (const line of pieces(listed, "\n")) yield line.split(" ", firstParent ? 2 : undefined);
  }
  return graphFrom(rows());
}

/** Listing the files takes far longer than listing the parents, so it is a walk of its own, for ranges that are weighed. */
export function listChanges(git: Git, range: Range, withFiles: boolean): Promise<string> {
  const options = ["--format=%x00%H%n>%s", ...(withFiles ? ["--name-only", "--no-renames"] : [])];
  return git(["-c", "core.quotePath=false", "log", ...options, ...rangeArguments(range)]);
}

/** Each commit's change, by its index in the graph. */
export function parseChanges(log: string, { index }: Graph): Change[] {
  const changes = new Array<Change>(index.size);
  for (const piece of pieces(log, "\0")) {
    const fields = lines(piece);
    const at = required(index.get(itemAt(fields, 0)), "a commit of the range");
    changes[at] = { subject: itemAt(fields, 1).slice(1), files: fields.slice(2) };
  }
  return changes;
}
