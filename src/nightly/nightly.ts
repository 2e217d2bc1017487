// `crashbisect nightly`: builds tonight's commit, runs the corpus on it, and bisects what has changed.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { deadlineFor } from "../bisect/deadline.js";
import { journalPath } from "../bisect/lab.js";
import { type Plan, planBuilds, withLab } from "../bisect/open-lab.js";
import { type Hooks, phaseEvent } from "../bisect/progress.js";
import { refuseShallow } from "../bisect/range.js";
import { InputError } from "../errors.js";
import { GitHistory } from "../git/history.js";
import { openRepository, resolveCommit } from "../git/repository.js";
import type { Ref } from "../investigation/result.js";
import { prepareReproducer } from "../reproducer/preflight.js";
import { absolutePath, conditionsOf, resolveSettings } from "../settings/resolve.js";
import type { Options, Settings } from "../settings/types.js";
import { remove } from "../storage/files.js";
import { forEachFile, type Member, readCorpus } from "./corpus.js";
import { writeNight } from "./outputs.js";
import { type Subject } from "./searches.js";
import { afterNight, readState, rowOf, writeState } from "./state.js";
import { emptyRow, type Night } from "./types.js";
import { testNight } from "./tonight.js";

export interface NightlyOptions extends Options {
  corpus?: string;
  state?: string;
  junit?: string;
}

/** Everything that can be checked without a build. */
async function prepareCorpus(
  settings: Settings,
  members: Member[],
): Promise<{ tip: Ref; plan: Plan; prepared: Omit<Subject, "memory">[] }> {
  const repository = await openRepository(settings.repo);
  const refs = new Map<string, Promise<Ref>>();
  const ref = (name: string, option = "--good"): Promise<Ref> => {
    const resolved =
      refs.get(name) ?? resolveCommit(repository, name, option).then((commit) => ({ name, commit }));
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
    settings,
    repository,
    tip.commit,
    members.map(({ command }) => command),
  );
  const prepared = await forEachFile(members, async (member) => ({
    ...member,
    seeds: await Promise.all(member.settings.good.map((name) => ref(name))),
    reproducer: await prepareReproducer(
      member.command,
      conditionsOf(member.settings),
      plan,
      [tip.commit],
      [],
    ),
  }));
  return { tip, plan, prepared };
}

export async function nightly(
  { corpus, state, junit, ...options }: NightlyOptions,
  { signal, onProgress }: Required<Hooks>,
): Promise<Night> {
  if (corpus === undefined || state === undefined) {
    throw new InputError(
      "nightly needs --corpus DIR, with the reproducers, and --state DIR, which it keeps between nights.",
    );
  }
  const settings = resolveSettings({ ...options, out: state });
  const context = { signal, onProgress, ...deadlineFor(settings) };
  const notify = (text: string): void => onProgress({ type: "notice", text });
  const { tip, plan, prepared } = await prepareCorpus(
    settings,
    await readCorpus(absolutePath(corpus), options),
  );

  // The journal is only needed until every search has ended. This file says that it has.
  const settled = join(settings.out, "settled");
  const clearJournal = async (): Promise<void> => {
    if (!existsSync(settled)) return;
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
    onProgress(
      phaseEvent("building tonight's commit, and running the corpus", [{ ...commit, startedAt: Date.now() }]),
    );
    const { status, reason, outcomes } = await testNight(lab, tip, subjects, context);
    const hasRun = outcomes.length > 0;
    const unrun =
      status === "cannot-build" ? [] : subjects.map(({ name }) => ({ ...emptyRow(name), reason }));
    const results = hasRun ? outcomes.map(rowOf) : unrun;
    const night: Night = { schemaVersion: 1, status, reason, commit, results, builds: lab.newBuilds };
    const after = hasRun ? afterNight(before, night, outcomes, new Date().toISOString()) : undefined;
    // The state goes last: a crash that it calls reported must have been reported.
    await writeNight(night, after?.nights, settings.out, junit && absolutePath(junit));
    if (after !== undefined) await writeState(settings.out, after);
    if (hasRun && results.every(({ state }) => state !== "pending")) await writeFile(settled, "");
    return night;
  });
}
