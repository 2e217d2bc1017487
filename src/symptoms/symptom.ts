// A symptom is the kind of regression that is looked for, such as a crash. It says what one run means. The policy
// combines runs into a verdict on a commit, and never needs to know which symptom it serves.
import type { Diagnosis, Target } from "../model/diagnosis.js";
import type { Limits, Run } from "../model/run.js";

export type RunVerdict =
  | "bad"
  | "good"
  /** Good, but so near a limit that the next run could be bad. The policy repeats such a run. */
  | "borderline"
  /** A crash that is not ours. It may come and go, so the policy repeats the run before it gives the commit up. */
  | "other-crash"
  /** Any other failure. It would only happen again, so it is not repeated. */
  | "untestable";

/** For a symptom that is a number with noise in it, so that only several runs together say anything. */
export interface Measurement {
  /** How many runs a verdict takes, in view of those so far. */
  runsWanted(runs: Run[]): number;
  verdictOf(runs: Run[]): "good" | "bad" | "untestable";
  /** Whether the runs are as good as the good ref's or as bad as the bad ref's, and not in between. */
  isLikeAnEnd(runs: Run[]): boolean;
  /** Why the step between two neighbouring commits makes no culprit. Undefined if it does. */
  doubtStep(atGood: Run[], atBad: Run[]): string | undefined;
}

/** How the runs of one search are judged, now that the ends of the range have been seen. */
export interface RunJudge {
  /** What a bad run looks like, as plain data, so that a job can stop repeating at the first one. */
  target: Target;
  /** What the bad ref did. Commits are weighed by it, and the report shows it. */
  diagnosis: Diagnosis;
  verdictOf(run: Run): RunVerdict;
  /** If there is one, it gives the verdicts on commits. */
  measurement?: Measurement;
  /** What the report should say about this way of judging. */
  notes: string[];
  /**
   * Whether a bad run of the bad ref with a revert shows that the symptom is still there. It may show only that the
   * revert broke something else. The default is that it does.
   */
  failsAsBadRef?(run: Run, isBuiltByTest: boolean): boolean;
  /**
   * Looks at the runs of a culprit's parents, or of a fix, which were taken for good. If they could be hiding the symptom, it
   * gives a stricter judge. The policy then searches with that one too, and prefers any culprit that it finds.
   */
  doubtParents?(atParents: Run[], atGoodRefs: Run[]): { note: string; stricter: RunJudge } | undefined;
}

export interface Calibration {
  /** What the user asked for. */
  asked: Target;
  limits: Limits;
  atBadRef: Run[];
  /** The runs so far, of all commits. */
  allRuns: Run[];
  /** Calling this costs a build the first time. Empty if no good ref builds. `runs` is 1 by default. */
  atGoodRef: (runs?: number) => Run[];
}

export interface Symptom {
  /** Whether a target is one of this symptom. It must hold for the target of its `RunJudge` too. */
  isAskedFor(target: Target): boolean;
  /** Whether a run is bad, as far as the target alone can tell. */
  shows(run: Run, target: Target): boolean;
  /** The symptom is a difference between the two ends, so the good ref says what is right. */
  comparesEnds?: boolean;
  /** Undefined if the bad ref does not show the symptom. */
  calibrate(calibration: Calibration): RunJudge | undefined;
  /** Tells the user why the bad ref does not count, and what to try. `instead` is how it failed, if it did. */
  explainAbsence(asked: Target, atBadRef: Run[], instead: Run | undefined, atGoodRef: () => Run[]): string;
}
