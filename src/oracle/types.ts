import type { Command } from "../command/types.js";
import type { Diagnosis } from "../crash/types.js";

export interface Limits {
  timeoutMs: number;
  /** Cap on the summed resident memory of the process tree. */
  memoryBytes: number;
}

/** How a reproducer is run. */
export interface Conditions extends Limits {
  /** Words that go before the command, such as a chroot's or a container's launcher. */
  wrap?: string[];
  /** Source of a regular expression to look for in the output. */
  pattern?: string;
  /** Where its outputs go for the length of the run. Default: the system's temporary folder. */
  scratchDir?: string;
}

export interface Reproducer {
  /** Identifies the command, its input files and its conditions. */
  key: string;
  command: Command;
  conditions: Conditions;
  /** For a library: paths of the command that lie in the repository's folder but not in its history. */
  ownPaths: string[];
}

/** One run of the reproducer. */
export interface Run extends Diagnosis {
  exitCode: number | null;
  signal: string | null;
  durationMs: number;
  peakMemoryBytes: number;
  /** Whether the output matched `Conditions.pattern`, where there is one. */
  matched?: boolean;
  /** The build left no program for the command, which therefore did not run. */
  missingCompiler?: boolean;
}
