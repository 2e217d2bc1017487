import { plain, withEdit } from "../model/snapshot.js";
import { shortId } from "../text/format.js";
import type { Bisection, BisectOutcome } from "./bisection.js";
import { type Conclusion, conclusion } from "./conclusion.js";
import { proofOf, testCure } from "./cure.js";
import { describeFinding } from "./findings.js";
import { bisectFirstParents } from "./first-parents.js";
import { describeStuck, edgesOf, goodRefCrashes, whyUntestable } from "./stuck.js";
import { enterSubmodules } from "./submodules.js";
import { testWhetherUndone } from "./undone.js";
import { bisectFully } from "./untestable.js";
import { Verdicts } from "./verdicts.js";

/** Finds the commit that cured the crash between `base`, which crashes, and `good`. */
export async function findFix(
  verdicts: Verdicts,
  good: string,
  base: string,
  status: "found" | "missing-fix",
): Promise<Conclusion> {
  const { question, history } = verdicts;
  // A bisection takes its tip to be new without a test. If the good ref crashed, it would be named as the fix.
  const atGood = verdicts.of(plain(good), { phase: "testing the good ref" });
  if (atGood === "bad") return goodRefCrashes(question, good);
  if (atGood === "untestable") {
    return conclusion("cannot-build", {
      reason: `The good ref ${shortId(good)} ${whyUntestable(verdicts, plain(good))}\nName another with \`--good\`.`,
      restsOn: [plain(good)],
    });
  }

  const outcome = await bisectForFix(verdicts, {
    tip: good,
    bases: [base],
    firstParent: question.firstParent,
    presumedOld: await history.mergeBases(good, [base]),
    path: "",
    seeks: "fix",
    phase: "searching for the fix",
    snapshot: plain,
  });
  if (outcome.type === "new-base") {
    const reason = `The crash does not show at ${shortId(outcome.commit)}, where the two refs part, so the good ref has no fix for it.`;
    return conclusion("not-reproduced", {
      reason: `${reason}\nRun without \`--find fix\` to find the commit that brought it in.`,
      restsOn: [plain(outcome.commit)],
    });
  }
  if (outcome.type === "stuck") {
    const stuck = await describeStuck(verdicts, outcome);
    const lead =
      status === "missing-fix"
        ? "The merge base crashes too, so the candidates are for the fix that only the good branch has.\n"
        : "";
    return conclusion("ambiguous", {
      ...stuck,
      reason: lead + stuck.reason,
      records: [outcome.record],
      restsOn: edgesOf(outcome),
    });
  }

  const finding = await enterSubmodules(verdicts, outcome);
  const { commit, bisection } = finding.inner;
  const cured = withEdit(plain(question.bad), { op: "pick", commit, path: bisection.path });
  const cure = testCure(verdicts.narrowedTo([commit]), cured, "applying the fix to the bad ref");
  const { culprit, notes, stricterJudge } = await describeFinding(verdicts, finding, cure, good);
  // That the fix cures the bad ref does not show that the good ref still has it, so undone lines are tested,
  // even under `--no-verify`.
  await testWhetherUndone(verdicts, finding, culprit, { tip: good, byLines: true });
  return conclusion(status, {
    culprits: [culprit],
    notes,
    stricterJudge,
    records: finding.records,
    restsOn: proofOf(finding.inner, cure, plain(question.bad), cured),
    cure: cure.outcome === "fixes" ? cured : undefined,
    reduceOn: { crashing: plain(question.bad), passing: bisection.snapshot(commit) },
  });
}

/**
 * A branch that forked before the crash came in does not crash either, though it holds no fix:
 *
 *   F ── culprit ── base ── fix ── M ── good
 *   └── b ── b ────────────────────┘
 *
 * The search then ends at F, outside the range. Following first parents avoids it. `firstBisection` (culprits.ts) has
 * the same rule, and tests the merge base first. That is not needed here, where the merge base is normally `base`,
 * which was seen to crash. If it is another commit, the second search tests it when no probe crashes.
 */
async function bisectForFix(verdicts: Verdicts, bisection: Bisection): Promise<BisectOutcome> {
  const outcome = await bisectFully(verdicts, bisection);
  const endedAtFork = outcome.type === "new-base" && !bisection.presumedOld.includes(outcome.commit);
  return endedAtFork ? bisectFirstParents(verdicts, bisection) : outcome;
}
