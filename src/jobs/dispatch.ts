// Turns a request of the policy into a job, has the runner run it, and writes what it saw into the journal.
import { join } from "node:path";
import { MachineFault } from "../model/errors.js";
import type { Runner } from "../model/job.js";
import type { Reproducer } from "../model/run.js";
import { type BuildRecord, notBuilt, trustSince } from "../model/toolchain.js";
import { PATIENCE_MS } from "../policy/repeats.js";
import type { JobRequest } from "../policy/request.js";
import { digest } from "../system/digest.js";
import { Journal } from "./journal.js";
import { logDirOf } from "./log-names.js";
import { Workspace } from "./workspace.js";

/** All that jobs need, for as long as a run has its output folder. */
export interface JobContext {
  workspace: Workspace;
  journal: Journal;
  runner: Runner;
}

/** A job that the machine stopped says nothing of its commit, and ends the run. */
export async function recordResult(
  { journal }: JobContext,
  ...[job, result, providers]: Parameters<Journal["record"]>
): Promise<void> {
  if (result.build.status === "stopped") throw new MachineFault(result.build.error);
  await journal.record(job, result, providers);
}

/**
 * Builds the snapshot and runs the reproducer on it. A run is cheap beside a build, so each of `companions`, which are
 * reproducers that will be bisected next, runs once on this build too.
 */
export async function dispatch(
  context: JobContext,
  request: JobRequest,
  reproducer: Reproducer,
  companions: Reproducer[],
  signal: AbortSignal,
): Promise<void> {
  const { workspace, journal, runner } = context;
  const { snapshot, ways, repeats, mode, isRetry, isRecheck, notBefore = journal.notBefore } = request;
  const earlier = journal.entriesFor(snapshot);
  const lacksTrust = (build: BuildRecord): boolean => trustSince(build, notBefore) === undefined;
  const checksGuess = mode === "trusted" && earlier.some(({ build }) => lacksTrust(build));
  const logDir = join(workspace.out, logDirOf(snapshot, ways, checksGuess));
  const sources = await workspace.sourcesOf(snapshot);
  if (sources === null) {
    const build = { ...notBuilt("conflicts", ways, ""), cached: true };
    return journal.record({ snapshot, logDir, isRetry, trials: [] }, { build, runs: {} });
  }
  const others = companions.filter(
    ({ key }) =>
      key !== reproducer.key &&
      !earlier.some(({ trials, build }) => key in trials && !(checksGuess && lacksTrust(build))),
  );
  const job = {
    snapshot,
    sources,
    settings: workspace.settings,
    ways,
    download: workspace.downloads?.get(snapshot.commit),
    mode,
    notBefore,
    isRetry,
    isRecheck,
    retryFailed: isRetry === true || workspace.retries(snapshot),
    logDir,
    trials: [
      { ...reproducer, ...repeats },
      ...others.map((other) => ({ ...other, runs: 1, patienceMs: PATIENCE_MS })),
    ].map((trial) => ({ ...trial, uses: journal.usesOf(trial) })),
    // The report gives the bad ref's version. Plain probes, which stop at the first crash, need not ask.
    asksVersion: repeats.until === undefined && !earlier.some(({ compilerVersion }) => compilerVersion),
    traceMs: request.traceMs,
  };
  await recordResult(context, job, await runner.run({ id: digest([job, earlier.length]), ...job }, signal));
}
