// Wrong code and a slowdown show only beside a good commit. Tonight's is compared with the newest that passed, whose
// build is usually in the cache. Both are run tonight, so that both meet the same machine.
import { dispatch, type JobContext } from "../../jobs/dispatch.js";
import type { Ref } from "../../model/result.js";
import type { Run } from "../../model/run.js";
import { plain } from "../../model/snapshot.js";
import { waysOf } from "../../model/toolchain.js";
import { isEnough, PATIENCE_MS } from "../../policy/repeats.js";
import { targetOf } from "../../settings/target.js";
import { contrasted, looksCured } from "../../symptoms/contrast.js";
import { symptomFor } from "../../symptoms/table.js";
import type { CorpusEntry } from "./searches.js";

const RUNS = 10;

export function needsComparison({ settings }: CorpusEntry): boolean {
  return settings.run !== undefined || settings.expect === "slowdown";
}

/** Tonight's runs, of which the bad ones have the symptom's kind. A sentence if there is nothing to compare with. */
export async function comparedRuns(
  context: JobContext,
  entry: CorpusEntry,
  [tip, good]: [Ref, Ref | undefined],
  signal: AbortSignal,
): Promise<Run[] | string> {
  const { reproducer, settings, memory } = entry;
  const wanted = { runs: Math.max(RUNS, memory.crashing?.passesRequired ?? 0), patienceMs: PATIENCE_MS };
  const runsAt = async ({ commit }: Ref): Promise<Run[]> => {
    const snapshot = plain(commit);
    const stored = (): Run[] =>
      context.journal.evidence(reproducer).withoutGuesses().at(snapshot)?.runs ?? [];
    const repeats = { ...wanted, runs: wanted.runs - stored().length };
    const ways = waysOf(context.workspace.settings);
    if (!isEnough(stored(), wanted))
      await dispatch(context, { snapshot, ways, mode: "trusted", repeats }, reproducer, [], signal);
    return stored();
  };
  const atBadRef = await runsAt(tip);
  // With no good commit, the first night sets what is right. But a known regression must not pass for want of one.
  if (good === undefined)
    return memory.crashing
      ? "No good commit is known to compare with. Name one with `--good`, or with `good` in its file."
      : atBadRef;
  const atGood = await runsAt(good);
  if (!atGood.some(({ kind }) => kind === "pass"))
    return `${good.name} does not build or does not compile it, so there is nothing to compare with.`;
  const asked = targetOf(settings);
  const judge = symptomFor(asked).calibrate({
    asked,
    limits: reproducer.conditions,
    atBadRef,
    allRuns: [...atBadRef, ...atGood],
    atGoodRef: () => atGood,
  });
  const contrast = judge?.target.contrast;
  // A test is often added while its miscompile is still open. The night on which it is cured must not raise an alert.
  return looksCured(contrast) ? atBadRef : atBadRef.map((run) => contrasted(run, contrast));
}
