// What runs mean. Later evidence can change that, so verdicts are never stored.
import { sameCrash, shows } from "../crash/same-crash.js";
import { type Diagnosis, isCrash, type Target } from "../crash/types.js";
import type { Limits, Run } from "../oracle/types.js";
import type { Observation } from "./evidence.js";
import { isEnough, type Repeats } from "./repeats.js";
import type { Result } from "./result.js";

export type Verdict = "good" | "bad" | "untestable";

export interface Standard {
  target: Target;
  limits: Limits;
  /** The good ref rejects the input, so rejecting it politely is good. */
  errorsAreGood: boolean;
  /** If set, only this error is good. */
  goodError?: Diagnosis;
  /** Null while the crash has shown on every run. */
  flakiness: Result["flakiness"];
  /** The bad ref crashes in several ways, so another crash may be ours on the next run. */
  varies: boolean;
}

/** Time that repeats on one commit may take. A flaky crash gets more, because its verdicts rest on them. */
export const PATIENCE_MS = 60_000;
const FLAKY_PATIENCE_MS = 30 * 60_000;

const MISS_CHANCE = 0.001;
const MOST_PASSES = 300;
/** A crash that shows nine times in ten often passes for deterministic, so the runs of a proof are repeated. */
const PROOF_PASSES = 8;
const PROOF_CRASHES = 5;
const NEAR_LIMIT = 0.8;

export const isError = ({ kind }: Run): boolean => kind === "compile-error" || kind === "link-error";

function isClean(
  run: Run,
  { target, errorsAreGood, goodError }: Pick<Standard, "target" | "errorsAreGood" | "goodError">,
): boolean {
  const isGoodError = errorsAreGood && isError(run) && sameCrash(run, goodError ?? run);
  return !shows(run, target) && (run.kind === "pass" || isGoodError);
}

/** Whether a run that ended well could have gone past the limit that is hunted. */
export function isNearLimit(run: Run, { target, limits }: Standard): boolean {
  const kind = target.like?.kind ?? target.kind;
  if (kind === "oom") return run.peakMemoryBytes >= NEAR_LIMIT * limits.memoryBytes;
  return kind === "timeout" && run.durationMs >= NEAR_LIMIT * limits.timeoutMs;
}

/** How often the crash shows where it shows at all. Old commits may show it less than the bad ref: the lower rate counts. */
export function measureFlakiness(
  badEnd: Run[],
  others: Run[][],
  standard: Pick<Standard, "target" | "errorsAreGood">,
): Standard["flakiness"] {
  const tally = (runs: Run[]): { crashes: number; runs: number } => {
    const crashes = runs.filter((run) => shows(run, standard.target)).length;
    return { crashes, runs: crashes + runs.filter((run) => isClean(run, standard)).length };
  };
  const [atEnd, elsewhere] = [tally(badEnd), tally(others.filter((runs) => tally(runs).crashes > 0).flat())];
  const rate = Math.min(...[atEnd, elsewhere].map(({ crashes, runs }) => (runs > 0 ? crashes / runs : 1)));
  if (rate === 1) return null;
  // The rate is itself a guess, so we allow for half of it.
  const passesRequired = Math.min(MOST_PASSES, Math.ceil(Math.log(MISS_CHANCE) / Math.log(1 - rate / 2)));
  const missChance = (1 - rate / 2) ** passesRequired;
  return {
    crashes: atEnd.crashes + elsewhere.crashes,
    runs: atEnd.runs + elsewhere.runs,
    passesRequired,
    missChance,
  };
}

/** The verdict, or the further runs that it needs. A proof needs more of them than a probe does. */
export function judge(
  seen: Pick<Observation, "build" | "runs"> | undefined,
  standard: Standard,
  isProof = false,
): Verdict | Repeats {
  const { target, flakiness, varies } = standard;
  const runs = seen?.runs ?? [];
  const patienceMs = flakiness === null ? PATIENCE_MS : FLAKY_PATIENCE_MS;
  const isOver = (wanted: number): boolean =>
    (seen !== undefined && seen.build.status !== "ready") || isEnough(runs, { runs: wanted, patienceMs });
  if (runs.some((run) => shows(run, target))) {
    return !isProof || isOver(PROOF_CRASHES) ? "bad" : { runs: PROOF_CRASHES - runs.length, patienceMs };
  }
  const clean = runs.filter((run) => isClean(run, standard));
  const passes = flakiness?.passesRequired ?? 1;
  const isDelicate = isProof || clean.some((run) => isNearLimit(run, standard));
  const wanted = isDelicate ? Math.max(PROOF_PASSES, 2 * passes) : passes;
  if (clean.length >= wanted) return "good";
  if (clean.length === runs.length) {
    if (isOver(wanted)) return clean.length > 0 ? "good" : "untestable";
    return { runs: wanted - runs.length, patienceMs, until: target };
  }
  // Another crash may come and go, and let a later run through. An error does not.
  const tries = runs.some(({ kind }) => isCrash(kind))
    ? Math.max(3, varies ? 12 : 0, 2 * (clean.length > 0 ? wanted : passes))
    : 1;
  if (isOver(tries)) return clean.length >= passes ? "good" : "untestable";
  return { runs: tries - runs.length, patienceMs, until: target };
}
