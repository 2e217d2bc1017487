// What the symptoms have in common that show in the compiler's own output and exit status.
import { diagnosisOf, narrowTarget, sameCrash, shows } from "../diagnosis/same-crash.js";
import { atSamePlace, givesError } from "../diagnosis/same-error.js";
import { rejectsInput } from "../diagnosis/unknown-options.js";
import { isCrash, isError, type Target } from "../model/diagnosis.js";
import type { Limits, Run } from "../model/run.js";
import type { Calibration, RunJudge } from "./symptom.js";

/** A pass that used this part of the memory or the time could have gone past the limit on another run. */
const NEAR_LIMIT = 0.8;

export const FAILS_OTHERWISE = "The bad ref fails, but not as `--expect` or `--match` says.";

export const SKIPS_BAD_REF =
  "The script exits 125 at the bad ref, which says that this commit cannot be tested.\n" +
  "Its output is under logs/, in the output folder. Mend what it lacks, or name another `--bad`.";

/** Wrong code and a slowdown need a compile that passes at both ends. */
export function cannotCompare(end: "good" | "bad", [run]: Run[]): string {
  if (run === undefined)
    return `The ${end} ref does not build, so there is nothing to compare with.\nName another with \`--${end}\`, or add a fix with \`--patch\`.`;
  const advice =
    end === "good"
      ? "Name a commit that compiles it with `--good`."
      : `To bisect that, give \`--expect ${run.kind}\` and no \`--run\`.`;
  return `The compile fails at the ${end} ref, so there is nothing to compare: ${run.message}\n${advice}`;
}

export function passedEveryRun(what: string, runs: Run[]): string {
  return (
    `The command ${what} at the bad ref, in ${runs.length} runs.\n` +
    "Check the ref, and that the build is configured like the failing compiler (assertions, targets)."
  );
}

/** A bad ref may crash in several ways. The commonest becomes the target, in the run that has the longest stack. */
function commonest(runs: Run[]): Run | undefined {
  const counted = runs.map((run) => ({ run, alike: runs.filter((other) => sameCrash(run, other)).length }));
  return counted.sort((a, b) => b.alike - a.alike || b.run.frames.length - a.run.frames.length)[0]?.run;
}

function isNearLimit(run: Run, target: Target, limits: Limits): boolean {
  const kind = target.like?.kind ?? target.kind;
  if (kind === "oom") return run.peakMemoryBytes >= NEAR_LIMIT * limits.memoryBytes;
  return kind === "timeout" && run.durationMs >= NEAR_LIMIT * limits.timeoutMs;
}

export function calibrateOnFailure({
  asked,
  limits,
  atBadRef,
  allRuns,
  atGoodRef,
}: Calibration): RunJudge | undefined {
  const typical = commonest(atBadRef.filter((run) => shows(run, asked)));
  if (typical === undefined) return undefined;
  const diagnosis = diagnosisOf(typical);
  const target = narrowTarget(asked, diagnosis);

  // The error that is sought may have been reworded since it came. But if the good ref gives an error at that place
  // too, the new words are the regression. A commit that accepts the input rules that out, and saves the build.
  const isReworded = (run: Run): boolean =>
    target.like !== undefined && !shows(run, target) && atSamePlace(run, target.like);
  const rewordedIsBad =
    allRuns.some(isReworded) &&
    (allRuns.some(({ kind }) => kind === "pass") || !atGoodRef().some(isReworded));
  // Otherwise the commit that makes the driver heed its compiler's crash would be blamed for that crash.
  const isHidden = ({ printed }: Run): boolean =>
    printed !== undefined && printed.kind === diagnosis.kind && sameCrash(printed, diagnosis);
  const isBad = (run: Run): boolean =>
    shows(run, target) || isHidden(run) || (rewordedIsBad && isReworded(run));

  // Where the command exits with 0 though it fails, that status does not show that the compiler got past another crash.
  // A crash that is printed beside the failure too has not hidden it.
  const silent = allRuns.filter((run) => run.exitCode === 0 && isBad(run));
  const hidesOtherCrash = ({ printed }: Run): boolean =>
    printed !== undefined &&
    silent.length > 0 &&
    !silent.some((run) => run.printed !== undefined && sameCrash(run.printed, printed));

  // An ordinary error usually stops the compiler before it gets to the crash, so it proves nothing. But where the
  // input is invalid, an error is just what a sound compiler gives. Only the good ref can tell the two apart, and
  // it is not built for that until some commit has given an error.
  const isOtherError = (run: Run): boolean => rejectsInput(run) && !isBad(run);
  const inputIsInvalid = allRuns.some(isOtherError) && atGoodRef().some(isOtherError);

  // A compiler that gets to its end has not crashed, whatever a sanitizer says on the way. But only the first report
  // is read, so where a report is sought, another one may stand before it.
  const hasFinished = ({ kind, exitCode }: Run): boolean =>
    kind === "pass" || (kind === "sanitizer" && exitCode === 0 && target.like?.kind !== "sanitizer");

  const judgeThatAccepts = (isGoodError: (run: Run) => boolean): RunJudge => ({
    target,
    diagnosis,
    notes: [
      ...(inputIsInvalid
        ? ["The good ref rejects the input with an ordinary error, so such errors counted as good."]
        : []),
      ...(allRuns.some(isHidden)
        ? ["Some commits print the crash, but exit with 0. They counted as bad."]
        : []),
      ...(target.anyCrash && allRuns.some((run) => isBad(run) && !sameCrash(run, diagnosis))
        ? ["Some commits crash otherwise than the bad ref. They counted as bad, because of `--any-crash`."]
        : []),
    ],
    verdictOf(run) {
      if (isBad(run)) return "bad";
      if (hidesOtherCrash(run)) return "other-crash";
      if (hasFinished(run) || (inputIsInvalid && rejectsInput(run) && isGoodError(run)))
        return isNearLimit(run, target, limits) ? "borderline" : "good";
      return isCrash(run.kind) ? "other-crash" : "untestable";
    },
    // Errors get reworded, so at first any error is good. But an unrelated error may come before the crash:
    //
    //   good ── crash ── E ── E ── bad      the good ref gives error G; the E commits stop earlier, at error E
    //
    // The commit after the last E would be blamed. So if its parent's error is not G, only G is accepted next.
    // An error in other words at G's place in the input is G. A compiler that goes on to G after E was not stopped by E.
    doubtParents(atParents, atGoodRefs) {
      const [error, goodError] = [atParents.find(isError), atGoodRefs.find(isError)];
      if (error === undefined || goodError === undefined || givesError(error, goodError)) return undefined;
      return {
        note: `The parent rejects the input with another error than the good ref does, which could hide an older crash: ${error.message}`,
        stricter: judgeThatAccepts((run) => givesError(run, goodError)),
      };
    },
  });
  return judgeThatAccepts(() => true);
}
