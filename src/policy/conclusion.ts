import type { Result } from "../model/result.js";
import type { Snapshot } from "../model/snapshot.js";
import type { RunJudge } from "../symptoms/symptom.js";
import type { BisectRecord } from "./bisection.js";
import { type Facts, rangeOf } from "./facts.js";

/** The answer, before the reduction and the report. */
export interface Conclusion extends Pick<
  Result,
  "status" | "reason" | "crash" | "expectedCrash" | "culprits" | "candidates" | "suspects" | "notes"
> {
  records: BisectRecord[];
  /** The snapshots whose verdicts the answer rests on. None that has runs may be a guess: see `requireTrusted`. */
  restsOn: Snapshot[];
  /** The bad ref with the edits that were seen to cure it. */
  cure?: Snapshot;
  /** Where to reduce: a snapshot that crashes and, if one is known, its nearest neighbour that does not. */
  reduceOn?: { crashing: Snapshot; passing?: Snapshot };
  /** Set if the symptom doubts a culprit's parents. `decide` then searches again with it. */
  stricterJudge?: RunJudge;
}

export function conclusion(status: Result["status"], known: Partial<Conclusion>): Conclusion {
  return {
    status,
    reason: null,
    crash: null,
    expectedCrash: null,
    culprits: [],
    candidates: [],
    suspects: [],
    notes: [],
    records: [],
    restsOn: [],
    ...known,
  };
}

/** In place of an answer whose runs turn out not to be those of their commits. Then no verdict clears any commit. */
export async function withdrawn(
  { question, history }: Pick<Facts, "question" | "history">,
  { crash }: Conclusion,
  reason: string,
): Promise<Conclusion> {
  const candidates = (await history.graph(rangeOf(question))).commits.toReversed();
  return conclusion("ambiguous", { crash, candidates, reason });
}

export function withNotesFirst(notes: string[], concluded: Conclusion): Conclusion {
  return { ...concluded, notes: [...notes, ...concluded.notes] };
}
