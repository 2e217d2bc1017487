// Runs the corpus on tonight's commit, and gives each reproducer its state.
import { type Lab, MachineFault } from "../bisect/lab.js";
import { diagnosisOf, sameCrash, shows } from "../crash/same-crash.js";
import type { Target } from "../crash/types.js";
import { type Observation, plain } from "../investigation/evidence.js";
import { isError, PATIENCE_MS } from "../investigation/judge.js";
import type { Ref } from "../investigation/result.js";
import { isDiskFault } from "../storage/files.js";
import { Searches, type Subject } from "./searches.js";
import { type Outcome } from "./state.js";
import { emptyRow, type Night } from "./types.js";

type Context = ConstructorParameters<typeof Searches>[2];
type Tested = Pick<Night, "status" | "reason"> & { outcomes: Outcome[] };

/** Runs that a crash which was deterministic must stay away for, to count as fixed. */
const PASSES_FOR_FIX = 5;

const huntOf = ({ settings, expected }: Subject): Target => ({
  like: expected,
  kind: settings.expect,
  pattern: settings.match,
});

function seenAt(lab: Lab, tip: Ref, { reproducer }: Subject): Observation | undefined {
  const evidence = lab.evidence(reproducer);
  return (
    evidence.best(plain(tip.commit)) ??
    (lab.ways.includes("build") ? undefined : evidence.fetched(plain(tip.commit)))
  );
}

async function runCorpus(lab: Lab, tip: Ref, subjects: Subject[], signal: AbortSignal): Promise<void> {
  const perform = (subject: Subject, runs: number, others: Subject[]): Promise<void> => {
    const repeats = { runs, patienceMs: PATIENCE_MS, until: runs > 1 ? huntOf(subject) : undefined };
    return lab.perform(
      { snapshot: plain(tip.commit), ways: lab.ways, repeats },
      subject.reproducer,
      others.map(({ reproducer }) => reproducer),
      signal,
    );
  };
  for (const subject of subjects)
    if (seenAt(lab, tip, subject) === undefined) await perform(subject, 1, subjects);
  // A crash that comes and goes is not fixed by one lucky run.
  for (const subject of subjects) {
    const { crashing } = subject.memory;
    const runs = seenAt(lab, tip, subject)?.runs ?? [];
    const missing = Math.max(PASSES_FOR_FIX, crashing?.passesRequired ?? 0) - runs.length;
    if (crashing && runs.length > 0 && missing > 0 && !runs.some((run) => shows(run, huntOf(subject))))
      await perform(subject, missing, []);
  }
}

/** What tonight's runs say by themselves. `pending` is a crash that is still to be searched. */
async function firstLook(lab: Lab, tip: Ref, subject: Subject, searches: Searches): Promise<Outcome> {
  const { name, memory } = subject;
  const runs = seenAt(lab, tip, subject)?.runs ?? [];
  const showing = runs.find((run) => shows(run, huntOf(subject)));
  const run = showing ?? runs[0];
  const row = { ...emptyRow(name), kind: run?.kind ?? null, crash: showing ? diagnosisOf(showing) : null };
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
    const reason = run.kind === "pass" ? null : `It fails, but not as hunted: ${run.message}`;
    if (run.kind === "pass" || (isError(run) && !memory.hasCompiled))
      return { ...row, state: crashing ? "fixed" : "passing", reason };
    const unchanged = crashing?.isReported
      ? known
      : ({ ...row, state: crashing ? "pending" : "passing" } as const);
    return { ...row, ...unchanged, reason, provesNothing: true };
  }
  const isKnown =
    crashing?.isReported &&
    sameCrash(crashing.crash, showing) &&
    (crashing.wasSearched || (await searches.goodRefs(subject)).length === 0);
  return isKnown && known ? { ...known, reason: crashing.reason } : row;
}

export async function testNight(lab: Lab, tip: Ref, subjects: Subject[], context: Context): Promise<Tested> {
  try {
    await runCorpus(lab, tip, subjects, AbortSignal.any([context.signal, context.deadline]));
  } catch (error) {
    context.signal.throwIfAborted();
    if (context.deadline.aborted)
      return {
        status: "out-of-time",
        reason: "`--budget` was spent before the corpus had run.",
        outcomes: [],
      };
    if (!(error instanceof MachineFault) && !isDiskFault(error)) throw error;
    return { status: "stopped", reason: error.message, outcomes: [] };
  }
  const seen = subjects.flatMap((subject) => seenAt(lab, tip, subject) ?? []);
  if (seen.every(({ runs }) => runs.every(({ missingCompiler }) => missingCompiler))) {
    const reason =
      seen[0]?.runs[0]?.message ??
      `${seen[0]?.build.error}\nThe whole log is ${seen[0]?.logDir}/build.log, in the state folder.`;
    return { status: "cannot-build", reason, outcomes: [] };
  }
  const searches = new Searches(lab, tip, context);
  const rows = await Promise.all(
    subjects.map(async (subject) => ({ subject, row: await firstLook(lab, tip, subject, searches) })),
  );
  const crashing = rows.filter(({ row }) => row.state === "pending" && row.crash !== null);
  const fixed = rows.filter(({ row }) => row.state === "fixed");
  const after = (list: typeof rows, at: number): Subject[] =>
    list.slice(at + 1).map(({ subject }) => subject);
  for (const [at, each] of crashing.entries())
    each.row = await searches.culpritOf(each.subject, each.row, after(crashing, at));
  for (const [at, each] of fixed.entries())
    each.row = await searches.fixOf(
      each.subject,
      each.row,
      each.subject.memory.crashing?.at ?? "",
      after(fixed, at),
    );
  return { status: "done", reason: null, ...searches.halted, outcomes: rows.map(({ row }) => row) };
}
