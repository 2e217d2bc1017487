// `crashbisect nightly`: builds tonight's commit, runs the corpus on it, and bisects what has changed.
import { dirname, join } from "node:path";
import { refuseShallow } from "../../git/ends.js";
import { GitHistory } from "../../git/history.js";
import { resolveCommit } from "../../git/repository.js";
import { emptyRow, type Night } from "../../model/night.js";
import { type Hooks, phaseEvent } from "../../model/progress.js";
import type { Ref } from "../../model/result.js";
import { nameTaken } from "../../output/name-taken.js";
import { OVERVIEW, requireOwnJunit, writeNight } from "../../output/night.js";
import { OwnFiles } from "../../output/own-files.js";
import { prepareReproducer } from "../../reproducer/preflight.js";
import { conditionsOf } from "../../settings/resolve.js";
import type { Settings } from "../../settings/types.js";
import { deadlineFor } from "../../system/deadline.js";
import { isNoFolder, requireWritable, whyFailed } from "../../system/files.js";
import { type BuildPlan, planBuilds } from "../build-plan.js";
import { findRepository } from "../find-repository.js";
import { withJobContext } from "../job-context.js";
import { refFor } from "../version-refs.js";
import { type CorpusFile, forEachFile, readCorpus, withOwnKeys } from "./corpus.js";
import { testNight } from "./run-corpus.js";
import type { CorpusEntry } from "./searches.js";
import { clearIfSettled, markSettled, requireOwnSettled } from "./settled.js";
import { afterNight, type NightlyState, readState, rowOf, writeState } from "./state.js";

/** Everything that can be checked without a build. */
async function prepareCorpus(
  settings: Settings,
  members: CorpusFile[],
  notify: (text: string) => void,
  signal: AbortSignal,
): Promise<{ tip: Ref; plan: BuildPlan; prepared: Omit<CorpusEntry, "memory">[] }> {
  const repository = await findRepository(settings, { notify, signal, mustBeCurrent: true });
  const refs = new Map<string, Promise<Ref>>();
  const ref = (name: string, option = "--good"): Promise<Ref> => {
    const resolved =
      refs.get(name) ??
      refFor({ repository, wrap: settings.wrap, note: notify }, name, option).then(async (real) => ({
        name: real,
        commit: await resolveCommit(repository, real, option),
      }));
    refs.set(name, resolved);
    return resolved;
  };
  const [tip, ...goods] = await Promise.all([
    ref(settings.bad, "--bad"),
    ...settings.good.map((name) => ref(name)),
  ]);
  // Tonight might need no history, but the night that finds a crash would.
  await refuseShallow(
    repository,
    [tip.commit],
    goods.map(({ commit }) => commit),
  );
  const plan = await planBuilds(
    { ...settings, test: members.some((member) => member.settings.test) },
    repository,
    tip.commit,
    members.map(({ command }) => command),
  );
  const prepared = await forEachFile(members, async (member) => ({
    ...member,
    givenGood: await Promise.all(member.settings.good.map((name) => ref(name))),
    reproducer: await prepareReproducer(
      member.command,
      conditionsOf(member.settings),
      plan,
      [tip.commit],
      [],
    ),
  }));
  return { tip, plan, prepared: withOwnKeys(prepared) };
}

/** Refuses, before any work, if a name that the night needs is taken. */
async function requireOwnNames(files: OwnFiles, junit: string | undefined): Promise<void> {
  const reports = join(files.folder, "reports");
  if (await isNoFolder(reports)) throw nameTaken([reports], "--state");
  await files.requireFree([OVERVIEW], "--state");
  await readState(files.folder);
  await requireOwnSettled(files.folder);
  if (junit === undefined) return;
  await requireOwnJunit(junit);
  await requireWritable(dirname(junit), "--junit");
}

/** Writes the outputs and then the state. Returns what went wrong. */
async function recordNight(
  night: Night,
  after: NightlyState | undefined,
  files: OwnFiles,
  junit: string | undefined,
): Promise<string[]> {
  const problems = await writeNight(night, after, files, junit);
  // The state goes last: a crash that it calls reported must have been reported.
  if (after === undefined || problems.length > 0) return problems;
  try {
    await writeState(files.folder, after);
    if (night.results.every(({ state }) => state !== "pending")) await markSettled(files.folder);
    return [];
  } catch (error) {
    return [`The state could not be written. ${whyFailed(error)}`];
  }
}

/** `settings.out` is the state folder. */
export async function nightly(
  settings: Settings,
  { corpus, junit }: { corpus: string; junit?: string },
  { signal, onProgress }: Required<Hooks>,
): Promise<Night> {
  const hooks = { signal, onProgress, ...deadlineFor(settings.budgetMs) };
  const notify = (text: string): void => onProgress({ type: "notice", text });
  const { tip, plan, prepared } = await prepareCorpus(
    settings,
    await readCorpus(corpus, settings.given),
    notify,
    signal,
  );

  const files = new OwnFiles(settings.out, "other");
  await requireOwnNames(files, junit);
  return withJobContext(
    settings,
    plan,
    { option: "--state", notify, onLocked: () => clearIfSettled(settings.out) },
    async (context) => {
      const before = await readState(settings.out);
      const memories = new Map(before.reproducers.map((memory) => [memory.name, memory]));
      const entries = prepared.map((member) => ({
        ...member,
        memory: memories.get(member.name) ?? { passedAt: [] },
      }));
      const commit = await new GitHistory(context.workspace.clone, { paths: [], targets: [] }).describe(
        tip.commit,
      );
      onProgress(
        phaseEvent("building tonight's commit, and running the corpus", [
          { ...commit, startedAt: Date.now() },
        ]),
      );
      const { status, reason, outcomes } = await testNight(context, tip, entries, hooks);
      const hasRun = outcomes.length > 0;
      const unrun =
        status === "cannot-build" ? [] : entries.map(({ name }) => ({ ...emptyRow(name), reason }));
      const results = hasRun ? outcomes.map(rowOf) : unrun;
      const night: Night = {
        schemaVersion: 1,
        status,
        reason,
        commit,
        results,
        builds: context.journal.newBuilds,
      };
      const after = hasRun ? afterNight(before, night, outcomes, new Date().toISOString()) : undefined;
      const problems = await recordNight(night, after, files, junit);
      if (problems.length === 0) return night;
      return {
        ...night,
        status: status === "done" ? "stopped" : status,
        reason: [...(reason === null ? [] : [reason]), ...problems].join("\n"),
      };
    },
  );
}
