// One reproducer, from the search to the `Result`. `run` does this once, and `nightly` for each new crash.
import { machine, type } from "node:os";
import { backendsOf } from "../command/targets.js";
import { bisectLog, gitAgrees } from "../git/bisect-replay.js";
import type { Clone } from "../git/clone.js";
import { diffBetween } from "../git/diff.js";
import { gccRevision } from "../git/gcc-revision.js";
import { GitHistory } from "../git/history.js";
import { materialise } from "../git/snapshots.js";
import type { JobContext } from "../jobs/dispatch.js";
import { runSearch } from "../jobs/run-search.js";
import { Workspace } from "../jobs/workspace.js";
import type { Diagnosis } from "../model/diagnosis.js";
import type { Ends, Result } from "../model/result.js";
import type { Reproducer } from "../model/run.js";
import { plain, type Snapshot } from "../model/snapshot.js";
import { waysOf } from "../model/toolchain.js";
import { writeOrNote } from "../output/reports.js";
import type { BisectRecord } from "../policy/bisection.js";
import { type Conclusion, withNotesFirst } from "../policy/conclusion.js";
import { type Question, rangeOf } from "../policy/facts.js";
import { reportedFlakiness } from "../policy/verdict.js";
import { targetOf, type TargetSettings } from "../settings/target.js";
import type { Settings } from "../settings/types.js";
import { symptomFor } from "../symptoms/table.js";
import { isDiskFault, whyFailed } from "../system/files.js";
import { VERSION } from "../system/version.js";
import { wordsOf } from "../text/quote.js";
import { catalogOf } from "../toolchain/downloads.js";
import { recognise } from "../toolchain/presets/choose.js";
import { notesOnBareSignal } from "./bare-signal.js";
import { checkedAmongOwnFiles } from "./checkout-reads.js";
import { contrastFields } from "./contrast.js";
import { reduceFound, type ReductionOfFound } from "./reduce-found.js";
import { notesOnSources } from "./source-notes.js";

export interface Investigation extends ReductionOfFound {
  ends: Ends;
  notes: string[];
  replay: string[];
}

export function questionFor(
  { workspace }: JobContext,
  settings: Pick<Settings, "find" | "firstParent" | "verify" | "jobs"> & TargetSettings,
  ends: Ends,
  { conditions }: Reproducer,
  { skip, expected }: Pick<Question, "skip"> & { expected?: Diagnosis },
): Question {
  const { find, firstParent, verify, jobs } = settings;
  const target = targetOf(settings, expected);
  return {
    bad: ends.bad.commit,
    good: ends.good.map(({ commit }) => commit),
    find,
    firstParent,
    verify,
    jobs,
    skip,
    target,
    symptom: symptomFor(target),
    limits: conditions,
    ways: waysOf(workspace.settings),
    clean: workspace.settings.clean,
    isBuiltByTest: workspace.settings.recipe.isBuiltByTest,
  };
}

export function historyFor({ workspace }: JobContext, paths: string[], { command }: Reproducer): GitHistory {
  const { own, offload } = backendsOf(command);
  return new GitHistory(workspace.clone, { paths, targets: [...own, ...offload] }, workspace.patches);
}

/** A bug in our search must not blame a commit, so real `git bisect` has to agree with each answer. */
async function replayedLogs(clone: Clone, records: BisectRecord[]): Promise<Result["bisectLogs"]> {
  for (const record of records) {
    if (await gitAgrees(clone, record)) continue;
    throw new Error(`git bisect does not come to our answer from these verdicts:\n${bisectLog(record)}`);
  }
  return records.map((record, at) => ({
    path: record.path,
    file: `bisect${at > 0 ? `-${at + 1}` : ""}.log`,
    log: bisectLog(record),
  }));
}

async function curePatch(workspace: Workspace, cure: Snapshot): Promise<Buffer | undefined> {
  const { clone, patches, settings } = workspace;
  // The user's own patches are no part of the cure.
  const cured = await (patches.length === 0
    ? workspace.sourcesOf(cure)
    : materialise(clone, cure, [], settings.recipe.submodules));
  return cured ? Buffer.concat(await diffBetween(clone.git, cured.origin, cured.commit)) : undefined;
}

/** Prebuilt compilers alone leave a gap. The same command with a recipe closes it, and uses all that was seen. */
async function withRecipe(
  { context, question, replay }: Investigation,
  { status }: Conclusion,
): Promise<Pick<Result, "next">> {
  if (status !== "ambiguous" || question.ways.join() !== "fetch") return {};
  const preset = await recognise(context.workspace.clone.git, question.bad);
  const recipe = preset === undefined ? ["--build", "YOUR RECIPE"] : ["--preset", preset];
  return { next: replay.toSpliced(2, 0, ...recipe) };
}

export async function investigate(investigation: Investigation): Promise<Result> {
  const { context, ends, history, files, replay } = investigation;
  const { workspace, journal } = context;
  const startedAt = Date.now();
  const { downloads, clone } = workspace;
  const catalog = downloads && (await catalogOf(downloads, clone.user.git, investigation.question));
  const unchecked = await runSearch({ ...investigation, question: { ...investigation.question, catalog } });
  const conclusion = await checkedAmongOwnFiles(investigation, unchecked).catch((error: unknown) => {
    if (!isDiskFault(error)) throw error;
    const note = `The answer could not be checked among the commit's own files. ${whyFailed(error)}`;
    return withNotesFirst([note], unchecked.conclusion);
  });
  const searched = { ...unchecked, conclusion };
  const { conclusion: found, steps, criteria, question, reproducer, foundGood } = searched;
  const onFiles: string[] = [];
  // git's check takes a while in a large repository, and the rest need not wait for it.
  const replaying = replayedLogs(workspace.clone, found.records).catch((error: unknown) => {
    if (!isDiskFault(error)) throw error;
    onFiles.push(`\`git bisect\` could not check the answer. ${whyFailed(error)}`);
    return [];
  });
  replaying.catch(() => "is thrown when it is awaited");
  const { cure } = found;
  const patchFile = cure
    ? await writeOrNote(files, onFiles, "cure.patch", () => curePatch(workspace, cure))
    : null;
  const {
    reduction,
    compiler,
    notes: onReduction,
  } = await reduceFound({ ...investigation, reproducer }, searched);
  const bisectLogs = await replaying;
  const evidence = journal.evidence(reproducer);
  const onSources = await notesOnSources(investigation, searched);
  const { command, conditions } = investigation.reproducer;
  // Prebuilt compilers may have moved the ends that were searched, and the result gives those that were asked for.
  const unnamed = question.good.map((commit) => ({ commit, name: commit }));
  const good = ends.good.length > 0 ? ends.good : foundGood ? [foundGood] : catalog ? unnamed : [];
  const asked = {
    ...investigation.question,
    good: ends.good.length > 0 ? investigation.question.good : question.good,
  };
  const { status, reason, crash, expectedCrash, culprits, candidates, suspects } = found;
  return {
    schemaVersion: 1,
    status,
    find: question.find,
    reason,
    ...(await withRecipe(investigation, found)),
    crash,
    expectedCrash,
    ...contrastFields(criteria?.judge.target.contrast, reproducer),
    culprits: await Promise.all(
      culprits.map(async (culprit) => {
        const revision = await gccRevision(workspace.clone.user.git, culprit.commit);
        return revision === undefined ? culprit : { ...culprit, revision };
      }),
    ),
    candidates,
    suspects,
    flakiness: criteria ? reportedFlakiness(evidence, criteria) : null,
    range: { ...ends, good, commits: (await history.graph(rangeOf(asked))).commits.length },
    command: wordsOf(command),
    cwd: command.cwd,
    env: command.env,
    limits: { timeoutMs: conditions.timeoutMs, memoryBytes: conditions.memoryBytes },
    reducedCommand: reduction?.command ?? wordsOf(command),
    reduction,
    ...(compiler && { compiler }),
    steps,
    builds: journal.builds,
    durationMs: Date.now() - startedAt,
    notes: [
      ...new Set([
        ...found.notes,
        ...journal.notes(),
        ...investigation.notes,
        ...onSources,
        ...notesOnBareSignal(found),
        ...onReduction,
        ...onFiles,
      ]),
    ],
    bisectLogs,
    patch: patchFile,
    replay: foundGood ? replay.toSpliced(2, 0, "--good", foundGood.commit) : replay,
    versions: {
      crashbisect: VERSION,
      git: workspace.clone.user.gitVersion,
      compiler: evidence.at(plain(question.bad))?.version ?? null,
      host: `${type()} ${machine()}`,
    },
  };
}
