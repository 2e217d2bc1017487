// The policy: from all that has been observed, either the jobs to run next or the answer.
//
// It is a bisection in which a probe may take hours, may not build, and may crash for another reason. Take this range,
// where C brought the crash and the commits marked x do not build:
//
//   good ── A ── B ── Cx ── Dx ── E ── F ── bad
//
// 1. The bad ref is built and run several times. That shows what to look for, and whether it is flaky (criteria.ts).
// 2. Probes halve the weight of the candidates, where a commit weighs more the more it has to do with the crash
//    (narrow.ts, and search/). Here B turns out good, E bad, and C and D untestable. git would stop at this point.
// 3. E ends the untestable stretch, so it is cherry-picked onto C and D, and they are searched again (untestable.ts).
// 4. C must crash again, and its parent B must pass several times (narrow.ts).
// 5. C is reverted at the bad ref. If the crash stays, the search goes on for a second culprit (culprits.ts).
// 6. The builds that the answer rests on are made again from nothing, unless they were made so (trust.ts).
//
// The code reads as if every verdict were at hand. Where one is not, `Verdicts` throws `JobsNeeded`, which `decide`
// turns into its result. The caller runs those jobs, adds what they saw to the journal, and calls `decide` again, which
// starts from the top. So the policy has no state: a resumed run is like any other, and a verdict that later runs
// overturn, as when a crash turns out to be flaky, needs no undoing.
//
// The loop reaches `decide` through three wrappers, each of which may change the facts that it passes on:
//
//   decideWithPrebuilt               settles which prebuilt compilers count (prebuilt.ts)
//   decideWithOrWithoutGood          finds a good ref if none was given (step-back.ts)
//   decideDespiteMissingSubmodules   decides again if a missing submodule may be to blame (missing-submodules.ts)
import { itemAt } from "../model/invariant.js";
import { withoutChangedCompiler } from "./changed-compiler.js";
import type { Conclusion } from "./conclusion.js";
import { criteriaFromEnds } from "./criteria.js";
import { findCulprits, hasCulprit } from "./culprits.js";
import type { Facts } from "./facts.js";
import { findFix } from "./fix.js";
import { recheckEarlierRuns } from "./recheck.js";
import { JobsNeeded, type Request } from "./request.js";
import { retryEarlierFailures } from "./retry.js";
import { findContradiction, requireTrusted } from "./trust.js";
import type { Criteria } from "./verdict.js";
import { Verdicts } from "./verdicts.js";

export type Decision = {
  /** Missing until the bad ref has shown what to look for. */
  criteria?: Criteria;
  /** Tells the user why the guesses were dropped, if they were. */
  contradiction?: string;
} & ({ request: Request } | { conclusion: Conclusion });

async function conclude(verdicts: Verdicts): Promise<Conclusion> {
  const { find, good, bad } = verdicts.question;
  const { judge } = verdicts.criteria;
  const found =
    find === "fix" ? await findFix(verdicts, itemAt(good, 0), bad, "found") : await findCulprits(verdicts);
  const onPrebuilt = verdicts.trustsPrebuilt
    ? []
    : ["A prebuilt compiler behaved unlike our build of the same commit, so only builds were counted."];
  return { ...found, crash: judge.diagnosis, notes: [...found.notes, ...onPrebuilt, ...judge.notes] };
}

/** Asks for jobs, and does not return, if the answer rests on a guess or on what an earlier run saw. */
export async function checkedAnswer(
  facts: Facts,
  criteria: Criteria | undefined,
  answer: Conclusion,
): Promise<Decision> {
  await retryEarlierFailures(facts, criteria, answer);
  requireTrusted(facts, answer.restsOn, { candidates: answer.candidates.toReversed() });
  recheckEarlierRuns(facts, criteria, answer);
  return { criteria, conclusion: criteria ? await withoutChangedCompiler(facts, criteria, answer) : answer };
}

export async function decide(facts: Facts): Promise<Decision> {
  let criteria: Criteria | undefined;
  const checked = (answer: Conclusion): Promise<Decision> => checkedAnswer(facts, criteria, answer);
  try {
    const fromEnds = await criteriaFromEnds(facts);
    if ("status" in fromEnds) return await checked(fromEnds);
    criteria = fromEnds;

    const contradiction = facts.evidence.usesGuesses
      ? findContradiction(facts.evidence, criteria)
      : undefined;
    if (contradiction !== undefined) {
      const decision = await decide({ ...facts, evidence: facts.evidence.withoutGuesses() });
      return { ...decision, contradiction };
    }

    const first = await conclude(new Verdicts(facts, criteria));
    if (first.stricterJudge === undefined) return await checked(first);

    // The symptom doubts that the culprit's parents are really good. Say they reject the input with another error than
    // the good ref does: that error may hide the crash, and the stricter judge calls such commits untestable. If it
    // finds a culprit too, that one is proved by better evidence. If it finds none, the first answer stands.
    const strict = new Verdicts(facts, { ...criteria, judge: first.stricterJudge });
    // Only the search for a culprit has a cheap form, `hasCulprit`. That for a fix is made in full.
    const seeksFix = facts.question.find === "fix" || first.status === "missing-fix";
    const hasAnswer = seeksFix ? (await conclude(strict)).status === first.status : await hasCulprit(strict);
    if (!hasAnswer) return await checked(first);
    criteria = strict.criteria;
    return await checked(await conclude(strict));
  } catch (error) {
    if (!(error instanceof JobsNeeded)) throw error;
    return { criteria, request: error.request };
  }
}
