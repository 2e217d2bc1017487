// A later commit may have undone what the search found, and the change then came back for another cause:
//
//   good ── A ── undo ── B ── bad       the probes may find A, though only B matters today
//
// The same goes for a fix that was reverted and made anew. The likely `undo` is a commit that says it reverts A, or else
// one that undid A's lines. Its verdict is not read here: if it is old, it clears A in the next decision.
import { itemAt } from "../model/invariant.js";
import type { Culprit } from "../model/result.js";
import { plain } from "../model/snapshot.js";
import type { History } from "./facts.js";
import { type Finding, laterPin } from "./submodules.js";
import { bisectWithFixes } from "./untestable.js";
import type { Verdicts } from "./verdicts.js";

const PHASES = { crash: "looking for a later cure", fix: "looking for a later revert" };

/** The first commit after the bump, up to `tip`, that pins the submodule to `undo` or to a commit after it. */
async function firstToPin(history: History, finding: Finding, undo: string, tip: string): Promise<string> {
  const { commits } = await history.graph({ tip, bases: [finding.outer.commit], firstParent: true });
  let [low, high] = [0, commits.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    const pin = await laterPin(history, finding, itemAt(commits, middle));
    if ((await history.mergeBases(pin, [undo])).includes(undo)) high = middle;
    else low = middle + 1;
  }
  return itemAt(commits, low);
}

/** `tip` is the newer end of the range. Undone lines are only a hint, so they cost a build only if `byLines`. */
export async function testWhetherUndone(
  verdicts: Verdicts,
  finding: Finding,
  { commit, followUps }: Culprit,
  { tip, byLines }: { tip: string; byLines: boolean },
): Promise<void> {
  const { history, question } = verdicts;
  const revert = followUps.findLast(({ relation }) => relation === "revert")?.commit;
  const undo =
    revert ?? (byLines ? await history.undoOf(commit, await laterPin(history, finding, tip)) : undefined);
  if (undo === undefined) return;
  const tested = finding.inner === finding.outer ? undo : await firstToPin(history, finding, undo, tip);
  const phase = PHASES[finding.outer.bisection.seeks];
  const verdict = question.skip.has(tested) ? "untestable" : verdicts.of(plain(tested), { phase });
  if (verdict !== "untestable" || revert === undefined) return;
  // The revert itself tells nothing, but any old commit after it clears A just as well.
  const after = { tip, bases: [tested], presumedOld: [], snapshot: plain, revertOf: undefined, phase };
  await bisectWithFixes(verdicts, { ...finding.outer.bisection, ...after }, 0);
}
