import { shortId } from "../report/format.js";
import { search } from "./borrow.js";
import { plain, withEdit } from "./evidence.js";
import { describeFinding, describeStuck, enterSubmodules, testCure, whyUntestable } from "./findings.js";
import type { Inquiry } from "./inquiry.js";
import { type Conclusion, conclusion, type Line } from "./types.js";

/** Finds the commit that cured the crash between `base`, which crashes, and `good`. */
export async function findFix(
  inquiry: Inquiry,
  good: string,
  base: string,
  status: "found" | "missing-fix",
): Promise<Conclusion> {
  const { question, history } = inquiry.world;
  const verdict = inquiry.verdict(plain(good), { phase: "testing the good ref" });
  if (verdict === "bad") {
    const cure =
      question.find === "fix"
        ? "It has no fix yet."
        : "Name an older commit with `--good`; the builds so far are kept.";
    return conclusion("always-crashes", {
      reason: `The good ref ${shortId(good)} crashes in the same way. ${cure}`,
    });
  }
  if (verdict === "untestable") {
    return conclusion("cannot-build", {
      reason: `The good ref ${shortId(good)} ${whyUntestable(inquiry, plain(good))}\nName another with \`--good\`.`,
    });
  }
  const presumedOld = await history.mergeBases(good, [base]);
  const line: Line = {
    tip: good,
    bases: [base],
    firstParent: question.firstParent,
    presumedOld,
    path: "",
    seeks: "fix",
    phase: "searching for the fix",
    snapshot: plain,
  };
  let outcome = await search(inquiry, line);
  // A branch that forked before the crash came in does not crash either, and holds no fix.
  if (outcome.type === "new-base" && !presumedOld.includes(outcome.commit))
    outcome = await search(inquiry, { ...line, firstParent: true });
  if (outcome.type === "new-base") {
    const reason = `The crash does not show at ${shortId(outcome.commit)}, where the two refs part, so the good ref has no fix for it.`;
    return conclusion("not-reproduced", {
      reason: `${reason}\nRun without \`--find fix\` to find the commit that brought it in.`,
    });
  }
  if (outcome.type === "stuck") {
    const stuck = await describeStuck(inquiry, outcome);
    const lead =
      status === "missing-fix"
        ? "The merge base crashes too, so the candidates are for the fix that only the good branch has.\n"
        : "";
    return conclusion("ambiguous", { ...stuck, reason: lead + stuck.reason, records: [outcome.record] });
  }
  const finding = await enterSubmodules(inquiry, outcome);
  const { commit, line: found } = finding.inner;
  const cured = withEdit(plain(question.bad), { op: "pick", commit, path: found.path });
  const revert = testCure(inquiry, cured, "applying the fix to the bad ref");
  return conclusion(status, {
    culprits: [await describeFinding(inquiry, finding, revert, good)],
    records: finding.records,
    cure: revert === "fixes" ? cured : undefined,
    sample: { crashing: plain(question.bad), passing: found.snapshot(commit) },
  });
}
