// `--test`: a script's exit code decides, as under `git bisect run`.
import { SILENT_FAILURE } from "../diagnosis/diagnose.js";
import { diagnosisOf, essence } from "../diagnosis/same-crash.js";
import { endedAtLimit } from "../model/diagnosis.js";
import type { Run } from "../model/run.js";
import type { Symptom } from "./symptom.js";

/** A shell's codes for a program that is missing or not executable. */
const cannotStart = ({ exitCode }: Run): boolean => exitCode === 126 || exitCode === 127;

/** A last line of so few words, such as "test failed", does not say what failed. */
const VAGUE_WORDS = 2;

export const testScript: Symptom = {
  isAskedFor: ({ kind }) => kind === "test-failure",
  shows: (run, { like }) => run.kind === "test-failure" || (endedAtLimit(run) && run.kind === like?.kind),
  calibrate({ atBadRef, atGoodRef }) {
    const failures = atBadRef.filter(({ kind }) => kind === "test-failure");
    const failing =
      failures.find(({ frames }) => frames.length > 0) ?? failures[0] ?? atBadRef.find(endedAtLimit);
    // A typing mistake in the script would fail at every commit, and it takes only one more build to see that.
    if (failing === undefined || (cannotStart(failing) && atGoodRef().some(cannotStart))) return undefined;
    const diagnosis = diagnosisOf(failing);
    // A script that we stopped gave no exit code. That is bad only if it is what the bad ref does.
    const target = { kind: "test-failure" as const, ...(endedAtLimit(failing) && { like: diagnosis }) };
    return {
      target,
      diagnosis,
      notes: [],
      verdictOf(run) {
        if (testScript.shows(run, target)) return "bad";
        if (run.kind === "pass") return "good";
        return endedAtLimit(run) ? "other-crash" : "untestable";
      },
      failsAsBadRef(run, isBuiltByTest) {
        // Many scripts exit 1 whatever goes wrong, in silence or with a word such as FAIL. Unless a compiler crashed
        // inside them, a commit that does not build or start then looks like the failure sought.
        const isVague =
          run.message.startsWith(SILENT_FAILURE) || run.message.split(" ").length <= VAGUE_WORDS;
        if ((isBuiltByTest || isVague) && run.frames.length === 0) return false;
        return run.exitCode === failing.exitCode && essence(run.message) === essence(failing.message);
      },
    };
  },
  explainAbsence: (_asked, atBadRef, instead) =>
    instead === undefined
      ? `The script exits 0 at the bad ref, in ${atBadRef.length} runs.\nCheck the ref, and that the script exits with another code where the commit is bad.`
      : `The script cannot start a program, at the good ref as at the bad one: ${instead.message}\nMend the script, or install what it lacks.`,
};
