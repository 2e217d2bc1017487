import type { BuildRecord, BuildSettings, Way } from "../build/types.js";
import type { Snapshot, Sources } from "../git/types.js";
import type { Repeats } from "../investigation/repeats.js";
import type { Reproducer, Run } from "../oracle/types.js";

/** Runs of one reproducer on a job's toolchain. */
export type Trial = Reproducer & Repeats;

/** One build and its observations, as plain JSON: it can run here or on another machine that shares the folders. */
export interface Job {
  /** Safe as a file name. A resumed run gives the same job the same id. */
  id: string;
  snapshot: Snapshot;
  sources: Sources;
  settings: BuildSettings;
  /** The ways to get the toolchain, in the order to try them. Empty for a library. */
  ways: Way[];
  /** Build even if the cache remembers a failure. */
  retryFailed: boolean;
  trials: Trial[];
  /** Ask the first trial's compiler for its version. */
  asksVersion: boolean;
  /** Takes `build.log`, and `KEY.log` for each trial. */
  logDir: string;
}

export interface JobResult {
  build: BuildRecord;
  /** By `Trial.key`. Empty unless the build is ready. */
  runs: Record<string, Run[]>;
  /** First line of the compiler's `--version`. */
  version?: string;
}

/** Where jobs run. */
export interface Runner {
  /** If the signal aborts, this ends the job and rejects with the signal's reason. */
  run(job: Job, signal: AbortSignal): Promise<JobResult>;
  /** Jobs that an earlier coordinator started and never collected. `run` takes each of them over. */
  orphans(): Promise<Job[]>;
}
