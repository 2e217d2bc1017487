// Runs the user's build script for one commit, and again where its failure may not be the commit's fault.
import { existsSync } from "node:fs";
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { totalmem } from "node:os";
import { dirname, join } from "node:path";
import { z } from "zod";
import { essence } from "../diagnosis/same-crash.js";
import { checkOut, productsIn } from "../git/checkout.js";
import { required } from "../model/invariant.js";
import { variablesForWorktree } from "../reproducer/worktree-variables.js";
import { digest } from "../system/digest.js";
import { namesIn, readJson, remove, writeJson } from "../system/files.js";
import { usableMemoryBytes } from "../system/platform.js";
import { assemblerVariables, ccacheVariables } from "./ccache.js";
import { cachePath } from "./entries.js";
import { explainFailure } from "./failure.js";
import type { Order } from "./provider.js";
import { runInstallScript } from "./run-script.js";
import type { Slot } from "./slots.js";
import type { Installed } from "./through-cache.js";

/** What earlier builds with a recipe have taught. */
const lessonsSchema = z.object({
  version: z.literal(1),
  /** The most that fit into memory. */
  jobs: z.number().int().positive(),
  /** Errors that came from a clean folder too. */
  realErrors: z.array(z.string()),
});

/** Ninja knows every dependency of a preset's build, so that is as good as a clean one unless the user says otherwise. */
function mustBeClean({ mode, settings }: Order): boolean {
  return settings.recipe.preset === undefined ? mode !== "incremental" : settings.clean === "always";
}

async function emptySlot({ work, buildDir }: Slot): Promise<void> {
  await remove(work);
  await mkdir(buildDir, { recursive: true });
}

/** It tries again with fewer jobs if memory ran out, and from clean if old files may be at fault. */
export async function runBuild(
  order: Order,
  prefix: string,
  slot: Slot,
  notes: string[],
): Promise<Installed> {
  const { sources, settings, logFile } = order;
  const lessonsFile = cachePath(
    settings.cacheDir,
    "lessons",
    `${digest([order.provider.key, settings.jobs, totalmem()])}.json`,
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
  if (mustBeClean(order)) await emptySlot(slot);
  let isClean = !existsSync(slot.worktree) && (await namesIn(slot.buildDir)).length === 0;
  await checkOut(sources, slot.worktree);
  if ("CCACHE_DIR" in ccache && settings.recipe.preset === undefined)
    Object.assign(ccache, await assemblerVariables(slot.worktree, join(dirname(slot.work), "included")));
  if (lessons.jobs < settings.jobs) notes.push(fewerJobs(lessons.jobs, settings.jobs));
  for (let jobs = lessons.jobs; ;) {
    const env = {
      ...ccache,
      ...variablesForWorktree(
        settings.recipe.checkoutVariables,
        { ...process.env, ...ccache },
        { ...settings, ...slot },
      ),
      // In its direct mode ccache checks the headers that were read last time, and misses a new one that hides one of them.
      ...(mustBeClean(order) || (isClean && !settings.recipe.preset) ? { CCACHE_NODIRECT: "1" } : {}),
      CRASHBISECT_BUILD_DIR: slot.buildDir,
      CRASHBISECT_JOBS: String(jobs),
      CRASHBISECT_MEMORY_GB: String(Math.ceil(usableMemoryBytes() / 2 ** 30)),
    };
    const ended = await runInstallScript(
      required(settings.recipe.build, "a build script"),
      order,
      prefix,
      slot.worktree,
      env,
    );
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
      await emptySlot(slot);
      await checkOut(sources, slot.worktree);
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
    return { failure, trust: settings.recipe.preset ? "preset" : isClean ? "clean" : undefined };
  }
}

async function keepsState({ buildDir, worktree }: Slot): Promise<boolean> {
  return (await namesIn(buildDir)).length > 0 || (await productsIn(worktree)).length > 0;
}

function fewerJobs(jobs: number, wanted: number): string {
  return `The build ran out of memory with ${wanted} jobs, so builds now use ${jobs}. Another \`--build-jobs\` starts afresh.`;
}
