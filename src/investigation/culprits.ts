// Finds a culprit, reverts it at the bad ref, and goes on until the crash is gone.
import { isCrash } from "../crash/types.js";
import type { Edit, Snapshot } from "../git/types.js";
import { shortId } from "../report/format.js";
import { search } from "./borrow.js";
import { plain } from "./evidence.js";
import { describeFinding, describeStuck, enterSubmodules, testCure, whyUntestable } from "./findings.js";
import { findFix } from "./fix.js";
import type { Inquiry } from "./inquiry.js";
import { isError } from "./judge.js";
import type { NewBase, Outcome, Stuck } from "./outcome.js";
import type { Culprit } from "./result.js";
import { type Conclusion, conclusion, type Line } from "./types.js";

function lineWith(
  inquiry: Inquiry,
  reverts: Edit[],
  rest: Pick<Line, "bases" | "presumedOld" | "firstParent">,
): Line {
  const { bad, verify } = inquiry.world.question;
  const sequel = (commit: string): Snapshot => ({
    commit: bad,
    edits: [...reverts, { op: "revert", commit, path: "" }],
  });
  return {
    ...rest,
    tip: bad,
    path: "",
    seeks: "crash",
    phase: reverts.length === 0 ? "searching" : "searching for a further culprit",
    snapshot: (commit) => ({ commit, edits: reverts }),
    sequel: verify && inquiry.canEdit ? sequel : undefined,
  };
}

async function firstLine(inquiry: Inquiry): Promise<Line> {
  const { bad, good, firstParent } = inquiry.world.question;
  const presumedOld = await inquiry.world.history.mergeBases(bad, good);
  return lineWith(inquiry, [], { bases: good, presumedOld, firstParent });
}

/** A cheap search, which does not sample untestable stretches. */
export async function findsCulprit(inquiry: Inquiry): Promise<boolean> {
  return (await search(inquiry, await firstLine(inquiry), 1)).type === "found";
}

async function firstSearch(inquiry: Inquiry): Promise<Outcome> {
  const line = await firstLine(inquiry);
  const { presumedOld } = line;
  const outcome = await search(inquiry, line);
  if (outcome.type !== "new-base" || presumedOld.includes(outcome.commit)) return outcome;
  const bases = inquiry.verdicts(presumedOld.map(plain), { phase: "testing the start of the range" });
  const crashing = presumedOld[bases.indexOf("bad")];
  if (crashing !== undefined) return { type: "new-base", commit: crashing };
  inquiry.notes.push(
    `A merged branch forked at ${shortId(outcome.commit)}, which had this crash before the good ref. So only first parents were searched.`,
  );
  return search(inquiry, { ...line, firstParent: true });
}

/** A commit before the range crashes: so does the good ref, or else it has a fix. */
async function explainBase(inquiry: Inquiry, { commit }: NewBase): Promise<Conclusion> {
  const { question, history } = inquiry.world;
  const holders = await Promise.all(
    question.good.map(async (good) => (await history.mergeBases(commit, [good])).includes(commit)),
  );
  return findFix(inquiry, question.good[holders.indexOf(true)] ?? commit, commit, "missing-fix");
}

async function explainStuck(inquiry: Inquiry, stuck: Stuck): Promise<Conclusion> {
  const facts = {
    ...(await describeStuck(inquiry, stuck)),
    records: [stuck.record],
    sample: { crashing: plain(inquiry.world.question.bad) },
  };
  if (stuck.sawOld) return conclusion("ambiguous", facts);
  const { question, evidence } = inquiry.world;
  const [base = ""] = stuck.line.presumedOld;
  // On a branch of its own, the good ref can be sound where the merge base is not.
  if (inquiry.verdicts(question.good.map(plain), { phase: "testing the good ref" }).includes("good")) {
    return conclusion("ambiguous", {
      ...facts,
      reason: `${facts.reason}\nThe merge base cannot be tested either, so the good branch may instead have a fix.`,
    });
  }
  const rejecting = evidence
    .all()
    .find(({ runs, snapshot }) => snapshot.edits.length === 0 && runs.some(isError));
  const hint = rejecting
    ? `\n${shortId(rejecting.snapshot.commit)} ${whyUntestable(inquiry, rejecting.snapshot)}\nIf the input deserves that error, add that commit with \`--good\`.`
    : "";
  const crashes = inquiry.seen(plain(base))?.runs.some(({ kind }) => isCrash(kind));
  const reason = `No commit was seen to be good. The start of the range, ${shortId(base)}, ${whyUntestable(inquiry, plain(base))}`;
  const cure = crashes
    ? "Name an older commit with `--good`."
    : "Mend the recipe for old commits, add a fix with `--patch`, or name a newer `--good`. After installing what was missing, add `--retry-failed`.";
  return conclusion(crashes ? "always-crashes" : "cannot-build", {
    ...facts,
    reason: `${reason}\n${cure}${hint}`,
    sample: undefined,
  });
}

/**
 * A crash may have been cured, and come back for another cause. The likely cures are a commit that says it reverts
 * the culprit, and the one that rewrote its lines. If that is good, the next decision searches after it.
 */
async function testLaterCure(inquiry: Inquiry, { commit, revert, followUps }: Culprit): Promise<void> {
  const { history, question } = inquiry.world;
  const undone = followUps.findLast(({ relation }) => relation === "revert")?.commit;
  const later =
    undone ?? (revert === "conflicts" ? await history.rewriteOf(commit, question.bad) : undefined);
  if (later !== undefined && !question.skip.has(later))
    inquiry.verdict(plain(later), { phase: "looking for a later cure" });
}

export async function findCulprits(inquiry: Inquiry): Promise<Conclusion> {
  const { question } = inquiry.world;
  let outcome = await firstSearch(inquiry);
  if (outcome.type === "new-base") return explainBase(inquiry, outcome);
  if (outcome.type === "stuck") return explainStuck(inquiry, outcome);
  const result = conclusion("found", {});
  let reverts: Edit[] = [];
  let bases = question.good;
  while (outcome.type === "found") {
    // An earlier culprit may have been mended since. Then this parent is good as it is, and the next decision
    // starts its first search after it.
    const hasPlainParents = reverts.length > 0 && outcome.borrowed.length === 0;
    if (hasPlainParents) inquiry.verdicts(outcome.parents.map(plain), { phase: "confirming" });
    const finding = await enterSubmodules(inquiry, outcome);
    const { commit, line, parents, earlierForm } = finding.inner;
    if (reverts.some((edit) => edit.commit === commit)) break;
    reverts = [...reverts, { op: "revert", commit, path: line.path }];
    const cured = { commit: question.bad, edits: reverts };
    // Asked now, the history is searched while the revert is built.
    if (line.path === "") inquiry.world.history.mentions(commit, question.bad).catch(() => "is thrown below");
    const revert = testCure(inquiry, cured, "reverting at the bad ref");
    const culprit = await describeFinding(inquiry, finding, revert, question.bad);
    if (revert !== "fixes" && question.verify && inquiry.canEdit && line.path === "")
      await testLaterCure(inquiry, culprit);
    result.culprits.push(culprit);
    result.records.push(...finding.records);
    result.sample ??= {
      crashing: line.snapshot(earlierForm?.changedAt ?? commit),
      passing: line.snapshot(parents[0] ?? commit),
    };
    if (revert === "fixes") result.cure = cured;
    if (revert !== "still-crashes") return result;
    // A bump may bring a second culprit, so it stays in the range.
    bases = [...bases, ...(finding.inner === finding.outer ? [commit] : finding.outer.parents)];
    outcome = await search(
      inquiry,
      lineWith(inquiry, reverts, { bases, presumedOld: [], firstParent: outcome.line.firstParent }),
    );
  }
  if (outcome.type !== "stuck")
    return {
      ...result,
      notes: ["The crash stays after the reverts, and no further culprit could be found."],
    };
  const { reason, ...further } = await describeStuck(inquiry, outcome);
  return {
    ...result,
    ...further,
    records: [...result.records, outcome.record],
    notes: [`With the reverts applied: ${reason.replaceAll("\n", " ")}`],
  };
}
