// An incremental build is only a guess at a commit's compiler. If the Makefile misses a header, then here
//
//   good ── A ── B ── C ── bad       A changes only that header, and brings the crash
//
// the build of B may still hold the old object file. B then passes, and C is blamed. The same goes for a build that was
// stored when the machine was set up otherwise. Guesses are cheap and mostly right, so they steer the search. But the
// few verdicts that the answer rests on must come from trusted builds.
import { type Snapshot, testedCommit } from "../model/snapshot.js";
import type { BuildMode } from "../model/toolchain.js";
import { shortId } from "../text/format.js";
import { type Evidence, isGuess, type Observation } from "./evidence.js";
import type { Facts } from "./facts.js";
import { PATIENCE_MS } from "./repeats.js";
import { type JobRequest, type Request, requireJobs } from "./request.js";
import { type Criteria, verdictOrRepeats } from "./verdict.js";
import type { Verdicts } from "./verdicts.js";

/** Under `--clean auto`, every build is clean if the first clean one took less than this. */
export const QUICK_BUILD_MS = 2 * 60_000;

/**
 * How to build a snapshot. `clean` starts from nothing, but still takes a guess if the cache has one. Only `trusted`
 * refuses that.
 */
export function buildModeFor({ question, evidence }: Facts, snapshot: Snapshot): BuildMode {
  const seen = evidence.at(snapshot);
  // Under `--clean always` the evidence uses no guesses, so every build is a trusted one.
  // Further runs on a trusted compiler must not fall back on a guess that the cache still has.
  if (!evidence.usesGuesses || (seen !== undefined && !isGuess(seen))) return "trusted";
  // A revert that cures is what the answer will rest on, so building it clean at once saves building it twice.
  if (snapshot.commit === question.bad && snapshot.edits.length > 0) return "clean";
  // Where the good ref says what is right, every verdict depends on it.
  if (question.symptom.comparesEnds && question.good.includes(snapshot.commit)) return "clean";
  // How long the first clean build took. For a test script that builds the commit itself, that is its first run.
  const [firstCleanMs] = evidence.all().flatMap(({ build, runs }) => {
    if (question.isBuiltByTest) return build.trust === undefined ? [] : (runs[0]?.durationMs ?? []);
    return build.trust === "clean" && build.status === "ready" ? build.durationMs : [];
  });
  // Builds are clean until one has succeeded, since its duration decides whether incremental builds are worth the risk.
  if (firstCleanMs === undefined) return "clean";
  return question.clean === "auto" && firstCleanMs < QUICK_BUILD_MS ? "clean" : "incremental";
}

/** The job that tests a snapshot anew, on a compiler that is had in the same way. */
export function jobToRepeat(
  { question }: Facts,
  { snapshot, build, runs }: Observation,
): Omit<JobRequest, "mode"> {
  const ways = question.ways.filter((way) => way === build.source);
  return {
    snapshot,
    ways,
    // A guess may have had hundreds of runs, so only a few are repeated at first. The next decision asks for more if
    // the verdict needs them.
    repeats: { runs: Math.max(1, Math.min(runs.length, 3)), patienceMs: PATIENCE_MS },
  };
}

/**
 * Asks for jobs, and does not return, if any of the snapshots' runs were on a guess. `progress` only goes into the
 * request.
 */
export function requireTrusted(
  facts: Facts,
  snapshots: Snapshot[],
  progress: Pick<Request, "candidates" | "found">,
): void {
  // Only runs are confirmed. A failed build has none, so it is not made again here, even if it is a guess: it makes a
  // commit untestable, but never good or bad. Failures have their own retries. toolchain/run-build.ts builds clean
  // where stale files may be at fault, and retry.ts repeats those that an earlier run left in the journal.
  const guesses = snapshots
    .flatMap((snapshot) => facts.evidence.at(snapshot) ?? [])
    .filter((seen) => isGuess(seen) && seen.runs.length > 0);
  const jobs = guesses.map((seen) => ({ ...jobToRepeat(facts, seen), mode: "trusted" as const }));
  requireJobs(jobs, "confirming with a trusted build", progress);
}

/**
 * A build reads more of the machine than its key can cover. Say a header is upgraded overnight, and A crashes with it:
 *
 *   good ── A ── P ── B ── bad       P was built yesterday and passes; B is built today, and would be blamed
 *
 * A revert that cures rules that out. Without one, a stored build in the proof must not be older than every build that
 * shows the crash. This asks for it to be made again, and from then on all builds that are as old are guesses.
 */
export function requireBuiltSinceCrash(verdicts: Verdicts, proof: Snapshot[]): void {
  const { facts, evidence, criteria, candidates, found } = verdicts;
  const isBuilt = ({ build, runs }: Observation): boolean => build.source === "build" && runs.length > 0;
  const startOf = ({ build }: Observation): number => build.startedAt ?? 0;
  const crashing = evidence
    .all()
    .filter((seen) => isBuilt(seen) && seen.runs.some((run) => criteria.judge.verdictOf(run) === "bad"));
  if (crashing.length === 0) return;
  const notBefore = Math.min(...crashing.map(startOf));
  const jobs = proof
    .flatMap((snapshot) => evidence.at(snapshot) ?? [])
    .filter((seen) => isBuilt(seen) && (seen.build.cached || seen.isEarlier) && startOf(seen) < notBefore)
    .map((seen) => ({ ...jobToRepeat(facts, seen), mode: "trusted" as const, notBefore }));
  requireJobs(jobs, "confirming with a new build", { candidates, found });
}

/** If one guess was wrong, the others may be too. This says so for the user, or is undefined if none was seen to be. */
export function findContradiction(evidence: Evidence, criteria: Criteria): string | undefined {
  const outcomeOf = (seen: Observation): string | undefined => {
    if (seen.build.status === "unavailable") return undefined;
    if (seen.build.status === "failed") return "does not build";
    const verdict = verdictOrRepeats(seen, criteria);
    return typeof verdict === "string" ? `is ${verdict}` : undefined;
  };
  for (const { guess, trusted } of evidence.checkedGuesses()) {
    const [guessed, truth] = [outcomeOf(guess), outcomeOf(trusted)];
    if (guessed === undefined || truth === undefined || guessed === truth) continue;
    const name = `${shortId(testedCommit(guess.snapshot))}${guess.snapshot.edits.length > 0 ? ", with its edits," : ""}`;
    return `By an incremental or stored build, ${name} ${guessed}, but by a trusted one it ${truth}. So no such guess counts, and all further builds are trusted ones.`;
  }
  return undefined;
}
