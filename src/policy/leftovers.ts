// A run that passes may leave something behind that makes every later run pass: an object file that make finds, or an
// entry in the compiler's own cache. The order of the probes then decides their verdicts:
//
//   good ── A ── C ── B ── bad       the bad ref crashes and A passes; from then on, so do B and the revert
//
// The bad ref would be blamed, with a revert that seems to cure. So the crash must have been seen after a pass.
import { type Snapshot, snapshotKey } from "../model/snapshot.js";
import { isEnough, PATIENCE_MS } from "./repeats.js";
import { FLAKY_PATIENCE_MS, PROOF_PASSES } from "./verdict.js";
import type { Verdicts } from "./verdicts.js";

/**
 * This many runs before the first pass mean that the crash began as a steady one. It is fewer than the bad ref normally
 * gets, since a slow crash is run no more than three times (repeats.ts).
 */
const STEADY_START = 3;
/**
 * The tries that a steady crash gets to show again. Giving up costs the answer, so they are twice the passes that clear a
 * commit. They end at the first crash, which is normally the first try.
 */
const STEADY_TRIES = 2 * PROOF_PASSES;
const REASON =
  "Since the first run that passed, no run has failed, not even on a commit that failed before. So a run may leave something behind, such as an object file or an entry in a compiler's cache.\n" +
  "Have the command start from nothing each time, as `make -B` does, and run again.";

/** Undefined if the order of the runs cannot explain their results. `failing` is the bad side of a proof. */
export function doubtOrder(verdicts: Verdicts, failing: Snapshot): string | undefined {
  const { judge, flakiness } = verdicts.criteria;
  // The two sides of a measured step take turns anyway.
  if (judge.measurement !== undefined) return undefined;
  const all = verdicts.evidence.runsInOrder();
  const firstPass = all.findIndex(({ run }) => judge.verdictOf(run) === "good");
  const since = all.slice(firstPass + 1);
  if (since.some(({ run }) => judge.verdictOf(run) === "bad")) return undefined;
  const tries = since.flatMap(({ snapshot, run }) =>
    snapshotKey(snapshot) === snapshotKey(failing) ? run : [],
  );
  // Each try that passes makes the crash look flakier. If it began as a steady one, that must not raise their number.
  const repeats =
    firstPass >= STEADY_START || flakiness === null
      ? { runs: STEADY_TRIES, patienceMs: PATIENCE_MS }
      : { runs: flakiness.passesRequired, patienceMs: FLAKY_PATIENCE_MS };
  if (isEnough(tries, repeats)) return REASON;
  // A compiler that can no longer be had cannot be tried again.
  if (verdicts.seen(failing)?.build.status !== "ready") return undefined;
  return verdicts.ask([verdicts.jobWith(failing, { ...repeats, until: judge.target })], {
    phase: "confirming",
  });
}
