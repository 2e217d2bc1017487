// `crashbisect nightly`: builds tonight's commit, runs the corpus on it, and bisects what has changed.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { deadlineFor } from "../bisect/deadline.js";
import { journalPath, type Lab, MachineFault } from "../bisect/lab.js";
import { planBuilds, withLab } from "../bisect/open-lab.js";
import type { Hooks } from "../bisect/progress.js";
import { refuseShallow } from "../bisect/range.js";
import { diagnosisOf, sameCrash, shows } from "../crash/same-crash.js";
import type { Target } from "../crash/types.js";
import { InputError } from "../errors.js";
import { GitHistory } from "../git/history.js";
import { openRepository, resolveCommit } from "../git/repository.js";
import { type Observation, plain } from "../investigation/evidence.js";
import { PATIENCE_MS } from "../investigation/judge.js";
import type { Ref } from "../investigation/result.js";
import { prepareReproducer } from "../reproducer/preflight.js";
import { absolutePath, conditionsOf, resolveSettings } from "../settings/resolve.js";
import type { Options } from "../settings/types.js";
import { isDiskFault, remove } from "../storage/files.js";
import { forEachFile, readCorpus } from "./corpus.js";
import { writeNight } from "./outputs.js";
import { Searches, type Subject } from "./searches.js";
import { afterNight, type Outcome, readState, writeState } from "./state.js";
import type { Night } from "./types.js";

export interface NightlyOptions extends Options {
  corpus?: string;
  state?: string;
  junit?: string;
}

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
  const row = {
    name,
    kind: run?.kind ?? null,
    crash: showing ? diagnosisOf(showing) : null,
    culprits: [],
    candidates: [],
    reason: null,
    report: null,
  };
  if (run === undefined || run.kind === "infrastructure")
    return { ...row, state: "pending", reason: run?.message ?? null };
  const { crashing } = memory;
  if (showing === undefined)
    return {
      ...row,
      state: crashing ? "fixed" : "passing",
      reason: run.kind === "pass" ? null : `It fails, but not as hunted: ${run.message}`,
    };
  const isKnown =
    crashing?.isReported &&
    sameCrash(crashing.crash, showing) &&
    (crashing.wasSearched || (await searches.goodRefs(subject)).length === 0);
  return isKnown
    ? {
        ...row,
        state: "known",
        culprits: crashing.culprits,
        reason: crashing.reason,
        report: crashing.report,
      }
    : { ...row, state: "pending" };
}

async function testNight(lab: Lab, tip: Ref, subjects: Subject[], context: Context): Promise<Tested> {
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

export async function nightly(
  { corpus, state, junit, ...options }: NightlyOptions,
  { signal, onProgress }: Required<Hooks>,
): Promise<Night> {
  if (corpus === undefined || state === undefined)
    throw new InputError(
      "nightly needs --corpus DIR, with the reproducers, and --state DIR, which it keeps between nights.",
    );
  const settings = resolveSettings({ ...options, out: state });
  const context = { signal, onProgress, ...deadlineFor(settings) };
  const notify = (text: string): void => onProgress({ type: "notice", text });
  const members = await readCorpus(absolutePath(corpus), options);
  const repository = await openRepository(settings.repo);
  const tip = { name: settings.bad, commit: await resolveCommit(repository, settings.bad, "--bad") };
  // Tonight might need no history, but the night that finds a crash would.
  await refuseShallow(
    repository,
    [tip.commit],
    await Promise.all(settings.good.map((name) => resolveCommit(repository, name, "--good"))),
  );
  const plan = await planBuilds(
    settings,
    repository,
    tip.commit,
    members.map(({ command }) => command),
  );
  const setting = {
    repository,
    ends: [tip.commit],
    isLibrary: (plan.recipe.build ?? plan.recipe.fetch) === undefined,
    hasCompiler: settings.compiler !== undefined,
  };
  const refs = new Map<string, Ref>();
  const prepared = await forEachFile(members, async (member) => {
    for (const name of member.settings.good.filter((each) => !refs.has(each)))
      refs.set(name, { name, commit: await resolveCommit(repository, name, "--good") });
    const seeds = member.settings.good.flatMap((name) => refs.get(name) ?? []);
    return {
      ...member,
      seeds,
      reproducer: await prepareReproducer(member.command, conditionsOf(member.settings), setting, []),
    };
  });

  // The journal is only needed until every search has ended. This file says that it has.
  const settled = join(settings.out, "settled");
  const clearJournal = async (): Promise<void> => {
    if (existsSync(settled))
      for (const path of [journalPath(settings.out), join(settings.out, "logs"), settled]) await remove(path);
  };
  return withLab(settings, plan, { option: "--state", notify, onLocked: clearJournal }, async (lab) => {
    const before = await readState(settings.out);
    const memories = new Map(before.reproducers.map((memory) => [memory.name, memory]));
    const subjects = prepared.map((member) => ({
      ...member,
      memory: memories.get(member.name) ?? { passedAt: [] },
    }));
    const commit = await new GitHistory(lab.parts.clone, { paths: [], targets: [] }).describe(tip.commit);
    onProgress({
      type: "standing",
      phase: "building tonight's commit, and running the corpus",
      testing: [{ ...commit, startedAt: Date.now() }],
      candidates: null,
      stepsLeft: null,
      msLeft: null,
    });
    const { status, reason, outcomes } = await testNight(lab, tip, subjects, context);
    const unrun = { state: "pending", kind: null, crash: null, reason, report: null } as const;
    const rows =
      outcomes.length > 0 || status === "cannot-build"
        ? outcomes
        : subjects.map(({ name }): Outcome => ({ name, ...unrun, culprits: [], candidates: [] }));
    const results = rows.map(({ name, state, kind, crash, culprits, candidates, reason, report }) => ({
      name,
      state,
      kind,
      crash,
      culprits,
      candidates,
      reason,
      report,
    }));
    const night: Night = { schemaVersion: 1, status, reason, commit, results, builds: lab.newBuilds };
    const after =
      outcomes.length > 0 ? afterNight(before, night, outcomes, new Date().toISOString()) : undefined;
    // The state goes last: a crash that it calls reported must have been reported.
    await writeNight(night, after?.nights, settings.out, junit && absolutePath(junit));
    if (after !== undefined) await writeState(settings.out, after);
    if (after !== undefined && results.every(({ state }) => state !== "pending"))
      await writeFile(settled, "");
    return night;
  });
}
