// The finished builds of a cache. An entry exists once its entry.json does, which is written last.
import { randomUUID } from "node:crypto";
import { copyFile, link, lstat, mkdir, readdir, rename, stat, utimes } from "node:fs/promises";
import { join, relative } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import { TRUSTS } from "../model/toolchain.js";
import { digestFile } from "../system/digest.js";
import { makeFoldersWritable, namesIn, readJson, remove, writeJson } from "../system/files.js";
import { isLocked, type Release, waitForLock } from "../system/lock.js";

const entrySchema = z.object({
  version: z.literal(1),
  recipe: z.string(),
  origin: z.string(),
  variant: z.string(),
  /** Set if the commit does not build. */
  error: z.string().optional(),
  startedAt: z.number().optional(),
  durationMs: z.number(),
  /** For a compiler that runs from its build tree: the slot in which it must stand again. */
  slotName: z
    .string()
    .regex(/^[\w-]+$/)
    .optional(),
  /** The first release wrote that slot's number instead. */
  slot: z.number().optional(),
  /** It holds only in the same context (see `ProviderIdentity`), and while the cache is in the same folder. */
  trust: z.enum(TRUSTS).optional(),
  context: z.string().optional(),
  cacheDir: z.string().optional(),
  /** What the compiler needs outside the cache. */
  needs: z.array(z.object({ path: z.string(), stamp: z.string() })).optional(),
  /** Path in the entry, size and hash. */
  files: z.array(z.tuple([z.string(), z.number(), z.string()])),
});

export type Entry = z.infer<typeof entrySchema>;
export type ListedEntry = Entry & { key: string; usedAt: number };

const FILES_AT_ONCE = 8;

/** Everything lies under `v1`, so that a later layout can stand beside it. */
export function cachePath(cacheDir: string, ...parts: string[]): string {
  return join(cacheDir, "v1", ...parts);
}

export const entryPath = (cacheDir: string, key: string): string => cachePath(cacheDir, "entries", key);
export const entryLock = (cacheDir: string, key: string): string => cachePath(cacheDir, "locks", key);

/** Replaces a file by a link to the one copy that all entries share. */
async function share(cacheDir: string, path: string, hash: string, mode: number): Promise<void> {
  const shared = cachePath(cacheDir, "files", `${hash}-${(mode & 0o777).toString(8)}`);
  const isSound = (await digestFile(shared).catch(() => "")) === hash;
  const [from, to] = isSound ? [shared, path] : [path, shared];
  const temporary = `${shared}.${randomUUID()}`;
  // Sharing only saves space, and not every file system has hard links.
  await link(from, temporary)
    .then(() => rename(temporary, to))
    .catch(() => undefined);
  await remove(temporary);
}

export async function sealEntry(
  cacheDir: string,
  key: string,
  entry: Omit<Entry, "version" | "files">,
): Promise<Entry> {
  const folder = entryPath(cacheDir, key);
  await mkdir(cachePath(cacheDir, "files"), { recursive: true });
  await makeFoldersWritable(folder);
  const found = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = found.filter((item) => item.isFile()).map((item) => join(item.parentPath, item.name));
  const files = await pLimit(FILES_AT_ONCE).map(paths, async (path): Promise<Entry["files"][number]> => {
    const [{ size, mode, nlink }, hash] = await Promise.all([lstat(path), digestFile(path)]);
    // A file that the recipe linked from the build folder would change with the next build.
    if (nlink > 1) await unlinkFromOthers(path);
    await share(cacheDir, path, hash, mode);
    return [relative(folder, path), size, hash];
  });
  const sealed: Entry = { version: 1, ...entry, files };
  await writeJson(join(folder, "entry.json"), sealed);
  return sealed;
}

async function unlinkFromOthers(path: string): Promise<void> {
  await copyFile(path, `${path}.copy`);
  await rename(`${path}.copy`, path);
}

/** `damaged` if a file has changed or gone since the build. */
export async function openEntry(cacheDir: string, key: string): Promise<Entry | "damaged" | undefined> {
  const folder = entryPath(cacheDir, key);
  const entry = await readJson(join(folder, "entry.json"), entrySchema);
  if (entry === undefined) return undefined;
  const sound = await pLimit(FILES_AT_ONCE).map(
    entry.files,
    async ([name, , hash]) => (await digestFile(join(folder, name)).catch(() => "")) === hash,
  );
  if (!sound.every(Boolean)) return "damaged";
  await utimes(join(folder, "entry.json"), new Date(), new Date()).catch(() => "another user's entry");
  return entry;
}

export async function removeEntry(cacheDir: string, key: string): Promise<void> {
  await remove(join(entryPath(cacheDir, key), "entry.json"));
  await remove(entryPath(cacheDir, key));
}

/** Least recently used first. */
export async function listEntries(cacheDir: string): Promise<ListedEntry[]> {
  const listed = await pLimit(FILES_AT_ONCE).map(
    await namesIn(cachePath(cacheDir, "entries")),
    async (key) => {
      const file = join(entryPath(cacheDir, key), "entry.json");
      const [entry, stats] = await Promise.all([
        readJson(file, entrySchema),
        stat(file).catch(() => undefined),
      ]);
      return entry && stats ? [{ ...entry, key, usedAt: stats.mtimeMs }] : [];
    },
  );
  return listed.flat().sort((a, b) => a.usedAt - b.usedAt);
}

/** Keeps an entry from being evicted. Any number of runs can do that at once. Call it under the entry's lock. */
export function pinEntry(cacheDir: string, key: string): Promise<Release> {
  return waitForLock(cachePath(cacheDir, "pins", `${key}-${randomUUID()}`));
}

export async function isPinned(cacheDir: string, key: string): Promise<boolean> {
  const pins = (await namesIn(cachePath(cacheDir, "pins"))).filter(
    (name) => name.startsWith(key) && name.endsWith(".lock"),
  );
  const held = await Promise.all(
    pins.map((name) => isLocked(cachePath(cacheDir, "pins", name.slice(0, -".lock".length)))),
  );
  return held.includes(true);
}
