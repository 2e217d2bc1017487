import type { Toolchain } from "../build/types.js";
import type { Kind } from "../crash/types.js";

/** Lends a compiler for the length of `use`. Undefined if it cannot be had. */
export type Lend = <T>(use: (toolchain: Toolchain) => Promise<T>) => Promise<T | undefined>;

/** One change to the original command that makes it compile. */
export interface Workaround {
  /** Such as "drop -fopenmp" or "use -O1 instead of -O3". */
  change: string;
  command: string[];
}

export interface ArchitectureResult {
  architecture: string;
  kind: Kind;
  peakMemoryBytes: number;
}

export interface ReducedSource {
  /** File name, as `command` spells it. */
  name: string;
  /** Absolute path of the file. */
  path: string;
  /** Crashes when run in the folder that holds the file, and needs no other file. */
  command: string[];
  linesBefore: number;
  lines: number;
  /** The file's text, if it is short enough to show in a report. */
  text?: string;
}

export interface Reduction {
  /** Crashes on the original source, from the original folder. The program is as the user typed it. */
  command: string[];
  compiles: number;
  workarounds: Workaround[];
  /** Each `--offload-arch` alone, where the command has several. */
  architectures: ArchitectureResult[];
  source: ReducedSource | null;
  notes: string[];
}
