import type { BuildRecord, BuildSettings } from "../build/types.js";
import type { Command } from "../command/types.js";
import type { Target } from "../crash/types.js";
import type { Sources } from "../git/types.js";
import type { Conditions, Run } from "../oracle/types.js";

/** Runs of one reproducer on a job's toolchain. */
export interface Trial {
  /** Identifies the command, its input files and its conditions. */
  key: string;
  command: Command;
  conditions: Conditions;
  runs: number;
  /** Stop at the first run that shows this. */
  until?: Target;
}

/** One build and its observations, as plain JSON: it can run here or on another machine that shares the folders. */
export interface Job {
  /** Safe as a file name. A resumed run gives the same job the same id. */
  id: string;
  sources: Sources;
  settings: BuildSettings;
  /** The ways to get the toolchain, in the order to try them. Empty for a library. */
  ways: ("fetch" | "build")[];
  /** Build even if the cache remembers a failure. */
  retryFailed: boolean;
  trials: Trial[];
  buildLog: string;
  runLog: string;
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
  /** Rejects with the signal's reason, once the job has really ended, if the signal aborts. */
  run(job: Job, signal: AbortSignal): Promise<JobResult>;
  /** Jobs that an earlier coordinator started and never collected. `run` takes each of them over. */
  orphans(): Promise<Job[]>;
}
