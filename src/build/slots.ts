// A slot is a worktree and a build folder that persist, so that builds are incremental. One job has it at a time.
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "../storage/digest.js";
import { namesIn } from "../storage/files.js";
import { type Release, tryLock, waitForLock } from "../storage/lock.js";
import { cachePath } from "./entries.js";
import type { BuildSettings } from "./types.js";

export interface Slot {
  number: number;
  /** Holds `worktree` and `buildDir`. */
  work: string;
  worktree: string;
  buildDir: string;
  /** Where `work` waits while a cached build stands in its place, and where that one is put together. */
  parked: string;
  view: string;
  /** Exists while the last build in it is one that failed. */
  failedMark: string;
  release: Release;
}

function slotPath({ cacheDir, keys, recipe, repo }: BuildSettings, number: number): string {
  // A cached `--compiler` goes back into the slot that built it, whichever clone it is used from.
  const family = digest([keys.build, recipe.compiler === undefined ? repo : ""]).slice(0, 12);
  return cachePath(cacheDir, "slots", `${family}-${number}`);
}

export async function allSlots(cacheDir: string): Promise<string[]> {
  const names = (await namesIn(cachePath(cacheDir, "slots"))).filter((name) => !name.includes("."));
  return names.map((name) => cachePath(cacheDir, "slots", name));
}

export async function unpark({ work, parked }: Slot): Promise<void> {
  if (!existsSync(parked)) return;
  await rm(work, { force: true });
  await rename(parked, work);
}

async function enter(path: string, number: number, release: Release): Promise<Slot> {
  const work = join(path, "work");
  const slot = {
    number,
    work,
    release,
    worktree: join(work, "src"),
    buildDir: join(work, "build"),
    parked: join(path, "parked"),
    view: join(path, "view"),
    failedMark: join(path, "failed"),
  };
  try {
    await unpark(slot);
    await mkdir(slot.buildDir, { recursive: true });
    return slot;
  } catch (error) {
    await release();
    throw error;
  }
}

export async function takeFreeSlot(settings: BuildSettings): Promise<Slot> {
  for (let number = 0; ; number++) {
    const release = await tryLock(slotPath(settings, number));
    if (release !== null) return enter(slotPath(settings, number), number, release);
  }
}

export async function waitForSlot(
  settings: BuildSettings,
  number: number,
  signal?: AbortSignal,
): Promise<Slot> {
  return enter(slotPath(settings, number), number, await waitForLock(slotPath(settings, number), signal));
}
