import type { Command } from "./command.js";
import type { Contrast, ProgramRun } from "./contrast.js";
import type { Diagnosis, Target } from "./diagnosis.js";

export interface Limits {
  timeoutMs: number;
  /** Cap on the summed resident memory of the process tree. */
  memoryBytes: number;
}

/** What is observed of a run, beyond the usual. It is part of the reproducer's key. */
export interface Reading {
  /** Source of a regular expression for the project's own internal errors. */
  internalError?: string;
  /** The command is a test, whose exit code decides. */
  isTest?: boolean;
  /** The user's files that a test finds in each commit's worktree: their hashes, by the path from its root. */
  carried?: Record<string, string>;
  /** The tracked files that the test names, and that only the user's `chmod +x` has made executable. */
  madeExecutable?: string[];
  /** Runs after a compile that passed, among its outputs. */
  shell?: string;
  measuresCpu?: boolean;
}

/** How a reproducer is run. */
export interface Conditions extends Limits {
  /** Words that go before the command, such as a chroot's or a container's launcher. */
  wrap?: string[];
  /** Source of a regular expression to look for in the output. */
  pattern?: string;
  /** `--input`: further variables, by name, and files or folders, by absolute path, that it reads. */
  inputs?: string[];
  /** Where its outputs go for the length of the run. Default: the system's temporary folder. */
  scratchDir?: string;
  reading?: Reading;
  /** If set, a run gets the kind `wrong-code` or `slowdown` at once. Such runs are never stored. */
  contrast?: Contrast;
}

/** How a command is kept from the user's checkout of a library: see reproducer/library-view.ts. */
export interface LibraryView {
  /** The folders through which the command's files reach each other, as absolute paths without links. */
  folders: string[];
  /** Files of the user's that include others by an absolute path. */
  rewritten: string[];
}

export interface Reproducer {
  /** Identifies the command, its input files and variables, and its conditions. */
  key: string;
  /** The key that the first release had for it, which covers less. The runs that it stored are used as guesses. */
  releasedKey?: string;
  /** The hashes of its input files, by path. They must not change during a search. */
  watched?: Record<string, string>;
  command: Command;
  conditions: Conditions;
  /** For a library: paths of the command that lie in the repository's folder but not in its history. */
  ownPaths: string[];
  /** For a library: set if its files lead into the repository by themselves. */
  libraryView?: LibraryView;
  /** For a compiler that runs from its tree: folders as the command names them, and their places in the worktree. */
  commitFolders?: Record<string, string>;
}

/** One run of the reproducer. */
export interface Run extends Diagnosis {
  exitCode: number | null;
  signal: string | null;
  durationMs: number;
  peakMemoryBytes: number;
  /** Whether the output matched `Conditions.pattern`, where there is one. */
  matched?: boolean;
  /** The places in the input, as `a.c:3`, of the errors that an ordinary failure printed, if there were several. */
  errorPlaces?: string[];
  /** The build left no program for the command, which therefore did not run. */
  missingCompiler?: boolean;
  /** The compiler refused its command line, and named these words. */
  unknownOptions?: string[];
  /** The crash that it printed, though it exited with 0. A driver may ignore how its compiler has ended. */
  printed?: Diagnosis;
  /** What `Reading.shell` did. */
  program?: ProgramRun;
  /** Of a compile that passed, with `Reading.measuresCpu`. */
  cpuMs?: number;
}

/** How often to run a reproducer on one build. */
export interface Repeats {
  runs: number;
  /** Slow runs stop early, once they have taken this long together. */
  patienceMs: number;
  /** Stop at the first run that shows this. */
  until?: Target;
}
