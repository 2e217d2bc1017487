import type { Trace } from "./coverage.js";
import type { Download } from "./prebuilt.js";
import type { Repeats, Reproducer, Run } from "./run.js";
import type { Snapshot, Sources } from "./snapshot.js";
import type { BuildMode, BuildRecord, BuildSettings, Way } from "./toolchain.js";

/** Runs of one reproducer on a job's toolchain. */
export interface Trial extends Reproducer, Repeats {
  /** What an earlier job saw it take from its toolchain. This job checks that it still does. */
  uses?: string[];
}

/** One build and its observations, as plain JSON: it can run here or on another machine that shares the folders. */
export interface Job {
  /** Safe as a file name. A resumed run gives the same job the same id. */
  id: string;
  snapshot: Snapshot;
  sources: Sources;
  settings: BuildSettings;
  /** The ways to get the toolchain, in the order to try them. Empty for a library. */
  ways: Way[];
  /** The commit's prebuilt compiler, if a provider lists one. */
  download?: Download;
  mode: BuildMode;
  /** A build that was begun before this time is a guess: see `requireBuiltSinceCrash`. */
  notBefore?: number;
  /** Build even if the cache remembers a failure. */
  retryFailed: boolean;
  /** What it sees replaces an earlier run's failure. */
  isRetry?: boolean;
  /** It repeats a stored run that the answer rests on. */
  isRecheck?: boolean;
  trials: Trial[];
  /** Ask the first trial's compiler for its version. */
  asksVersion: boolean;
  /** If set, the job records which lines of the compiler run for the first trial, within this time. */
  traceMs?: number;
  /** Takes `build.log`, and `KEY.log` for each trial. */
  logDir: string;
}

export interface JobResult {
  build: BuildRecord;
  /** By `Trial.key`. Empty unless the build is ready. */
  runs: Record<string, Run[]>;
  /** By `Trial.key`, for the trials whose `uses` were not known. */
  uses?: Record<string, string[] | undefined>;
  /** First line of the compiler's `--version`. */
  version?: string;
  /** Whether the toolchain has machine code, which can be traced. */
  isNative?: boolean;
  /** Missing unless it was asked for and valgrind is installed. */
  trace?: Trace;
}

/** What we read of a job that release 0.1 left on a cluster. */
export interface ReleasedJob extends Pick<Job, "snapshot" | "ways" | "trials" | "logDir"> {
  sources: Pick<Sources, "variant">;
  settings: { keys: Record<Way, string> };
}

/** A job that an earlier run started and never collected. */
export interface Orphan {
  job: Job | ReleasedJob;
  /** Waits for it, as `Runner.run` does. Undefined if it ended without a result. */
  collect(signal: AbortSignal): Promise<JobResult | undefined>;
  cancel(): Promise<void>;
}

/** Where jobs run. */
export interface Runner {
  /** If the signal aborts, this ends the job and rejects with the signal's reason. */
  run(job: Job, signal: AbortSignal): Promise<JobResult>;
  orphans(): Promise<Orphan[]>;
}
