/** Most specific first: where a run shows several causes, the earliest here wins. */
export const CRASH_KINDS = [
  "oom",
  "timeout",
  "unreachable",
  "assertion",
  "fatal-error",
  "stack-overflow",
  "segfault",
  "abort",
  "ice",
] as const;

const OTHER_KINDS = ["compile-error", "link-error", "infrastructure", "pass"] as const;

export type Kind = (typeof CRASH_KINDS)[number] | (typeof OTHER_KINDS)[number];

export const KINDS = [...CRASH_KINDS, ...OTHER_KINDS] as const;

export function isCrash(kind: Kind): boolean {
  return (CRASH_KINDS as readonly Kind[]).includes(kind);
}

export interface Frame {
  /** Qualified name without parameters. Missing where the binary has no symbol for the address. */
  function?: string;
  file?: string;
  line?: number;
  /** File name of the executable or shared library. */
  module?: string;
}

/** What one run of a compiler came to, whether or not it crashed. */
export interface Diagnosis {
  kind: Kind;
  /** One line; empty for a pass. */
  message: string;
  /** Innermost first, without the signal handler's frames and with recursion folded. */
  frames: Frame[];
  /** The source file of the compiler that the message names, as in an assertion or an internal error. */
  site?: { file: string; line?: number; function?: string };
  /** The optimisation or code generation pass that was running. */
  pass?: string;
}

/** What counts as "it happened again". Every field that is set must agree; with none set, any crash does. */
export interface Target {
  like?: Diagnosis;
  kind?: Kind;
  /** Source of a regular expression that the output must match. */
  pattern?: string;
}
