// Runs the corpus on tonight's commit, and gives each reproducer its state.
import { isKnownCrash } from "../../diagnosis/same-alert.js";
import { diagnosisOf } from "../../diagnosis/same-crash.js";
import { dispatch, type JobContext } from "../../jobs/dispatch.js";
import { endedAtLimit, isError, type Target } from "../../model/diagnosis.js";
import { MachineFault } from "../../model/errors.js";
import { required } from "../../model/invariant.js";
import { emptyRow, type Night } from "../../model/night.js";
import type { Ref } from "../../model/result.js";
import type { Reproducer, Run } from "../../model/run.js";
import { plain } from "../../model/snapshot.js";
import { waysOf } from "../../model/toolchain.js";
import type { Observation } from "../../policy/evidence.js";
import { PATIENCE_MS } from "../../policy/repeats.js";
import { withoutStalls } from "../../policy/stalls.js";
import { targetOf } from "../../settings/target.js";
import { showsSymptom } from "../../symptoms/table.js";
import { isDiskFault } from "../../system/files.js";
import { digest } from "../../system/digest.js";
import { comparedRuns, needsComparison } from "./compare.js";
import { type CorpusEntry, type NightHooks, Searches } from "./searches.js";
import type { Outcome } from "./state.js";

type Tested = Pick<Night, "status" | "reason"> & { outcomes: Outcome[] };

/** Runs that a crash which was deterministic must stay away for, to count as fixed. */
const PASSES_FOR_FIX = 5;

const targetFor = ({ settings, expected }: CorpusEntry): Target => targetOf(settings, expected);

function seenAt({ journal }: JobContext, tip: Ref, { reproducer }: CorpusEntry): Observation | undefined {
  // Every state of the night rests on this one build, so it must be no guess.
  const seen = journal.evidence(reproducer).withoutGuesses().at(plain(tip.commit));
  return seen && { ...seen, runs: withoutStalls(seen.runs) };
}

async function runCorpus(
  context: JobContext,
  tip: Ref,
  entries: CorpusEntry[],
  signal: AbortSignal,
): Promise<void> {
  const perform = (entry: CorpusEntry, runs: number, others: CorpusEntry[]): Promise<void> => {
    const repeats = { runs, patienceMs: PATIENCE_MS, until: runs > 1 ? targetFor(entry) : undefined };
    return dispatch(
      context,
      { snapshot: plain(tip.commit), ways: waysOf(context.workspace.settings), mode: "trusted", repeats },
      entry.reproducer,
      others.map(({ reproducer }) => reproducer),
      signal,
    );
  };
  for (const entry of entries)
    if (seenAt(context, tip, entry) === undefined) await perform(entry, 1, entries);
  // One timeout or one kill may be the machine's doing.
  for (const entry of entries) {
    const runs = seenAt(context, tip, entry)?.runs ?? [];
    if (runs.length === 1 && runs.every(endedAtLimit)) await perform(entry, 1, []);
  }
  // A crash that comes and goes is not fixed by one lucky run.
  for (const entry of entries) {
    const { crashing } = entry.memory;
    const runs = seenAt(context, tip, entry)?.runs ?? [];
    const missing = Math.max(PASSES_FOR_FIX, crashing?.passesRequired ?? 0) - runs.length;
    if (
      crashing &&
      runs.length > 0 &&
      missing > 0 &&
      !runs.some((run) => showsSymptom(run, targetFor(entry)))
    )
      await perform(entry, missing, []);
  }
}

/** Unlike the reproducer's key, this stays the same when the corpus moves or the machine's variables change. */
function inputOf({ command, conditions, watched = {} }: Reproducer): string {
  return digest([{ ...command, cwd: "" }, conditions.pattern, conditions.reading, Object.values(watched)]);
}

/** What tonight's runs say by themselves. `pending` is a crash that is still to be searched. */
async function stateBeforeSearch(
  entry: CorpusEntry,
  runs: Run[] | string,
  searches: Searches,
): Promise<Outcome> {
  const { name, memory, reproducer } = entry;
  if (typeof runs === "string") return { ...emptyRow(name), state: "pending", reason: runs };
  const target = targetFor(entry);
  const showing = runs.find((run) =>
    needsComparison(entry) ? run.kind === target.kind : showsSymptom(run, target),
  );
  const run = showing ?? runs[0];
  const isBroken =
    !showing && run !== undefined && isError(run) && (memory.hasCompiled || memory.compiledInSearch);
  const row = {
    ...emptyRow(name),
    kind: run?.kind ?? null,
    crash: showing ? diagnosisOf(showing) : null,
    input: inputOf(reproducer),
    ...(isBroken && { broken: true as const }),
  };
  if (run === undefined || run.kind === "infrastructure")
    return { ...row, state: "pending", reason: run?.message ?? null };
  const { crashing } = memory;
  const known = crashing && {
    ...row,
    state: "known" as const,
    culprits: crashing.culprits,
    report: crashing.report,
  };
  if (showing === undefined) {
    const reason =
      run.kind === "pass" ? null : `It fails, but not in the way that is looked for: ${run.message}`;
    if (run.kind === "pass" || (isError(run) && !memory.hasCompiled))
      return { ...row, state: crashing ? "fixed" : "passing", reason };
    const unchanged = crashing?.isReported
      ? known
      : ({ ...row, state: crashing ? "pending" : "passing" } as const);
    return { ...row, ...unchanged, reason, provesNothing: true };
  }
  // With no stack and no site, nothing says that another input has met the same bug.
  const isOtherInput = crashing?.input !== undefined && crashing.input !== row.input;
  const isKnown =
    crashing?.isReported &&
    !(isOtherInput && showing.frames.length === 0 && !showing.site) &&
    isKnownCrash(crashing.crash, showing) &&
    (crashing.wasSearched || (await searches.goodRefs(entry)).length === 0);
  if (!isKnown || !known) return row;
  const culpritsHold = !isOtherInput && (await searches.stillHas(crashing.culprits, crashing.at));
  return culpritsHold ? { ...known, reason: crashing.reason } : { ...row, wasReported: true };
}

export async function testNight(
  context: JobContext,
  tip: Ref,
  entries: CorpusEntry[],
  hooks: NightHooks,
): Promise<Tested> {
  const searches = new Searches(context, tip, hooks);
  const compared = new Map<CorpusEntry, Run[] | string>();
  try {
    const signal = AbortSignal.any([hooks.signal, hooks.deadline]);
    await runCorpus(context, tip, entries, signal);
    for (const entry of entries.filter(needsComparison)) {
      if (seenAt(context, tip, entry)?.build.status !== "ready") continue;
      const [good] = (await searches.goodRefs(entry)).flat();
      compared.set(entry, await comparedRuns(context, entry, [tip, good], signal));
    }
  } catch (error) {
    hooks.signal.throwIfAborted();
    if (hooks.deadline.aborted)
      return {
        status: "out-of-time",
        reason: "`--budget` was spent before the corpus had run.",
        outcomes: [],
      };
    if (!(error instanceof MachineFault) && !isDiskFault(error)) throw error;
    return { status: "stopped", reason: error.message, outcomes: [] };
  }
  const seen = entries.flatMap((entry) => seenAt(context, tip, entry) ?? []);
  if (seen.every(({ runs }) => runs.every(({ missingCompiler }) => missingCompiler))) {
    const reason =
      seen[0]?.runs[0]?.message ??
      `${seen[0]?.build.error}\nThe whole log is ${seen[0]?.logDir}/build.log, in the state folder.`;
    return { status: "cannot-build", reason, outcomes: [] };
  }
  const runsOf = (entry: CorpusEntry): Run[] | string =>
    compared.get(entry) ?? seenAt(context, tip, entry)?.runs ?? [];
  const rows = await Promise.all(
    entries.map(async (entry) => ({ entry, row: await stateBeforeSearch(entry, runsOf(entry), searches) })),
  );
  const crashing = rows.filter(({ row }) => row.state === "pending" && row.crash !== null);
  // The commit that stops a reproducer from compiling has fixed nothing.
  const fixed = rows.filter(({ row }) => row.state === "fixed" && !row.broken);
  const after = (list: typeof rows, at: number): CorpusEntry[] =>
    list.slice(at + 1).map(({ entry }) => entry);
  for (const [at, each] of crashing.entries()) {
    const row = await searches.culpritOf(each.entry, each.row, after(crashing, at));
    each.row = row.wasReported && row.state === "new" ? { ...row, state: "known" } : row;
  }
  for (const [at, each] of fixed.entries())
    each.row = await searches.fixOf(
      each.entry,
      each.row,
      required(each.entry.memory.crashing, "a crash that was fixed").at,
      after(fixed, at),
    );
  return { status: "done", reason: null, ...searches.halted, outcomes: rows.map(({ row }) => row) };
}
