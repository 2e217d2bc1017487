import type { Result, Step } from "../investigation/result.js";
import { type Private, type Redactor, redactData, redactor } from "./redact.js";

/** A result as others may see it. Renderers take this, so none of them can leak what is private. */
export interface View {
  result: Result;
  /** Shell lines that work when pasted. `crashing` is the shortest one for the original source. */
  commands: { original: string; crashing: string; reducedSource: string | null; replay: string };
  workarounds: { change: string; command: string }[];
  hide: Redactor;
}

/** These hold our own words and ids, which no secret may alter. */
export const FIXED_KEYS = [
  "type",
  "commit",
  "status",
  "find",
  "kind",
  "revert",
  "relation",
  "op",
  "verdict",
  "build",
  "date",
];

function commitsOf({ range, culprits, candidates, steps }: Result): string[] {
  return [
    ...[range.bad, ...range.good, ...culprits, ...steps].map(({ commit }) => commit),
    ...culprits.flatMap(({ parents }) => parents),
    ...steps.map(testedCommit),
    ...candidates,
  ];
}

export function viewOf(result: Result, { homes, variables }: Private): View {
  const hide = redactor({
    homes,
    variables: [...variables, ...Object.entries(result.env)],
    commits: commitsOf(result),
  });
  const line = (words: string[]): string => words.map(hide.word).join(" ");
  const withEnv = (words: string[]): string => [...assignments(result.env, hide), line(words)].join(" ");
  const source = result.reduction?.source;
  return {
    result: redactData(result, hide, FIXED_KEYS),
    commands: {
      original: withEnv(result.command),
      crashing: withEnv(result.reducedCommand),
      reducedSource: source ? withEnv(source.command) : null,
      replay: line(result.replay[0] === "crashbisect" ? result.replay : ["crashbisect", ...result.replay]),
    },
    workarounds: (result.reduction?.workarounds ?? []).map(({ change, command }) => ({
      change: hide.text(change),
      command: withEnv(command),
    })),
    hide,
  };
}

/** `NAME=value` words for a shell. */
export function assignments(env: Record<string, string>, hide: Redactor): string[] {
  return Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `${name}=${hide.word(value)}`);
}

/** The commit that a step puts to the test: within a submodule, the one that it is pinned to. */
export function testedCommit(step: Pick<Step, "commit" | "edits">): string {
  return step.edits.findLast(({ op }) => op === "pin")?.commit ?? step.commit;
}

export function seeksFix({ find, status }: Result): boolean {
  return find === "fix" || status === "missing-fix";
}
