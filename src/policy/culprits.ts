// Finds a culprit and reverts it at the bad ref. Two commits may each be enough to cause the crash:
//
//   good ── A ── ── B ── bad       reverting A alone cures nothing
//
// So while the crash stays, the commits after A are searched with A reverted in each, which finds B.
import { itemAt } from "../model/invariant.js";
import { type Edit, plain, type Snapshot } from "../model/snapshot.js";
import { shortId } from "../text/format.js";
import type { Bisection, BisectOutcome, BisectRecord, Found } from "./bisection.js";
import { type Conclusion, conclusion, withNotesFirst } from "./conclusion.js";
import { proofOf, testCure } from "./cure.js";
import { describeFinding } from "./findings.js";
import { bisectFirstParents } from "./first-parents.js";
import { findFix } from "./fix.js";
import { concludeStuck, describeStuck } from "./stuck.js";
import { enterSubmodules, type Finding } from "./submodules.js";
import { requireBuiltSinceCrash, requireTrusted } from "./trust.js";
import { testWhetherUndone } from "./undone.js";
import { bisectFully, bisectWithFixes } from "./untestable.js";
import { Verdicts } from "./verdicts.js";

function crashBisection(
  { question, evidence }: Verdicts,
  reverts: Edit[],
  range: Pick<Bisection, "bases" | "presumedOld" | "firstParent">,
): Bisection {
  const revertOf = (commit: string): Snapshot => ({
    commit: question.bad,
    edits: [...reverts, { op: "revert", commit, path: "" }],
  });
  return {
    ...range,
    tip: question.bad,
    path: "",
    seeks: "crash",
    phase: reverts.length === 0 ? "searching" : "searching for a further culprit",
    snapshot: (commit) => ({ commit, edits: reverts }),
    revertOf: question.verify && evidence.canBuild ? revertOf : undefined,
  };
}

async function wholeRange(verdicts: Verdicts): Promise<Bisection> {
  const { bad, good, firstParent } = verdicts.question;
  const presumedOld = await verdicts.history.mergeBases(bad, good);
  return crashBisection(verdicts, [], { bases: good, presumedOld, firstParent });
}

/**
 * Whether there is a culprit to be found cheaply: with one borrowed fix at most, and no sampling. `decide`
 * asks this of a stricter judge when it already has an answer to fall back on, so the attempt gets few builds.
 */
export async function hasCulprit(verdicts: Verdicts): Promise<boolean> {
  const fixesLeft = 1;
  return (await bisectWithFixes(verdicts, await wholeRange(verdicts), fixesLeft)).type === "found";
}

/**
 * A merged branch may have forked before the good ref, at a time when the trunk had this crash:
 *
 *   F ── fix ── good ── ── M ── bad
 *   └── b ── b ────────────┘              F and the b commits crash, and `fix` cured that long ago
 *
 * The search then ends at F, which is outside the range and explains nothing. Following first parents avoids it.
 */
async function firstBisection(verdicts: Verdicts): Promise<{ outcome: BisectOutcome; notes: string[] }> {
  const bisection = await wholeRange(verdicts);
  const { presumedOld } = bisection;
  const outcome = await bisectFully(verdicts, bisection);
  if (outcome.type !== "new-base" || presumedOld.includes(outcome.commit)) return { outcome, notes: [] };
  // If the merge base crashes as well, the trunk was never cured, and a search of first parents would waste its builds.
  const atBases = verdicts.ofAll(presumedOld.map(plain), { phase: "testing the start of the range" });
  const crashing = presumedOld[atBases.indexOf("bad")];
  if (crashing !== undefined) return { outcome: { type: "new-base", commit: crashing }, notes: [] };
  const note = `A merged branch forked at ${shortId(outcome.commit)}, which had this crash before the good ref. So that branch was left out of the search.`;
  return { outcome: await bisectFirstParents(verdicts, bisection), notes: [note] };
}

/**
 * The merge base crashes too, so no commit of the range is to blame. Either the good ref crashes as well, or it is on a
 * release branch with a fix that the bad ref lacks:
 *
 *   base ── ── ── bad
 *    └── fix ── good
 */
async function findMissingFix(verdicts: Verdicts, base: string): Promise<Conclusion> {
  const { question, history } = verdicts;
  const descends = await Promise.all(
    question.good.map(async (good) => (await history.mergeBases(base, [good])).includes(base)),
  );
  // If no good ref descends from `base`, there is no branch on which to look for a fix. Then `base` itself is passed as
  // the good ref: `findFix` sees it crash, and answers `always-crashes`.
  return findFix(verdicts, question.good[descends.indexOf(true)] ?? base, base, "missing-fix");
}

/** What the search for culprits has come to so far. */
interface Proved {
  answer: Conclusion;
  /** One revert for each culprit in `answer`. */
  reverts: Edit[];
  /** A further culprit is no ancestor of these. */
  bases: string[];
}

function withNoFurtherCulprit(answer: Conclusion): Conclusion {
  const note = "The crash stays after the reverts, and no further culprit could be found.";
  return { ...answer, notes: [...answer.notes, note] };
}

/**
 * An earlier culprit may have stopped crashing before the next one came in, and so not matter today:
 *
 *   good ── A ── cure ── P ── B ── bad       P passes with A reverted, but it would pass without that too
 *
 * So B's parent P is tested as it is. The verdict is not read here: if P is good, the next decision's first bisection
 * clears A with it. This function is for where P cannot be tested as it is, since it needs a borrowed fix or since no B was
 * found. It takes the newest commit that passed with only the reverts instead.
 */
function testWithoutReverts(verdicts: Verdicts, { reverts, bases }: Proved, { olds }: BisectRecord): void {
  const passes = (commit: string): boolean =>
    !bases.includes(commit) &&
    verdicts
      .runsAt({ commit, edits: reverts })
      .some((run) => verdicts.criteria.judge.verdictOf(run) === "good");
  const last = olds.findLast(passes);
  if (last !== undefined) verdicts.of(plain(last), { phase: "confirming" });
}

async function addCulprit(inRange: Verdicts, found: Found, before: Proved): Promise<Conclusion> {
  // The earlier culprits may not matter today: see `testWithoutReverts`.
  if (before.reverts.length > 0) {
    const verdicts = inRange.narrowedTo([found.commit]);
    if (found.borrowed.length > 0) testWithoutReverts(verdicts, before, found.record);
    else verdicts.ofAll(found.parents.map(plain), { phase: "confirming" });
  }

  const finding = await enterSubmodules(inRange, found);
  const { commit } = finding.inner;
  // A commit that moves a submodule stays in the range (see below), so the search can come to the same culprit inside it
  // again. It would then go round for ever.
  if (before.reverts.some((edit) => edit.commit === commit)) return withNoFurtherCulprit(before.answer);
  return proveCulprit(inRange.having(finding.inner), found, finding, before);
}

/** No run can tell a second bug from the same crash that comes from taking out what a sound commit needs. */
const mayNeedReverted = (commit: string): string =>
  `${shortId(commit)} was found with the culprits before it reverted. If it relies on what they added, the revert itself may cause its crash.`;

/** Reverts the culprit at the bad ref, and searches on if the crash stays. */
async function proveCulprit(
  verdicts: Verdicts,
  found: Found,
  finding: Finding,
  before: Proved,
): Promise<Conclusion> {
  const { question, history, evidence } = verdicts;
  const { commit, bisection, parents, earlierForm } = finding.inner;
  const reverts: Edit[] = [...before.reverts, { op: "revert", commit, path: bisection.path }];
  const cured = { commit: question.bad, edits: reverts };
  // Searching the messages of a long history is slow. Started now, it runs while the revert is built. An error is
  // ignored here, and thrown when `describeFinding` awaits the same remembered promise.
  if (bisection.path === "")
    history.mentions(commit, question.bad).catch(() => "is thrown when it is awaited");
  const cure = testCure(verdicts, cured, "reverting at the bad ref");
  // If no revert was seen to cure and the proof used prebuilt compilers, this commit may only be where their publisher
  // turned assertions on. So we build the parents ourselves. If one then crashes, the next decision ignores all
  // prebuilt compilers (see `Verdicts.trustsPrebuilt`).
  if (cure.outcome !== "fixes" && question.verify && evidence.canBuild) {
    const prebuilt = parents
      .map(bisection.snapshot)
      .filter((each) => verdicts.seen(each)?.build.source === "fetch");
    verdicts.requireBuilt(prebuilt);
  }
  const { culprit, notes, stricterJudge } = await describeFinding(verdicts, finding, cure, question.bad);
  // A revert that cures shows that the culprit still counts. If the crash stays, the search goes on anyway, so lines that
  // were undone need no look. `--no-verify` asks for no builds beyond the search, so then such a mere hint gets none.
  const byLines = question.verify && cure.outcome !== "still-crashes";
  if (cure.outcome !== "fixes")
    await testWhetherUndone(verdicts, finding, culprit, { tip: question.bad, byLines });
  const proof = proofOf(finding.inner, cure, { commit: question.bad, edits: before.reverts }, cured);
  // A culprit that a stale build made up cures nothing, and would start a whole search for a second one.
  requireTrusted(verdicts.facts, proof, verdicts);
  if (cure.outcome !== "fixes") requireBuiltSinceCrash(verdicts, proof);

  const answer: Conclusion = {
    ...before.answer,
    culprits: [...before.answer.culprits, culprit],
    records: [...before.answer.records, ...finding.records],
    restsOn: [...before.answer.restsOn, ...proof],
    notes: [
      ...before.answer.notes,
      ...notes,
      ...(before.reverts.length > 0 ? [mayNeedReverted(commit)] : []),
    ],
    stricterJudge: stricterJudge ?? before.answer.stricterJudge,
    cure: cure.outcome === "fixes" ? cured : undefined,
    reduceOn: before.answer.reduceOn ?? {
      crashing: bisection.snapshot(earlierForm?.changedAt ?? commit),
      passing: bisection.snapshot(itemAt(parents, 0)),
    },
  };
  if (cure.outcome !== "still-crashes") return answer;
  // The commit that moves a submodule may bring a second culprit from inside it, so it stays in the range.
  const bases = [...before.bases, ...(finding.inner === finding.outer ? [commit] : found.parents)];
  return findFurtherCulprit(verdicts, { answer, reverts, bases }, found.bisection.firstParent);
}

async function findFurtherCulprit(
  verdicts: Verdicts,
  proved: Proved,
  firstParent: boolean,
): Promise<Conclusion> {
  const { answer, reverts, bases } = proved;
  const outcome = await bisectFully(
    verdicts,
    crashBisection(verdicts, reverts, { bases, presumedOld: [], firstParent }),
  );
  if (outcome.type === "found") return addCulprit(verdicts, outcome, proved);
  if (outcome.type === "new-base") return withNoFurtherCulprit(answer);
  testWithoutReverts(verdicts.narrowedTo(outcome.record.candidates), proved, outcome.record);
  const { reason, ...further } = await describeStuck(verdicts, outcome);
  return {
    ...answer,
    ...further,
    records: [...answer.records, outcome.record],
    notes: [...answer.notes, `With the reverts applied: ${reason.replaceAll("\n", " ")}`],
  };
}

export async function findCulprits(verdicts: Verdicts): Promise<Conclusion> {
  const { outcome, notes } = await firstBisection(verdicts);
  if (outcome.type === "new-base")
    return withNotesFirst(notes, await findMissingFix(verdicts, outcome.commit));
  if (outcome.type === "stuck") return withNotesFirst(notes, await concludeStuck(verdicts, outcome));
  const nothingYet = { answer: conclusion("found", { notes }), reverts: [], bases: verdicts.question.good };
  return addCulprit(verdicts, outcome, nothingYet);
}
