// How the policy asks for evidence.
import type { Repeats } from "../model/run.js";
import type { Snapshot } from "../model/snapshot.js";
import type { BuildMode, Way } from "../model/toolchain.js";

/** One build, and runs of the reproducer on it. */
export interface JobRequest {
  snapshot: Snapshot;
  /** The ways in which the job may get its toolchain, in the order to try them. */
  ways: Way[];
  mode: BuildMode;
  /** See `Job.notBefore`. It then holds for all later jobs too. */
  notBefore?: number;
  repeats: Repeats;
  /** See `Job.traceMs`. */
  traceMs?: number;
  /** What is known of the snapshot is an earlier run's failure, and what this job sees replaces it. */
  isRetry?: boolean;
  /** It repeats a stored run that the answer rests on: see recheck.ts. */
  isRecheck?: boolean;
}

/** A commit that was seen to crash while its parents were seen not to. */
export interface FirstBad {
  commit: string;
  /** False while that rests on a guess. */
  isTrusted: boolean;
}

export interface Request {
  /** The jobs that should be running, most important first. */
  jobs: JobRequest[];
  /** True if a running job that is not listed can no longer tell anything, and should be ended. */
  cancelsOthers: boolean;
  /** What the jobs are for, in words for the user, such as "searching". */
  phase: string;
  /** Where the culprit is, for all that is known. A run that is stopped now reports these. */
  candidates: string[];
  /** Null outside a search. */
  roundsLeft: number | null;
  /** What has been found so far. The jobs that remain may take hours, so the user is told of these at once. */
  found?: FirstBad[];
}

/** Thrown where a decision cannot go on without these jobs. See decide.ts. */
export class JobsNeeded extends Error {
  constructor(readonly request: Request) {
    super(request.phase);
  }
}

/** For the checks of an answer that is already found. Asks for the jobs, and returns only if there are none. */
export function requireJobs(
  jobs: JobRequest[],
  phase: string,
  { candidates, found }: Pick<Request, "candidates" | "found">,
): void {
  if (jobs.length > 0)
    throw new JobsNeeded({ jobs, phase, cancelsOthers: true, candidates, found, roundsLeft: null });
}
