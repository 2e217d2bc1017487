import { isCrash, isError } from "../model/diagnosis.js";
import type { Progress } from "../model/progress.js";
import type { Step } from "../model/result.js";
import { testedCommit } from "../model/snapshot.js";
import { oneLine } from "../text/escape.js";
import { clip, count, cpuTime, duration, KIND_NAMES, shortId } from "../text/format.js";
import { editsText } from "./edits.js";
import { type Paint, painter, TONE_COLORS } from "./text.js";

export const VERDICT_TONES = { good: "good", bad: "bad", untestable: "unsure" } as const;

/** Such as "searching: 212 candidates, about 7 steps and 1h 10m left". */
export function progressLine({ phase, candidates, stepsLeft, msLeft }: Progress): string {
  const left = [stepsLeft ? count(stepsLeft, "step") : "", msLeft ? duration(msLeft) : ""].filter(Boolean);
  const facts = [
    candidates === null ? "" : count(candidates, "candidate"),
    left.length > 0 ? `about ${left.join(" and ")} left` : "",
  ].filter(Boolean);
  return oneLine(facts.length > 0 ? `${phase}: ${facts.join(", ")}` : phase);
}

export function commitLine(commit: string, subject: string): string {
  return `${shortId(commit)} ${clip(oneLine(subject), 72)}`.trimEnd();
}

/** `good`, `bad`, or else what keeps the commit from being either. */
export function verdictText({ verdict, kind }: Step): string {
  if (verdict !== "untestable") return verdict;
  if (kind === null) return "not built";
  if (isCrash(kind)) return "another crash";
  return isError({ kind }) ? "an error" : "skipped";
}

/** What happened at a step, in a few words. */
export function outcomeText(step: Step): string {
  const { build, kind, verdict, runs, crashes, cpuMs, crashedIn, isEarlierFailure } = step;
  if (build === "conflicts") return "conflicts";
  const when = isEarlierFailure ? " in an earlier run" : "";
  if (kind === null) return build === "failed" ? `${when ? "did" : "does"} not build${when}` : "did not run";
  if (cpuMs !== undefined) return cpuTime(cpuMs);
  const isFlaky = verdict === "bad" && crashes < runs;
  // The function is what tells another crash from ours, when both are of one kind.
  const place = verdict === "untestable" && crashedIn !== undefined ? ` in ${clip(crashedIn, 60)}` : "";
  return `${KIND_NAMES[kind]}${place}${isFlaky ? ` in ${crashes} of ${runs} runs` : ""}${when}`;
}

export function buildText({ build, buildMs, trust }: Step): string {
  if (trust === null && build === "built") return `built incrementally in ${duration(buildMs)}`;
  if (build === "built" || build === "fetched") return `${build} in ${duration(buildMs)}`;
  return build === "cached" ? `cached${trust === null ? ", as a guess" : ""}` : "";
}

/** The verdict of a step. An untestable one also gets its error, on a second line. */
export function stepLines(step: Step, paint: Paint = painter(false)): string {
  const verdict = paint(TONE_COLORS[VERDICT_TONES[step.verdict]], verdictText(step).padEnd(10));
  const facts = oneLine([editsText(step), outcomeText(step), buildText(step)].filter(Boolean).join("; "));
  const line = `${verdict} ${commitLine(testedCommit(step), step.subject)} ${paint("dim", `(${facts})`)}`;
  const error = step.verdict === "untestable" ? clip(oneLine(step.message), 200) : "";
  const addsNothing = facts.toLowerCase().includes(error.toLowerCase());
  return addsNothing ? line : `${line}\n${" ".repeat(11)}> ${error}`;
}
