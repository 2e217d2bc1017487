// Runs the user's build or fetch script for one commit.
import { existsSync } from "node:fs";
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { totalmem } from "node:os";
import { dirname } from "node:path";
import { z } from "zod";
import { essence } from "../crash/same-crash.js";
import { usableMemoryBytes } from "../exec/platform.js";
import { type ProcessResult, runProcess } from "../exec/run-process.js";
import { checkOut, cleanCheckout, productsIn } from "../git/checkout.js";
import type { Sources } from "../git/types.js";
import { digest } from "../storage/digest.js";
import { namesIn, readJson, remove, writeJson } from "../storage/files.js";
import { ccacheVariables } from "./ccache.js";
import { cachePath } from "./entries.js";
import { type BuildFailure, explainFailure } from "./failure.js";
import type { Slot } from "./slots.js";
import type { BuildSettings } from "./types.js";

export interface Order {
  sources: Sources;
  settings: BuildSettings;
  logFile: string;
  signal?: AbortSignal;
}

/** What earlier builds with a recipe have taught. */
const lessonsSchema = z.object({
  version: z.literal(1),
  /** The most that fit into memory. */
  jobs: z.number().int().positive(),
  /** Errors that came from a clean folder too. */
  realErrors: z.array(z.string()),
});

async function runScript(
  script: string,
  order: Order,
  prefix: string,
  cwd: string,
  env: Record<string, string>,
): Promise<ProcessResult> {
  const { sources, settings, logFile, signal } = order;
  await remove(prefix);
  await mkdir(prefix, { recursive: true });
  // Inherited from a hook, these would aim the script's git at the user's repository.
  const noGit = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const ours = {
    CRASHBISECT_COMMIT: sources.origin,
    CRASHBISECT_PREFIX: prefix,
    CRASHBISECT_REPO: settings.repo,
  };
  const variables = { ...noGit, ...ours, ...env, LANGUAGE: "C" };
  return runProcess({
    program: "/bin/sh",
    args: ["-c", script],
    cwd,
    env: variables,
    timeoutMs: settings.timeoutMs,
    logFile,
    signal,
  });
}

/** Null if there is a compiler in `prefix` now. Any ordinary failure says that the commit has no prebuilt one. */
export async function runFetch(order: Order, prefix: string): Promise<BuildFailure | null> {
  const downloads = `${prefix}-downloads`;
  await mkdir(downloads, { recursive: true });
  const ended = await runScript(order.settings.recipe.fetch ?? "", order, prefix, downloads, {});
  await remove(downloads);
  if (ended.exitCode === 0)
    return (await namesIn(prefix)).length > 0
      ? null
      : { cause: "commit", error: "The fetch installed nothing" };
  const failure = explainFailure(ended);
  return ended.exitCode === 126 || ended.exitCode === 127 ? { ...failure, cause: "machine" } : failure;
}

/** Null on success. It tries again with fewer jobs if memory ran out, and from clean if old files may be at fault. */
export async function runBuild(
  order: Order,
  prefix: string,
  slot: Slot,
  notes: string[],
): Promise<BuildFailure | null> {
  const { sources, settings, logFile } = order;
  const lessonsFile = cachePath(
    settings.cacheDir,
    "lessons",
    `${digest([settings.keys.build, settings.jobs, totalmem()])}.json`,
  );
  const lessons = (await readJson(lessonsFile, lessonsSchema)) ?? {
    version: 1,
    jobs: settings.jobs,
    realErrors: [],
  };
  const retry = async (note: string): Promise<void> => {
    notes.push(note);
    await mkdir(dirname(logFile), { recursive: true });
    await appendFile(logFile, `\ncrashbisect: ${note}\n\n`);
  };
  const ccache = await ccacheVariables(settings.cacheDir, slot.work);
  let isClean = !existsSync(slot.worktree) && (await namesIn(slot.buildDir)).length === 0;
  await checkOut(sources, slot.worktree);
  if (lessons.jobs < settings.jobs) notes.push(fewerJobs(lessons.jobs, settings.jobs));
  for (let jobs = lessons.jobs; ;) {
    const env = {
      ...ccache,
      CRASHBISECT_BUILD_DIR: slot.buildDir,
      CRASHBISECT_JOBS: String(jobs),
      CRASHBISECT_MEMORY_GB: String(Math.ceil(usableMemoryBytes() / 2 ** 30)),
    };
    const ended = await runScript(settings.recipe.build ?? "", order, prefix, slot.worktree, env);
    const failure = ended.exitCode === 0 ? null : explainFailure(ended);
    if (failure?.cause === "memory" && jobs > 1) {
      jobs = Math.ceil(jobs / 2);
      notes.splice(0);
      await retry(fewerJobs(jobs, settings.jobs));
      continue;
    }
    const error = failure?.cause === "commit" ? essence(failure.error) : undefined;
    const isNewError = error !== undefined && !lessons.realErrors.includes(error);
    // A build that failed may have left behind what fails this one in the same way.
    const mayBeStale = isNewError || (error !== undefined && existsSync(slot.failedMark));
    if (mayBeStale && !isClean && (await keepsState(slot))) {
      await retry("A failed incremental build was tried again from clean folders.");
      await Promise.all([remove(slot.buildDir), cleanCheckout(slot.worktree)]);
      await Promise.all([mkdir(slot.buildDir), checkOut(sources, slot.worktree)]);
      isClean = true;
      continue;
    }
    await (failure === null ? remove(slot.failedMark) : writeFile(slot.failedMark, ""));
    if (failure?.cause === "memory") notes.splice(0);
    const fitting = failure === null ? jobs : lessons.jobs;
    if (isNewError || fitting < lessons.jobs) {
      await writeJson(lessonsFile, {
        ...lessons,
        jobs: fitting,
        realErrors: [...lessons.realErrors.slice(-100), ...(isNewError ? [error] : [])],
      });
    }
    return failure;
  }
}

async function keepsState({ buildDir, worktree }: Slot): Promise<boolean> {
  return (await namesIn(buildDir)).length > 0 || (await productsIn(worktree)).length > 0;
}

function fewerJobs(jobs: number, wanted: number): string {
  return `The build ran out of memory with ${wanted} jobs, so builds now use ${jobs}. Another \`--build-jobs\` starts afresh.`;
}
