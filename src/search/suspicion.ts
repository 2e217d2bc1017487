// Weighs the commits of a range by how much they have to do with the crash.
//
// Each prior has a fixed share of the weight, which it divides among the commits that it suspects, and one prior
// suspects every commit. Multiplying weights would let one wrong clue push the culprit arbitrarily far down. With
// shares, the culprit keeps its part of that last share, so wrong clues cost a few builds at most, and never the answer.
import { itemAt } from "../model/invariant.js";
import type { Clues } from "./clues.js";
import { rebuildsMuch } from "./nearby.js";
import { type Change, PRIORS } from "./priors.js";
import { weightAt, type Weights } from "./split.js";

export interface Suspicion {
  weights: Weights;
  /** Why the commit at this index is suspected, for the report. */
  reasons: (at: number) => string[];
  /** Whether the commit at this index makes an incremental build start nearly anew. */
  isCostly?: (at: number) => boolean;
}

/** With `--path`, the weight of a commit that touches none of the paths, beside one that does. It may still be the culprit. */
const OUTSIDE_PATHS = 0.001;
/** A prior whose only suspects are very weak, as when they are outside `--path`, does not give out its whole share. */
const LEAST_TOTAL = 0.1;

/** `changes` are by index in the graph. */
export function weigh(changes: Change[], clues: Clues, paths: string[], priors = PRIORS): Suspicion {
  const isInScope = ({ files }: Change): boolean =>
    paths.length === 0 || files.some((file) => paths.some((path) => `${file}/`.startsWith(`${path}/`)));
  const scope = new Float64Array(changes.map((change) => (isInScope(change) ? 1 : OUTSIDE_PATHS)));
  const applicable = priors.flatMap(({ share, scorer }) => {
    const scoring = scorer(clues);
    return scoring === undefined ? [] : [{ share, ...scoring }];
  });
  const weights = new Float64Array(changes.length);
  for (const { share, score } of applicable) {
    const scores = scope.map((factor, at) => score(itemAt(changes, at)) * factor);
    const total = Math.max(
      LEAST_TOTAL,
      scores.reduce((sum, value) => sum + value, 0),
    );
    scores.forEach((value, at) => (weights[at] = weightAt(weights, at) + (share * value) / total));
  }
  return {
    weights,
    isCostly: (at) => rebuildsMuch(itemAt(changes, at).files),
    reasons(at) {
      const change = itemAt(changes, at);
      return applicable.flatMap(({ score, reason }) => (score(change) > 0 ? (reason(change) ?? []) : []));
    },
  };
}
