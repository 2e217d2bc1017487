// `crashbisect suspects`: the weights that a search would start from, as a list. A maintainer often knows the culprit
// on sight. A crash with a stack needs no build, and any other needs one, of the bad ref, which is then traced.
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { backendsOf } from "../command/targets.js";
import { diagnosisOf, shows } from "../diagnosis/same-crash.js";
import { openClone } from "../git/clone.js";
import { requirePaths, requireRelated } from "../git/ends.js";
import { GitHistory } from "../git/history.js";
import type { Repository } from "../git/repository.js";
import { dispatch, type JobContext } from "../jobs/dispatch.js";
import { Tracer } from "../jobs/tracer.js";
import type { Command } from "../model/command.js";
import type { Coverage } from "../model/coverage.js";
import type { Diagnosis } from "../model/diagnosis.js";
import { InputError } from "../model/errors.js";
import { required } from "../model/invariant.js";
import { type Hooks, phaseEvent } from "../model/progress.js";
import type { Ends } from "../model/result.js";
import type { Reproducer } from "../model/run.js";
import { plain } from "../model/snapshot.js";
import type { Suspects } from "../model/suspects.js";
import type { BuildRecord } from "../model/toolchain.js";
import type { Observation } from "../policy/evidence.js";
import { type Question, rangeOf } from "../policy/facts.js";
import { PATIENCE_MS } from "../policy/repeats.js";
import { chooseFailure } from "../reproducer/from-log.js";
import { commandFrom } from "../reproducer/from-settings.js";
import { triage } from "../reproducer/logs.js";
import { runOn } from "../reproducer/on-toolchain.js";
import { ADVICE } from "../reproducer/trace/advice.js";
import { hasStack } from "../search/clues.js";
import { commitAt } from "../search/graph.js";
import { totalWeight, weightAt } from "../search/split.js";
import { conditionsOf } from "../settings/resolve.js";
import { targetOf } from "../settings/target.js";
import type { Settings } from "../settings/types.js";
import { remove } from "../system/files.js";
import { KIND_NAMES } from "../text/format.js";
import { type CheckedInput, checkInput } from "./check-input.js";
import { findRepository } from "./find-repository.js";
import { historyFor, questionFor } from "./investigate.js";
import { withJobContext } from "./job-context.js";
import { findEnds } from "./version-refs.js";

/** A crash that comes and goes gets this many runs to show. */
const MOST_RUNS = 20;
const ADD_RECIPE = "Add --build or --preset: one build of the bad ref then shows which code runs.";

export interface SuspectsOptions {
  /** Build and trace the bad ref even if the crash has a stack. */
  trace: boolean;
  limit: number;
}

type Asked = Settings & SuspectsOptions & Required<Hooks>;

async function rank(
  { firstParent, limit }: Asked,
  history: GitHistory,
  ends: Ends,
  crash: Diagnosis,
  coverage?: Coverage,
): Promise<Omit<Suspects, "builds" | "notes">> {
  const range = { tip: ends.bad.commit, bases: ends.good.map(({ commit }) => commit), firstParent };
  const graph = await history.graph(range);
  const { weights, reasons } = await history.suspicion(range, crash, "", coverage);
  const all = [...graph.commits.keys()];
  const total = totalWeight(all, weights);
  // Of two that weigh the same, the newer has had less time to be found out.
  const likeliest = all.sort((a, b) => weightAt(weights, b) - weightAt(weights, a) || b - a).slice(0, limit);
  const suspects = [];
  for (const at of likeliest) {
    const info = await history.describe(commitAt(graph, at));
    suspects.push({ ...info, reasons: reasons(at), share: weightAt(weights, at) / total });
  }
  return {
    crash,
    range: { ...ends, commits: graph.commits.length },
    rankedBy: [...(coverage ? ["coverage" as const] : []), ...(hasStack(crash) ? ["stack" as const] : [])],
    suspects,
  };
}

/** It leaves nothing behind, so the private clone is a temporary one. */
async function rankWithoutBuild(
  asked: Asked,
  repository: Repository,
  ends: Ends,
  { crash, command }: { crash: Diagnosis; command?: Command },
): Promise<Suspects> {
  const folder = await mkdtemp(join(tmpdir(), "crashbisect-"));
  try {
    const { own = [], offload = [] } = command ? backendsOf(command) : {};
    const targets = [...own, ...offload];
    const clone = await openClone(repository, folder);
    const history = new GitHistory(clone, { paths: asked.paths, targets });
    const onStack = hasStack(crash) ? [] : [`The crash has no stack to go by. ${ADD_RECIPE}`];
    const notes = clone.isPartial ? [ADVICE.partialClone] : onStack;
    return { ...(await rank(asked, history, ends, crash)), builds: 0, notes };
  } finally {
    await remove(folder);
  }
}

/** What the command does as it is, with whichever compiler is installed. Undefined if it shows no crash there. */
async function installedCrash(asked: Asked, command: Command): Promise<Diagnosis | undefined> {
  asked.onProgress(phaseEvent("running the command as it is"));
  const { run } = await runOn({}, { command, conditions: conditionsOf(asked), ownPaths: [] }, asked);
  return shows(run, targetOf(asked)) ? diagnosisOf(run) : undefined;
}

async function observeBadRef(
  context: JobContext,
  { bad, ways, target, symptom }: Question,
  reproducer: Reproducer,
  signal: AbortSignal,
): Promise<{ crash: Diagnosis; build: BuildRecord }> {
  const snapshot = plain(bad);
  // A prebuilt compiler has no line tables.
  const request = {
    snapshot,
    ways: ways.filter((way) => way === "build"),
    mode: "clean" as const,
    repeats: { runs: MOST_RUNS, patienceMs: PATIENCE_MS, until: target },
  };
  const observed = (): Observation | undefined => context.journal.evidence(reproducer).built(snapshot);
  if (!observed()?.runs.some((run) => symptom.shows(run, target)))
    await dispatch(context, request, reproducer, [], signal);
  const { build, runs, logDir } = required(observed(), "an observation of the bad ref");
  const logs = `The logs are in ${join(context.workspace.out, logDir)}.`;
  if (build.status !== "ready") throw new InputError(`The bad ref does not build: ${build.error}`, logs);
  const crashing = runs.findLast((run) => symptom.shows(run, target));
  if (crashing !== undefined) {
    // Wrong code and a slowdown show only beside a good commit, so here the user's word is taken for them.
    const kind = symptom.comparesEnds ? required(target.kind, "a kind") : crashing.kind;
    return { crash: { ...diagnosisOf(crashing), kind }, build };
  }
  const { kind, message } = required(runs.at(-1), "a run");
  throw new InputError(`The bad ref does not show the crash, but: ${message || KIND_NAMES[kind]}`, logs);
}

/** The build, its runs and the trace stay in the cache and the journal, where a later `run` finds them. */
function rankWithBuild(
  asked: Asked,
  { plan, ends, listed, reproducer, skip, expected }: CheckedInput,
): Promise<Suspects> {
  const { signal, onProgress } = asked;
  const notify = (text: string): void => onProgress({ type: "notice", text });
  return withJobContext(asked, plan, { option: "--out", notify }, async (context) => {
    const question = questionFor(context, asked, ends, reproducer, { skip, expected });
    const history = historyFor(context, asked.paths, reproducer);
    history.preload(rangeOf(question), listed);
    onProgress(phaseEvent("testing the bad ref"));
    const { crash, build } = await observeBadRef(context, question, reproducer, signal);
    const tracer = new Tracer({ context, question, history, reproducer, onProgress });
    if (tracer.isPossible()) await tracer.weigh(build, signal);
    const ranked = await rank(asked, history, ends, crash, tracer.coverage());
    return { ...ranked, builds: context.journal.newBuilds, notes: tracer.notes() };
  });
}

/** A stack alone is enough, so a log need not show the command, as a bug report often does not. */
async function crashAtHand(asked: Asked): Promise<{ crash: Diagnosis; command?: Command }> {
  if (asked.fromLog !== undefined)
    return { crash: diagnosisOf(chooseFailure((await triage([asked.fromLog])).failures, asked)) };
  const { command } = await commandFrom(asked, () => undefined);
  const crash = await installedCrash(asked, command);
  if (crash === undefined) throw new InputError("The command does not crash as it is.", ADD_RECIPE);
  return { crash, command };
}

export async function suspects(
  settings: Settings,
  options: SuspectsOptions,
  hooks: Required<Hooks>,
): Promise<Suspects> {
  const asked = { ...settings, ...options, ...hooks };
  const notify = (text: string): void => hooks.onProgress({ type: "notice", text });
  if (asked.good.length === 0)
    throw new InputError("There is no range to rank.", "Name a commit that does not crash with --good.");
  const needsBuild = asked.trace || asked.test || asked.run !== undefined || asked.expect === "slowdown";
  if ((asked.build ?? asked.preset) === undefined) {
    if (needsBuild)
      throw new InputError(
        "--trace, --test, --run and a slowdown need a build of the bad ref.",
        "Add --build or --preset.",
      );
    const repository = await findRepository(asked, { notify, signal: hooks.signal });
    const notes: string[] = [];
    const ends = await findEnds(repository, asked, notes);
    await requireRelated(repository, ends, asked.find);
    notes.forEach(notify);
    await requirePaths(repository, asked.paths, ends);
    return rankWithoutBuild(asked, repository, ends, await crashAtHand(asked));
  }
  const checked = await checkInput(settings, notify, hooks.signal);
  const { command } = checked.reproducer;
  const crash = needsBuild ? undefined : (checked.expected ?? (await installedCrash(asked, command)));
  return crash !== undefined && hasStack(crash)
    ? rankWithoutBuild(asked, checked.plan.repository, checked.ends, { crash, command })
    : rankWithBuild(asked, checked);
}
