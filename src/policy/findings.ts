// What the report says of a culprit, and of the weak points in its proof.
import type { Culprit } from "../model/result.js";
import type { Run } from "../model/run.js";
import { type CommitInfo, plain } from "../model/snapshot.js";
import type { Found } from "./bisection.js";
import type { Conclusion } from "./conclusion.js";
import type { CureTest } from "./cure.js";
import { messageAndPlace } from "./stuck.js";
import { type Finding, laterPin } from "./submodules.js";
import { Verdicts } from "./verdicts.js";

/** Later commits that undo or redo a commit, by what their messages say. */
export function followUpsOf(
  original: CommitInfo,
  mentions: (CommitInfo & { body: string })[],
): Culprit["followUps"] {
  const followUps: Culprit["followUps"] = [];
  for (const { body, ...later } of mentions) {
    const { subject } = later;
    const quotesIt = subject.includes(`"${original.subject}"`);
    const namesIt = quotesIt || `${subject}\n${body}`.includes(original.commit.slice(0, 7));
    // git words the revert of a revert as `Revert "Revert "…""`. A third "Revert" undoes the commit again.
    const saysReland =
      /\bre-?(land|appl|commit|submit)/i.test(subject) || /^Revert "Revert "(?!Revert )/.test(subject);
    const isReverted = followUps.at(-1)?.relation === "revert";
    // Each of these commits has the culprit's id or subject in its message, so a reland after a revert needs no more.
    if (saysReland ? namesIt || isReverted : isReverted && subject === original.subject) {
      followUps.push({ ...later, relation: "reland" });
    } else if (namesIt && /\brevert/i.test(subject)) followUps.push({ ...later, relation: "revert" });
  }
  return followUps;
}

/** A crash that comes and goes at a commit that counts as good may be ours in another form. */
export function notesOnOtherCrashes({ criteria }: Verdicts, runs: Run[], subject: string): string[] {
  const others = runs.filter((run) => criteria.judge.verdictOf(run) === "other-crash");
  const [first] = others;
  if (first === undefined) return [];
  return [
    `${subject} never showed this crash, but it crashed otherwise in ${others.length} of ${runs.length} runs: ${messageAndPlace(first)}. That may be the same bug, and older.`,
  ];
}

/** A pass proves less than a crash, since something may have hidden the crash. So the weak side of a proof is a culprit's parents, or a fix itself. */
function doubtsAboutGoodSide(
  verdicts: Verdicts,
  { bisection, commit, parents }: Found,
): Pick<Conclusion, "notes" | "stricterJudge"> {
  const { judge } = verdicts.criteria;
  const isFix = bisection.seeks === "fix";
  const runs = (isFix ? [commit] : parents).flatMap((each) => verdicts.runsAt(bisection.snapshot(each)));
  const atGoodRefs = verdicts.question.good.flatMap((good) => verdicts.runsAt(plain(good)));
  const doubt = judge.doubtParents?.(runs, atGoodRefs);
  if (isFix) {
    const note =
      "This commit rejects the input with another error than the good ref does, so it may only hide the crash.";
    return { notes: doubt ? [note] : [], stricterJudge: doubt?.stricter };
  }
  const onLimit = runs.some((run) => judge.verdictOf(run) === "borderline")
    ? [
        "The parent comes close to the limit too, so this commit may only be the last straw. A limit halfway between the good and the bad ref says more.",
      ]
    : [];
  return {
    notes: [...onLimit, ...notesOnOtherCrashes(verdicts, runs, "The parent"), ...(doubt ? [doubt.note] : [])],
    stricterJudge: doubt?.stricter,
  };
}

/** Reverts and relands of the culprit are looked for up to `tip`. */
export async function describeFinding(
  verdicts: Verdicts,
  finding: Finding,
  cure: CureTest,
  tip: string,
): Promise<{ culprit: Culprit } & Pick<Conclusion, "notes" | "stricterJudge">> {
  const { history } = verdicts;
  const { outer, inner, notes } = finding;
  const { commit, parents, earlierForm, bisection } = inner;
  const info = await history.describe(commit);
  const doubts = doubtsAboutGoodSide(verdicts, inner);
  const culprit: Culprit = {
    ...info,
    reasons: inner.reasons(commit),
    revert: cure.outcome,
    parents,
    submodule: inner === outer ? null : { path: bisection.path, bump: await history.describe(outer.commit) },
    borrowed: await Promise.all(inner.borrowed.map((each) => history.describe(each))),
    earlierForm: earlierForm
      ? { crash: earlierForm.crash, changedAt: await history.describe(earlierForm.changedAt) }
      : null,
    followUps: followUpsOf(info, await history.mentions(commit, await laterPin(history, finding, tip))),
  };
  return { culprit, notes: [...notes, ...cure.notes, ...doubts.notes], stricterJudge: doubts.stricterJudge };
}
