// From the outcome of a search to what the report says of it.
import { posix } from "node:path";
import { sameCrash, shows } from "../crash/same-crash.js";
import { isCrash } from "../crash/types.js";
import type { CommitInfo, Snapshot } from "../git/types.js";
import type { Run } from "../oracle/types.js";
import { count, KIND_NAMES, shortId } from "../report/format.js";
import { search } from "./borrow.js";
import { plain, withEdit } from "./evidence.js";
import { type Inquiry, markOf } from "./inquiry.js";
import { isError, isNearLimit } from "./judge.js";
import type { Found, Stuck } from "./outcome.js";
import type { Culprit, RevertOutcome } from "./result.js";
import type { Conclusion, SearchRecord } from "./types.js";

const SUSPECTS_DESCRIBED = 10;

export interface Finding {
  /** In the top repository, and in the innermost submodule. They are the same unless a bump was entered. */
  outer: Found;
  inner: Found;
  records: SearchRecord[];
}

/** Goes on inside a submodule that the commit moves, if that move makes the difference. */
export async function enterSubmodules(inquiry: Inquiry, found: Found): Promise<Finding> {
  const { line, commit, parents } = found;
  const canEnter = inquiry.canEdit && found.earlierForm === undefined;
  for (const move of canEnter
    ? await inquiry.world.history.submoduleMoves(parents[0] ?? commit, commit)
    : []) {
    const path = posix.join(line.path, move.path);
    const phase = `searching inside ${path}`;
    const bump = line.snapshot(commit);
    const snapshot = (pin: string): Snapshot =>
      pin === move.to ? bump : withEdit(bump, { op: "pin", commit: pin, path });
    if (markOf(inquiry.verdict(snapshot(move.from), { phase }), line) === "new") continue;
    const range = { tip: move.to, bases: [move.from], firstParent: line.firstParent };
    const outcome = await search(inquiry, {
      ...range,
      path,
      phase,
      snapshot,
      seeks: line.seeks,
      presumedOld: [],
    });
    if (outcome.type === "found") {
      const { inner, records } = await enterSubmodules(inquiry, {
        ...outcome,
        borrowed: [...outcome.borrowed, ...found.borrowed],
      });
      return { outer: found, inner, records: [found.record, ...records] };
    }
    const among = outcome.type === "stuck" ? outcome.ranked : [];
    const why =
      among.length > 1
        ? `${count(among.length, "commit")} cannot be told apart, likeliest ${among.slice(0, 3).map(shortId).join(", ")}`
        : outcome.type === "new-base" && outcome.commit === move.to
          ? `it goes back to an older commit, and so loses those up to ${shortId(move.from)}`
          : "its history between the two pins is cut off, or does not hold the change";
    inquiry.notes.push(`${shortId(commit)} moves the submodule \`${path}\`. Inside it, ${why}.`);
  }
  return { outer: found, inner: found, records: [found.record] };
}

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
    const saysReland =
      /\bre-?(land|appl|commit|submit)/i.test(subject) || /^Revert "Revert "(?!Revert )/.test(subject);
    const isReverted = followUps.at(-1)?.relation === "revert";
    if (saysReland ? namesIt || isReverted : isReverted && subject === original.subject) {
      followUps.push({ ...later, relation: "reland" });
    } else if (namesIt && /\brevert/i.test(subject)) followUps.push({ ...later, relation: "revert" });
  }
  return followUps;
}

/** A crash that comes and goes may be ours in another form, so a pass beside it proves less. */
function noteOtherCrashes(inquiry: Inquiry, runs: Run[], subject: string): void {
  const others = runs.filter((run) => isCrash(run.kind) && !shows(run, inquiry.standard.target));
  const [{ message = "", frames = [] } = {}] = others;
  if (others.length === 0) return;
  const place = frames[0]?.function === undefined ? "" : ` in ${frames[0].function}`;
  inquiry.notes.push(
    `${subject} never showed this crash, but it crashed otherwise in ${others.length} of ${runs.length} runs: ${message}${place}. That may be the same bug, and older.`,
  );
}

function noteWeaknesses(inquiry: Inquiry, { line, parents }: Found): void {
  const { standard, world } = inquiry;
  const runs = parents.flatMap((parent) => inquiry.seen(line.snapshot(parent))?.runs ?? []);
  if (line.seeks === "crash" && runs.some((run) => run.kind === "pass" && isNearLimit(run, standard))) {
    inquiry.notes.push(
      "The parent comes close to the limit too, so this commit may only be the last straw. A limit halfway between the good and the bad ref says more.",
    );
  }
  if (line.seeks === "crash") noteOtherCrashes(inquiry, runs, "The parent");
  const [error, atGood] = [
    runs,
    world.question.good.flatMap((good) => inquiry.seen(plain(good))?.runs ?? []),
  ].map((each) => each.find(isError));
  if (line.seeks === "crash" && error && atGood && !sameCrash(error, atGood)) {
    inquiry.expectedError = atGood;
    inquiry.notes.push(
      `The parent rejects the input with another error than the good ref does, which could hide an older crash: ${error.message}`,
    );
  }
}

export async function describeFinding(
  inquiry: Inquiry,
  { outer, inner }: Finding,
  revert: RevertOutcome,
  tip: string,
): Promise<Culprit> {
  const { history } = inquiry.world;
  const { commit, parents, earlierForm, line } = inner;
  const info = await history.describe(commit);
  noteWeaknesses(inquiry, inner);
  return {
    ...info,
    reasons: inner.reasons(commit),
    revert,
    parents,
    submodule: inner === outer ? null : { path: line.path, bump: await history.describe(outer.commit) },
    borrowed: await Promise.all(inner.borrowed.map((each) => history.describe(each))),
    earlierForm: earlierForm
      ? { crash: earlierForm.crash, changedAt: await history.describe(earlierForm.changedAt) }
      : null,
    followUps: followUpsOf(info, await history.mentions(commit, inner === outer ? tip : line.tip)),
  };
}

/** Such as "does not build: a.cpp:3: error: …". */
export function whyUntestable(inquiry: Inquiry, snapshot: Snapshot): string | undefined {
  const seen = inquiry.seen(snapshot);
  if (seen?.build.status === "unavailable") return "has no prebuilt compiler";
  if (seen?.build.status === "failed") return `does not build: ${seen.build.error}`;
  const run = seen?.runs.find(({ kind }) => kind !== "pass");
  if (run === undefined) return undefined;
  const place = run.frames[0]?.function === undefined ? "" : ` in ${run.frames[0].function}`;
  return `${isCrash(run.kind) ? "crashes in another way" : `gives a ${KIND_NAMES[run.kind]}`}: ${run.message}${place}`;
}

export async function describeStuck(
  inquiry: Inquiry,
  stuck: Stuck,
): Promise<Pick<Conclusion, "candidates" | "suspects"> & { reason: string }> {
  const { line, ranked, record, remarks } = stuck;
  const others = [...record.candidates.slice(0, -1), ...line.presumedOld];
  const examples = others.flatMap((commit) => {
    const why = whyUntestable(inquiry, line.snapshot(commit));
    return why === undefined ? [] : [`${shortId(commit)} ${why}`];
  });
  const top = shortId(record.news.at(-1) ?? line.tip);
  const before = ranked.length > 1 ? `The ${count(ranked.length - 1, "commit")} before it` : "Its parent";
  const cure = inquiry.canEdit
    ? "If you have a fix that makes them testable, add it with `--patch` and run again."
    : "Add `--build` and run again.";
  const suspects = ranked.slice(0, SUSPECTS_DESCRIBED).map(async (commit) => ({
    ...(await inquiry.world.history.describe(commit)),
    reasons: stuck.reasons(commit),
  }));
  return {
    reason: [
      `${top} is the first commit seen ${line.seeks === "crash" ? "to" : "not to"} crash. ${before} could not be tested${examples.length > 0 ? "." : ", or were skipped."}`,
      ...examples.slice(0, 1),
      ...remarks,
      cure,
    ].join("\n"),
    candidates: ranked,
    suspects: await Promise.all(suspects),
  };
}

/** What the bad ref does with these edits. */
export function testCure(inquiry: Inquiry, cured: Snapshot, phase: string): RevertOutcome {
  if (!inquiry.world.question.verify || !inquiry.canEdit) return "not-tried";
  const verdict = inquiry.verdict(cured, { phase, isProof: true });
  if (verdict === "good")
    noteOtherCrashes(inquiry, inquiry.seen(cured)?.runs ?? [], "With the cure, the bad ref");
  if (verdict !== "untestable") return verdict === "good" ? "fixes" : "still-crashes";
  if (inquiry.seen(cured)?.build.status === "conflicts") return "conflicts";
  const change = cured.edits.at(-1)?.op === "revert" ? "revert" : "fix";
  inquiry.notes.push(`The ${change} applies to the bad ref, but the result ${whyUntestable(inquiry, cured)}`);
  return "not-tried";
}
