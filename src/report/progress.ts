import type { Standing } from "../bisect/progress.js";
import type { Edit } from "../git/types.js";
import type { Step } from "../investigation/result.js";
import { oneLine } from "./escape.js";
import { clip, count, duration, KIND_NAMES, shortId } from "./format.js";
import { type Paint, painter, TONE_COLORS } from "./text.js";
import { testedCommit } from "./view.js";

export const VERDICT_TONES = { good: "good", bad: "bad", untestable: "unsure" } as const;

/** Such as "searching: 212 candidates, about 7 steps and 1h 10m left". */
export function standingLine({ phase, candidates, stepsLeft, msLeft }: Standing): string {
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

function editText({ op, commit, path }: Edit): string {
  const id = shortId(commit);
  const texts = {
    pin: `${path} at ${id}`,
    revert: `${id} reverted`,
    pick: `${id} applied`,
    "pick-partly": `${id} partly applied`,
  };
  return texts[op];
}

/** Such as "with 0a1b2c3d4e5f reverted", or "" for a commit as it is. */
export function editsText({ edits }: Step): string {
  return edits.length > 0 ? `with ${edits.map(editText).join(", ")}` : "";
}

/** What happened at a step, in a few words. */
export function outcomeText({ build, kind, verdict, runs, crashes }: Step): string {
  if (build === "conflicts") return "conflicts";
  if (kind === null) return build === "failed" ? "does not build" : "did not run";
  const isFlaky = verdict === "bad" && crashes < runs;
  return `${KIND_NAMES[kind]}${isFlaky ? ` in ${crashes} of ${runs} runs` : ""}`;
}

export function buildText({ build, buildMs }: Step): string {
  if (build === "built" || build === "fetched") return `${build} in ${duration(buildMs)}`;
  return build === "cached" ? "cached" : "";
}

/** The verdict of a step. An untestable one also gets its error, on a second line. */
export function stepLines(step: Step, paint: Paint = painter(false)): string {
  const verdict = paint(TONE_COLORS[VERDICT_TONES[step.verdict]], step.verdict.padEnd(10));
  const facts = oneLine([editsText(step), outcomeText(step), buildText(step)].filter(Boolean).join("; "));
  const line = `${verdict} ${commitLine(testedCommit(step), step.subject)} ${paint("dim", `(${facts})`)}`;
  const error = step.verdict === "untestable" ? clip(oneLine(step.message), 200) : "";
  return error === "" ? line : `${line}\n${" ".repeat(11)}> ${error}`;
}
