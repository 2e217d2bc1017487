import type { Culprit, Result, Step } from "../model/result.js";
import { testedCommit } from "../model/snapshot.js";
import { chance, clip, count, cpuTime, KIND_NAMES, size } from "../text/format.js";
import { code, commit, joined, type Phrase, say } from "./document.js";
import { byline, commitPhrase, crashPhrase, noun, prose, refName } from "./phrases.js";
import { seeksFix } from "./view.js";

const revertsIn = ({ edits }: Step): number => edits.filter(({ op }) => op === "revert").length;

/** How the commit behaved, with the figures of its step where one is on record. */
function behaviour(result: Result, id: string, verdict: Step["verdict"], earlierCulprits: number): string {
  const seen = result.steps.filter((step) => testedCommit(step) === id && step.verdict === verdict);
  // The bad ref with its last culprit reverted is a step too, and so are those of the search for a further one.
  const step = seen.findLast((each) => revertsIn(each) <= earlierCulprits);
  const verb = `${verdict === "bad" ? "shows" : "does not show"} the ${noun(result)}`;
  if (step === undefined || step.runs === 0) return verb;
  if (step.cpuMs !== undefined)
    return `${verb} (${cpuTime(step.cpuMs)}, the median of ${count(step.runs, "run")})`;
  const facts = [
    verdict === "bad" ? `${step.crashes} of ${count(step.runs, "run")}` : count(step.runs, "run"),
  ];
  if (verdict === "good" && step.kind !== null && step.kind !== "pass") facts.push(KIND_NAMES[step.kind]);
  if (result.crash?.kind === "oom" && step.peakMemoryBytes !== null) {
    facts.push(`peak ${size(step.peakMemoryBytes)}`);
  }
  const reverts = revertsIn(step);
  if (reverts > 0) facts.push(`with ${count(reverts, "earlier culprit")} reverted`);
  return `${verb} (${facts.join(", ")})`;
}

function proof(result: Result, culprit: Culprit, index: number): Phrase {
  const [own, other] = seeksFix(result) ? (["good", "bad"] as const) : (["bad", "good"] as const);
  const parents = culprit.parents.map(
    (id) => say`; its parent ${commit(id)} ${behaviour(result, id, other, index)}`,
  );
  return say`It ${behaviour(result, culprit.commit, own, index)}${parents.flat()}.`;
}

function revertTest(result: Result, { revert }: Culprit, index: number): Phrase {
  const ref = code(refName(result.range.bad));
  const them = index === 0 ? "it" : `it and the ${index === 1 ? "one" : index} above`;
  const action = seeksFix(result) ? say`Applying it to ${ref}` : say`Reverting ${them} at ${ref}`;
  const outcomes = {
    fixes: `cures the ${noun(result)}`,
    "still-crashes": `does not cure the ${noun(result)}`,
    conflicts: "conflicts, so that could not be tested",
    "not-tried": "was not tried",
  };
  return say`${action} ${outcomes[revert]}.`;
}

/** A revert that cures spares the culprit a trusted build. It shows that the crash needs the commit, but not when it began. */
function isSeenOnGuessOnly(result: Result, { commit: id, revert }: Culprit): boolean {
  const bad = result.steps.filter((step) => testedCommit(step) === id && step.verdict === "bad");
  return (
    !seeksFix(result) && revert === "fixes" && bad.length > 0 && bad.every(({ trust }) => trust === null)
  );
}

/** What is known of one culprit, a sentence or two for each fact. */
export function evidence(result: Result, culprit: Culprit, index: number): Phrase[] {
  const { submodule, borrowed, earlierForm, followUps, reasons } = culprit;
  const facts = [proof(result, culprit, index), revertTest(result, culprit, index)];
  if (submodule !== null) {
    const { path, bump } = submodule;
    facts.unshift(
      say`It is in the submodule ${code(path)}, and came in with ${commitPhrase(bump)} (${byline(bump)}).`,
    );
  }
  if (borrowed.length > 0) {
    facts.push(
      say`It could only be tested with ${joined(borrowed.map(commitPhrase), " and ")} applied on top.`,
    );
  }
  if (earlierForm !== null) {
    const { crash, changedAt } = earlierForm;
    facts.push(
      say`The crash began in another form (${crashPhrase(crash)}) and changed at ${commitPhrase(changedAt)}.`,
    );
  }
  for (const later of followUps) {
    facts.push(
      say`It was ${later.relation === "revert" ? "reverted" : "landed again"} in ${commitPhrase(later)}.`,
    );
  }
  if (isSeenOnGuessOnly(result, culprit)) {
    facts.push(
      say`Its own build was incremental or stored. If that was stale, the ${noun(result)} needs this commit but may have come with a later one; ${code("--clean always")} rules that out.`,
    );
  }
  if (reasons.length > 0) facts.push(say`It was a suspect because: ${reasonsPhrase(reasons)}.`);
  return facts;
}

export function reasonsPhrase(reasons: string[]): Phrase {
  return prose(clip(reasons.join("; "), 300));
}

export function confidence(result: Result): Phrase[] {
  const { flakiness } = result;
  if (flakiness === null) return [];
  const { crashes, runs, passesRequired, missChance } = flakiness;
  return [
    [
      `The ${noun(result)} is flaky: it showed in ${crashes} of ${count(runs, "run")}. ` +
        `A commit counted as good after ${count(passesRequired, "clean run")}; ` +
        `the chance that this was luck is ${chance(missChance)}.`,
    ],
  ];
}
