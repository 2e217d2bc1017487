import { existsSync } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { namesIn, remove } from "../storage/files.js";
import { holding, tryLock } from "../storage/lock.js";
import {
  cachePath,
  type Entry,
  entryLock,
  entryPath,
  isPinned,
  type ListedEntry,
  listEntries,
  removeEntry,
} from "./entries.js";
import { allSlots } from "./slots.js";

/** A file that several entries share counts once. */
export function storedBytes(entries: Entry[]): number {
  const sizes = new Map(entries.flatMap(({ files }) => files.map(([, size, hash]) => [hash, size] as const)));
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}

export async function folderBytes(folder: string): Promise<number> {
  let sum = 0;
  for (const item of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, item.name);
    sum += item.isDirectory()
      ? await folderBytes(path)
      : ((await lstat(path).catch(() => undefined))?.size ?? 0);
  }
  return sum;
}

/** False if the entry is being built or used. */
async function evict(cacheDir: string, key: string, isStillWanted = (): boolean => false): Promise<boolean> {
  const release = await tryLock(entryLock(cacheDir, key));
  if (release === null) return false;
  return holding(release, async () => {
    if (isStillWanted() || (await isPinned(cacheDir, key))) return false;
    await removeEntry(cacheDir, key);
    return true;
  });
}

export interface Pruning {
  /** Evict the least recently used builds until the rest fit. */
  limitBytes: number;
  /** Forget which commits did not build. */
  failures?: boolean;
  /** Also remove the worktrees, build folders and ccache's files. */
  workspaces?: boolean;
}

/** Returns the entries that it removed. What is in use stays. */
export async function pruneCache(
  cacheDir: string,
  { limitBytes, failures, workspaces }: Pruning,
): Promise<ListedEntry[]> {
  const entries = await listEntries(cacheDir);
  const removed = new Set<ListedEntry>();
  let bytes = storedBytes(entries);
  for (const entry of entries) {
    const isUnwanted = entry.error === undefined ? bytes > limitBytes : failures;
    if (!isUnwanted || !(await evict(cacheDir, entry.key))) continue;
    removed.add(entry);
    bytes = storedBytes(entries.filter((other) => !removed.has(other)));
  }
  const isSealed = (key: string): boolean => existsSync(join(entryPath(cacheDir, key), "entry.json"));
  const halfMade = (await namesIn(cachePath(cacheDir, "entries"))).filter((key) => !isSealed(key));
  for (const key of halfMade) await evict(cacheDir, key, () => isSealed(key));
  for (const name of removed.size + halfMade.length > 0 ? await namesIn(cachePath(cacheDir, "files")) : []) {
    const path = cachePath(cacheDir, "files", name);
    if ((await lstat(path).catch(() => undefined))?.nlink === 1) await remove(path);
  }
  for (const slot of workspaces ? await allSlots(cacheDir) : []) {
    const release = await tryLock(slot);
    if (release !== null) await holding(release, () => remove(slot));
  }
  if (workspaces) await remove(cachePath(cacheDir, "ccache"));
  return [...removed];
}

export interface CacheSurvey {
  folder: string;
  /** Most recently used first. `error` is set for a commit that does not build. */
  entries: {
    commit: string;
    recipe: string;
    bytes: number;
    usedAt: string;
    buildMs: number;
    error: string | null;
  }[];
  /** What the finished builds take together, which the limit is for. */
  bytes: number;
  /** Worktrees, build folders and ccache's files. */
  workspaceBytes: number;
  removed?: number;
}

export async function surveyCache(cacheDir: string): Promise<CacheSurvey> {
  const listed = (await listEntries(cacheDir)).reverse();
  const entries = listed.map((entry) => ({
    commit: entry.origin,
    recipe: entry.recipe,
    bytes: storedBytes([entry]),
    usedAt: new Date(entry.usedAt).toISOString(),
    buildMs: entry.durationMs,
    error: entry.error ?? null,
  }));
  const workspaceBytes =
    (await folderBytes(cachePath(cacheDir, "slots"))) + (await folderBytes(cachePath(cacheDir, "ccache")));
  return { folder: cacheDir, entries, bytes: storedBytes(listed), workspaceBytes };
}
