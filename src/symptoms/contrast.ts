// Names a run by the end of the range that it is like. A run is stored as it was seen, as a `pass` with its program's
// output or its CPU time, because what those mean depends on ends that may not have been tested yet.
import type { Contrast, ProgramRun, WrongCode } from "../model/contrast.js";
import { SKIP_EXIT_CODE, type Target } from "../model/diagnosis.js";
import type { Run } from "../model/run.js";
import { clip, cpuTime } from "../text/format.js";

/** By this status a script in `--run` says that the commit cannot be tested, so it is like neither end. */
export const asksToSkip = ({ ending }: ProgramRun): boolean => ending === `exit ${SKIP_EXIT_CODE}`;

export function sameBehaviour(a: ProgramRun, b: ProgramRun): boolean {
  return a.ending === b.ending && a.digest === b.digest;
}

/** Such as `exit 0, and prints "41"`. The line is the first that `other` does not have in its place. */
export function behaviourText({ ending, output }: ProgramRun, other?: ProgramRun): string {
  const others = other?.output.split("\n");
  const line = output.split("\n").find((text, at) => text !== "" && text !== others?.[at]);
  return line === undefined ? ending : `${ending}, and prints ${JSON.stringify(clip(line, 100))}`;
}

function byProgram(program: ProgramRun, { expected, actual, comparedBy }: WrongCode): Partial<Run> {
  const isLike = (end: ProgramRun): boolean =>
    comparedBy === "ending" ? program.ending === end.ending : sameBehaviour(program, end);
  if (isLike(expected)) return {};
  const seen = behaviourText(program, expected);
  if (isLike(actual) || (comparedBy === "expected" && program.ending === actual.ending)) {
    const message = `The program ends with ${seen}. Expected: ${behaviourText(expected, program)}`;
    return { kind: "wrong-code", message };
  }
  return { kind: "skipped", message: `The program behaves like neither end: ${seen}` };
}

/** Undefined for a compile that failed. One that was stopped at the time limit has no CPU time of its own, and took at least that long. */
export function timeOf({ kind, cpuMs, durationMs }: Run): number | undefined {
  if (kind === "timeout") return durationMs;
  return cpuMs;
}

export function contrasted(run: Run, contrast: Contrast | undefined): Run {
  if (contrast?.kind === "wrong-code")
    return run.kind === "pass" && run.program ? { ...run, ...byProgram(run.program, contrast) } : run;
  const ms = timeOf(run);
  if (contrast === undefined || ms === undefined || ms < (contrast.fastMs ?? contrast.thresholdMs))
    return run;
  const kind = ms < contrast.thresholdMs ? "skipped" : "slowdown";
  return { ...run, kind, cpuMs: ms, message: `Takes ${cpuTime(ms)} of CPU time` };
}

/** Before the ends are known, any run that could be compared counts. */
export function showsContrast(run: Run, { contrast, kind }: Target): boolean {
  if (contrast !== undefined) return contrasted(run, contrast).kind === contrast.kind;
  return (kind === "slowdown" ? timeOf(run) : run.program) !== undefined;
}

/** Whether the program died at the good ref and succeeds at the bad one, which is a cure and hardly a regression. */
export function looksCured(contrast: Contrast | undefined): boolean {
  if (contrast?.kind !== "wrong-code") return false;
  // A shell gives 128 and the signal's number: SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
  const died = /^(?:SIG\w+|timeout|out of memory|exit 13[2-69])$/.test(contrast.expected.ending);
  return died && contrast.actual.ending === "exit 0";
}
