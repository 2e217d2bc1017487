// The last proof. That a commit crashes and its parent does not shows that it brought a crash once. That reverting it
// cures the bad ref shows that it is the cause of today's.
import type { RevertOutcome } from "../model/result.js";
import type { Run } from "../model/run.js";
import type { Snapshot } from "../model/snapshot.js";
import type { Found } from "./bisection.js";
import { notesOnOtherCrashes } from "./findings.js";
import { whyUntestable } from "./stuck.js";
import { Verdicts } from "./verdicts.js";

export interface CureTest {
  outcome: RevertOutcome;
  notes: string[];
}

/**
 * What a finding rests on. A cure and the bad ref without it differ in that one commit, so they prove it as well as the
 * commit and its parents do. They are preferred since they are built clean anyway, so that no build is added.
 */
export function proofOf(found: Found, { outcome }: CureTest, uncured: Snapshot, cured: Snapshot): Snapshot[] {
  if (outcome !== "fixes") return found.proof;
  // Reverting a merge takes out its whole branch. Only its parents can show that no commit of that branch is to blame.
  return [uncured, cured, ...(found.parents.length > 1 ? found.proof : [])];
}

/** `cured` is the bad ref with culprits reverted, or with a fix cherry-picked. */
export function testCure(verdicts: Verdicts, cured: Snapshot, phase: string): CureTest {
  if (!verdicts.question.verify || !verdicts.evidence.canBuild) return { outcome: "not-tried", notes: [] };
  const verdict = verdicts.of(cured, { phase, isProof: true });
  const change = cured.edits.at(-1)?.op === "revert" ? "revert" : "fix";
  if (verdict === "bad") {
    // A revert that breaks the build would otherwise start a search for a second culprit, and that search would blame
    // the first commit that needs what was reverted.
    const { judge } = verdicts.criteria;
    const failures = verdicts.runsAt(cured).filter((run) => judge.verdictOf(run) === "bad");
    const [first] = failures;
    const isAsBefore = (run: Run): boolean =>
      judge.failsAsBadRef?.(run, verdicts.question.isBuiltByTest === true) ?? true;
    if (first === undefined || failures.some(isAsBefore)) return { outcome: "still-crashes", notes: [] };
    const note = `With the ${change}, the bad ref still fails, but nothing shows that it is for the same cause: ${first.message}`;
    return { outcome: "not-tried", notes: [note] };
  }
  if (verdict === "good") {
    const notes = notesOnOtherCrashes(verdicts, verdicts.runsAt(cured), "With the cure, the bad ref");
    return { outcome: "fixes", notes };
  }
  if (verdicts.seen(cured)?.build.status === "conflicts") return { outcome: "conflicts", notes: [] };
  // The report's outcomes have no word for a revert that applies but cannot be tested, so a note says why.
  const note = `The ${change} applies to the bad ref, but the result ${whyUntestable(verdicts, cured)}`;
  return { outcome: "not-tried", notes: [note] };
}
