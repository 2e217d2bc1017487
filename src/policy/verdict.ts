// From the runs on one build to a verdict on it. Later evidence can change the criteria, so verdicts are never stored.
import type { Repeats, Run } from "../model/run.js";
import type { Measurement, RunJudge } from "../symptoms/symptom.js";
import { Evidence, type Observation } from "./evidence.js";
import { type Flakiness, isPass, withFewerPasses } from "./flakiness.js";
import { isEnough, PATIENCE_MS } from "./repeats.js";
import { MOST_RUNS_AT_LIMIT, weighBadRuns } from "./stalls.js";

export type Verdict = "good" | "bad" | "untestable";

export interface Criteria {
  judge: RunJudge;
  /** The fraction of a bad commit's runs that are bad, as estimated at the bad ref. */
  badShare: number;
  /** Null while the crash has shown on every run. */
  flakiness: Flakiness | null;
  /** The bad ref crashes in several ways, so a commit that shows another crash may show ours on its next run. */
  crashVaries: boolean;
  /** The passes of a proof that cost next to nothing beside a build: see `affordablePasses`. */
  affordablePasses: number;
}

/** The verdicts on a flaky crash rest on their repeats, so those may take longer. */
export const FLAKY_PATIENCE_MS = 30 * 60_000;

/**
 * The commits that the answer rests on are run more often than a probe. A crash that shows nine times in ten often
 * looks deterministic at the bad ref, and these repeats are what finds that out. In a proof, a good commit is
 * asked for this many passes. Fewer do where runs are slow (repeats.ts), or where some fail in another way.
 */
export const PROOF_PASSES = 8;
/** The runs that a bad commit gets in a proof. One crash is enough, and the other runs show whether it is flaky. */
const PROOF_RUNS_IF_BAD = 5;

/** Runs to spend on a commit that shows another crash, in the hope that one of them gets past it. */
const OTHER_CRASH_RUNS = 3;
const VARYING_CRASH_RUNS = 12;

function measuredVerdict(runs: Run[], hasNoCompiler: boolean, by: Measurement): Verdict | Repeats {
  const wanted = { runs: by.runsWanted(runs), patienceMs: PATIENCE_MS };
  return hasNoCompiler || isEnough(runs, wanted)
    ? by.verdictOf(runs)
    : { ...wanted, runs: wanted.runs - runs.length };
}

/** The verdict, or the further runs that it needs. `isProof`: the answer will rest on it. */
export function verdictOrRepeats(
  seen: Pick<Observation, "build" | "runs"> | undefined,
  { judge, badShare, flakiness, crashVaries, affordablePasses }: Criteria,
  isProof = false,
): Verdict | Repeats {
  const all = seen?.runs ?? [];
  // One run found that the build lacks a program or a header that the command needs. Its other runs do not count
  // either. They may have used the machine's installed copy unnoticed: reproducer/uses-build.ts can look for a name only
  // once an earlier job has shown that the command uses it.
  if (all.some(({ missingCompiler }) => missingCompiler)) return "untestable";
  const badRuns = weighBadRuns(all, judge, badShare, isProof);
  const runs = badRuns === "stalls" ? all.filter((run) => judge.verdictOf(run) !== "bad") : all;
  const verdicts = runs.map((run) => judge.verdictOf(run));
  const patienceMs = flakiness === null ? PATIENCE_MS : FLAKY_PATIENCE_MS;
  const hasNoCompiler = seen !== undefined && seen.build.status !== "ready";
  if (judge.measurement) return measuredVerdict(runs, hasNoCompiler, judge.measurement);
  const isDone = (wanted: number): boolean => hasNoCompiler || isEnough(runs, { runs: wanted, patienceMs });
  const repeatUpTo = (wanted: number): Repeats => ({
    runs: wanted - runs.length,
    patienceMs,
    until: judge.target,
  });

  if (badRuns === "unsure")
    return hasNoCompiler || all.length >= MOST_RUNS_AT_LIMIT ? "untestable" : { runs: 1, patienceMs };

  // One crash outweighs any number of passes.
  if (verdicts.includes("bad"))
    return !isProof || isDone(PROOF_RUNS_IF_BAD)
      ? "bad"
      : { runs: PROOF_RUNS_IF_BAD - runs.length, patienceMs };

  const passes = verdicts.filter(isPass).length;
  const forProbe = flakiness?.passesRequired ?? 1;
  // A probe that passed by luck is found out by the proof, but nothing checks the proof, so it takes twice the passes.
  // So does a borderline commit, which passed close to the limit of time or memory and may go over it next time.
  const forProof = Math.max(PROOF_PASSES, 2 * forProbe, isProof && flakiness === null ? affordablePasses : 0);
  const wanted = isProof || verdicts.includes("borderline") ? forProof : forProbe;
  if (passes >= wanted) return "good";
  if (passes === runs.length) {
    if (!isDone(wanted)) return repeatUpTo(wanted);
    return passes > 0 ? "good" : "untestable";
  }

  // Some runs failed in another way. An ordinary error would only happen again, so it gets no more tries. Another crash
  // may come and go, so we allow at least twice as many runs as the passes needed. For a commit that has never passed,
  // we aim only for a probe's passes, since it is unlikely to reach a proof's.
  const tries = verdicts.includes("other-crash")
    ? Math.max(crashVaries ? VARYING_CRASH_RUNS : OTHER_CRASH_RUNS, 2 * (passes > 0 ? wanted : forProbe))
    : 1;
  if (!isDone(tries)) return repeatUpTo(tries);
  // After those tries a probe's passes are enough, even for a proof. The report then warns if there was another
  // crash (findings.ts), but not if it was an ordinary error.
  return passes >= forProbe ? "good" : "untestable";
}

/** The flakiness as the report states it. */
export function reportedFlakiness(evidence: Evidence, criteria: Criteria): Flakiness | null {
  const proved = evidence.all().filter((seen) => verdictOrRepeats(seen, criteria, true) === "good");
  const passCounts = proved.map(({ runs }) => runs.length);
  return criteria.flakiness && withFewerPasses(criteria.flakiness, passCounts);
}
