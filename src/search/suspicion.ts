// Weighs commits by the crash. Each kind of evidence has a fixed share of the weight, divided among the commits
// that have it, and one share goes to all. So wrong evidence costs a bounded number of builds, and never the answer.
import { posix } from "node:path";
import type { Clues } from "./clues.js";
import type { Weights } from "./split.js";

export interface Change {
  subject: string;
  files: string[];
  /** For each file of the clues that it touches: the changed lines, and the functions that they are in. */
  diffs?: Map<string, string[]>;
}

export interface Suspicion {
  weights: Weights;
  reasons(at: number): string[];
}

interface Evidence {
  share: number;
  /** How strongly a commit has it, beside the others; 0 if not at all. */
  strength: (change: Change) => number;
  reason: (change: Change) => string;
}

const NOT_CODE =
  /(^|\/)(tests?\d?|unittests?|testsuite|docs?|www|examples?|benchmarks?|\.github)\/|\.(md|rst|texi|html|po)$|(^|\/)(ChangeLog|README|NEWS|TODO|DATESTAMP)[^/]*$/i;

/** Beside a commit that changes one file of code. */
const NO_CODE = 0.03;
const OUTSIDE_PATHS = 0.001;
const SHARE_OF_ALL = 0.17;

function codeFiles({ files }: Change): string[] {
  return files.filter((file) => !NOT_CODE.test(file));
}

/** Larger changes break more, but far less than in proportion. A merge lists no files, and counts as small. */
function sizeOf(change: Change): number {
  return change.files.length === 0 ? 0.3 : Math.min(codeFiles(change).length, 16) ** 0.7 || NO_CODE;
}

const squeeze = (text: string): string => text.toLowerCase().replace(/[-_]/g, "");

function evidenceFrom({ files: [top, ...deeper], functions, texts, words }: Clues): Evidence[] {
  const lines = (change: Change): string[] => [...(change.diffs?.values() ?? [])].flat();
  const named = (text: string[], names: string[]): string | undefined =>
    names.find((name) => text.some((line) => line.includes(name)));
  const inner = functions.slice(0, 3);
  const changedCode = (change: Change): string | undefined => named(lines(change), [...texts, ...inner]);
  const folder = top === undefined ? undefined : posix.dirname(top);
  const deeperFile = (change: Change): string | undefined =>
    deeper.find((file) => change.files.includes(file));
  const subjects = [...words, ...inner, ...(top === undefined ? [] : [posix.parse(top).name])].filter(
    (word) => word.length > 2,
  );
  const [squeezedSubjects, squeezedWords] = [subjects.map(squeeze), words.map(squeeze)];
  const topic = (change: Change): string | undefined => {
    const [subject, paths] = [
      squeeze(change.subject),
      words.length > 0 ? squeeze(codeFiles(change).join(" ")) : "",
    ];
    return (
      subjects[squeezedSubjects.findIndex((word) => subject.includes(word))] ??
      words[squeezedWords.findIndex((word) => paths.includes(word))]
    );
  };
  const when = (has: unknown, change: Change): number => (has ? sizeOf(change) : 0);
  return [
    {
      share: 0.55,
      strength: (change) =>
        top !== undefined && change.files.includes(top) ? Math.sqrt(change.diffs?.get(top)?.length || 1) : 0,
      reason: () => `it changes \`${top}\`, where the crash is`,
    },
    {
      share: 0.15,
      // The innermost function counts most.
      strength: (change) => {
        const name = changedCode(change);
        return name === undefined ? 0 : 0.2 ** [...texts, ...inner].indexOf(name);
      },
      reason: (change) => `its changes concern \`${changedCode(change)}\`, which the crash names`,
    },
    {
      share: 0.08,
      strength: (change) =>
        when(
          folder !== undefined && codeFiles(change).some((file) => posix.dirname(file) === folder),
          change,
        ),
      reason: (change) => (change.files.includes(top ?? "") ? "" : `it changes files beside \`${top}\``),
    },
    {
      share: 0.05,
      strength: (change) => when(deeperFile(change), change),
      reason: (change) => `it changes \`${deeperFile(change)}\`, which is on the stack`,
    },
    {
      share: 0.05,
      strength: (change) => when(subjects.length > 0 && topic(change), change),
      reason: (change) => `it is about \`${topic(change)}\``,
    },
  ];
}

/** `changes` are by index in the graph. With `paths`, commits that touch none of them weigh next to nothing. */
export function weigh(changes: Change[], clues: Clues, paths: string[]): Suspicion {
  const isInScope = ({ files }: Change): boolean =>
    paths.length === 0 || files.some((file) => paths.some((path) => `${file}/`.startsWith(`${path}/`)));
  const scope = Float64Array.from(changes, (change) => (isInScope(change) ? 1 : OUTSIDE_PATHS));
  const evidence = evidenceFrom(clues);
  const weights = new Float64Array(changes.length);
  for (const { share, strength } of [{ share: SHARE_OF_ALL, strength: sizeOf }, ...evidence]) {
    const strengths = Float64Array.from(changes, (change, at) => strength(change) * (scope[at] ?? 1));
    const total = strengths.reduce((sum, value) => sum + value, 0);
    if (total > 0)
      strengths.forEach(
        (value, at) => (weights[at] = (weights[at] ?? 0) + (share * value) / Math.max(total, 0.1)),
      );
  }
  return {
    weights,
    reasons(at) {
      const change = changes[at];
      return change
        ? evidence.flatMap((each) => (each.strength(change) > 0 && each.reason(change)) || [])
        : [];
    },
  };
}
