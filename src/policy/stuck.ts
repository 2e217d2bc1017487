// The honest "cannot tell": which commits are left, why they could not be tested, and what the user can do about it.
import { rejectsInput } from "../diagnosis/unknown-options.js";
import type { Contrast } from "../model/contrast.js";
import { type Diagnosis, isCrash } from "../model/diagnosis.js";
import { itemAt, required } from "../model/invariant.js";
import { plain, type Snapshot } from "../model/snapshot.js";
import { boundaryOf, commitAt } from "../search/graph.js";
import { contrasted } from "../symptoms/contrast.js";
import { count, KIND_NAMES, shortId } from "../text/format.js";
import type { Stuck } from "./bisection.js";
import { type Conclusion, conclusion } from "./conclusion.js";
import type { Observation } from "./evidence.js";
import type { Question } from "./facts.js";
import { Verdicts } from "./verdicts.js";

const SUSPECTS_DESCRIBED = 10;

/** Such as "Segmentation fault in fold_branch". */
export function messageAndPlace({ message, frames }: Diagnosis): string {
  const name = frames[0]?.function;
  return name === undefined ? message : `${message} in ${name}`;
}

/** Such as "does not build: a.cpp:3: error: …". Undefined if nothing is known against the snapshot. */
export function whyUntestable(verdicts: Verdicts, snapshot: Snapshot): string | undefined {
  return whyNoResult(verdicts.seen(snapshot), verdicts.criteria.judge.target.contrast);
}

export function whyNoResult(seen: Observation | undefined, contrast?: Contrast): string | undefined {
  const when = seen?.isEarlier ? " (in an earlier run)" : "";
  if (seen?.build.status === "unavailable") return `has no prebuilt compiler${when}`;
  if (seen?.build.status === "failed") return `does not build${when}: ${seen.build.error}`;
  const failed = seen?.runs.map((each) => contrasted(each, contrast)).find(({ kind }) => kind !== "pass");
  if (failed?.unknownOptions) return `does not know an option of the command${when}: ${failed.message}`;
  const run = failed ?? seen?.runs.find(({ printed }) => printed)?.printed;
  if (run === undefined) return undefined;
  const what = isCrash(run.kind) ? "crashes in another way" : `gives a ${KIND_NAMES[run.kind]}`;
  return `${what}${when}: ${messageAndPlace(run)}`;
}

/** The commits on both sides of the candidates. If a verdict on one of them is wrong, so is the list. */
export function edgesOf({ bisection, state: { graph, position } }: Stuck): Snapshot[] {
  return [commitAt(graph, position.top), ...boundaryOf(graph, position.candidates)].map(bisection.snapshot);
}

/** The oldest candidate that crashes in another way. One bug can show in several ways, so it may be the culprit. */
function firstToFail(verdicts: Verdicts, { bisection, record }: Stuck): string | undefined {
  const { judge } = verdicts.criteria;
  const crashesOtherwise = (commit: string): boolean =>
    verdicts.runsAt(bisection.snapshot(commit)).some((run) => judge.verdictOf(run) === "other-crash");
  // The report will contrast this crash with the bad ref's, and suggest `--any-crash`. That makes sense only if one
  // particular crash is sought. With `--match` alone the target has no `like`, and the user's pattern says what counts.
  const seeksCrash =
    bisection.seeks === "crash" && isCrash(judge.diagnosis.kind) && judge.target.like !== undefined;
  return seeksCrash ? record.candidates.slice(0, -1).find(crashesOtherwise) : undefined;
}

export async function describeStuck(
  verdicts: Verdicts,
  stuck: Stuck,
): Promise<Pick<Conclusion, "candidates" | "suspects"> & { reason: string }> {
  const { bisection, ranked, record, remarks, reasons, reason } = stuck;
  const failing = firstToFail(verdicts, stuck);
  const examples = [...record.candidates.slice(0, -1), ...bisection.presumedOld].flatMap((commit) => {
    const why = whyUntestable(verdicts, bisection.snapshot(commit));
    return why === undefined ? [] : [`${shortId(commit)} ${why}`];
  });
  const firstNew = shortId(required(record.news.at(-1), "a new commit"));
  const before = ranked.length > 1 ? `The ${count(ranked.length - 1, "commit")} before it` : "Its parent";
  const advice = verdicts.evidence.canBuild
    ? "If you have a fix that makes them testable, add it with `--patch` and run again."
    : "Add `--build` or `--preset`, and run again.";
  const suspects = ranked.slice(0, SUSPECTS_DESCRIBED).map(async (commit) => ({
    ...(await verdicts.history.describe(commit)),
    reasons: reasons(commit),
  }));
  const lastOld = boundaryOf(stuck.state.graph, stuck.state.position.candidates).map(shortId).join(", ");
  const lacksCompiler = (commit: string): boolean =>
    [undefined, "unavailable"].includes(verdicts.seen(bisection.snapshot(commit))?.build.status);
  const isGap =
    !verdicts.evidence.canBuild && ranked.length > 1 && record.candidates.slice(0, -1).every(lacksCompiler);
  const seen = isGap
    ? [`The range that is left is ${lastOld}..${firstNew}. No commit inside it is prebuilt.`]
    : failing === undefined
      ? [
          `${firstNew} is the first commit seen ${bisection.seeks === "crash" ? "to" : "not to"} crash. ${before} could not be tested${examples.length > 0 ? "." : ", or were skipped."}`,
          ...examples.slice(0, 1),
        ]
      : [
          `${shortId(failing)} is the first commit seen to fail, but it ${whyUntestable(verdicts, bisection.snapshot(failing))}`,
          `${firstNew} is the first seen to crash as the bad ref does. ${before} could not be tested.`,
          "If you know that both crashes are one bug, add `--any-crash` and run again.",
        ];
  return {
    reason: reason ?? [...seen, ...remarks, advice].join("\n"),
    candidates: ranked,
    suspects: await Promise.all(suspects),
  };
}

/**
 * If the input is invalid, an ordinary error is the right behaviour. But errors count as good only if the good ref
 * gives one too. So this suggests a commit that gave an error as a good ref, in case the user knows that it is right.
 */
function hintOnInvalidInput(verdicts: Verdicts): string {
  const rejecting = verdicts.evidence
    .all()
    .find(({ runs, snapshot }) => snapshot.edits.length === 0 && runs.some(rejectsInput))?.snapshot;
  if (rejecting === undefined) return "";
  return `\n${shortId(rejecting.commit)} ${whyUntestable(verdicts, rejecting)}\nIf the input deserves that error, add that commit with \`--good\`.`;
}

export function goodRefCrashes({ find }: Question, good: string): Conclusion {
  const advice =
    find === "fix" ? "It has no fix yet." : "Name an older commit with `--good`; the builds so far are kept.";
  return conclusion("always-crashes", {
    reason: `The good ref ${shortId(good)} crashes in the same way. ${advice}`,
    restsOn: [plain(good)],
  });
}

/** The answer where the search for the first culprit got stuck. */
export async function concludeStuck(verdicts: Verdicts, stuck: Stuck): Promise<Conclusion> {
  const { question } = verdicts;
  const known = {
    ...(await describeStuck(verdicts, stuck)),
    records: [stuck.record],
    restsOn: edgesOf(stuck),
  };
  const reduceOn = { crashing: plain(question.bad) };
  if (stuck.sawOld) return conclusion("ambiguous", { ...known, reduceOn });

  // No commit was good, and the merge base is untestable. A good ref on a branch of its own may be testable all the same.
  const atGoodRefs = verdicts
    .narrowedTo(stuck.record.candidates)
    .ofAll(question.good.map(plain), { phase: "testing the good ref" });
  // Where the prebuilt compilers are listed, an old commit without one is no fault of the user's.
  if (question.catalog && !verdicts.evidence.canBuild && !atGoodRefs.includes("bad"))
    return conclusion("ambiguous", { ...known, reduceOn });
  if (atGoodRefs.includes("good")) {
    const reason = `${known.reason}\nThe merge base cannot be tested either, so the good branch may instead have a fix.`;
    return conclusion("ambiguous", { ...known, reduceOn, reason });
  }
  const crashing = question.good[atGoodRefs.indexOf("bad")];
  if (crashing !== undefined) return goodRefCrashes(question, crashing);
  const base = plain(itemAt(stuck.bisection.presumedOld, 0));
  // The crash may be older than the option that shows it, so the commit that adds the option is only a candidate.
  if (verdicts.runsAt(base).some((run) => run.unknownOptions))
    return conclusion("ambiguous", { ...known, reduceOn });
  // With no good commit, the culprit need not be among the candidates at all, so the answer is not `ambiguous`. It names
  // what stands in the way at the start of the range: another crash, or a build that fails.
  const crashes = verdicts.runsAt(base).some(({ kind }) => isCrash(kind));
  const problem = `No commit was seen to be good. The start of the range, ${shortId(base.commit)}, ${whyUntestable(verdicts, base)}`;
  const advice = crashes
    ? "Name an older commit with `--good`."
    : "Adapt the recipe to old commits, add a fix with `--patch`, or name a newer `--good`.";
  return conclusion(crashes ? "always-crashes" : "cannot-build", {
    ...known,
    reason: `${problem}\n${advice}${hintOnInvalidInput(verdicts)}`,
  });
}
