// What every provider that installs into a prefix has in common: it does so once, and the cache keeps the result.
import { copyFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { BuildRecord, Trust, Way } from "../model/toolchain.js";
import { remove, within } from "../system/files.js";
import { holding, waitForLock } from "../system/lock.js";
import { findChange } from "../system/watched.js";
import { type Entry, entryLock, entryPath, isPinned, pinEntry, removeEntry, sealEntry } from "./entries.js";
import type { BuildFailure } from "./failure.js";
import { findEntry, ownKeyOf, trustOf } from "./find-entry.js";
import type { OnReturn, CacheOrder } from "./provider.js";
import { pruneCache } from "./prune.js";
import { placesNeededBy, stampOfTree } from "./references.js";

const POLL_MS = 500;

export interface Installed {
  failure: BuildFailure | null;
  /** Missing for a guess. */
  trust?: Trust;
  /** For a compiler that only runs beside the build tree of this slot. */
  slotName?: string;
}

/** Installs into `prefix`. What else is to be kept goes beside it, into the entry's folder. */
export type Install = (prefix: string, notes: string[]) => Promise<Installed>;

type Failed = BuildFailure & Pick<BuildRecord, "trust" | "startedAt">;

/** What the compiler needs outside the cache. It is only used again while those files stay as they are now. */
async function neededOutside({ provider, settings }: CacheOrder, prefix: string): Promise<Entry["needs"]> {
  const places = (provider.outside ?? []).filter((place) => within(place, settings.cacheDir) === null);
  const needed = places.length > 0 ? await placesNeededBy(prefix, places) : [];
  if (provider.fixedCompiler !== undefined) needed.push(provider.fixedCompiler);
  return Promise.all(needed.map(async (path) => ({ path, stamp: await stampOfTree(path) })));
}

/** Only a fact about the commit becomes an entry. A prebuilt compiler that is missing today may be published later. */
async function makeEntry(
  order: CacheOrder,
  key: string,
  way: Way,
  install: Install,
  notes: string[],
): Promise<Entry | Failed> {
  const { settings, sources, provider, logFile } = order;
  const { cacheDir } = settings;
  const prefix = join(entryPath(cacheDir, key), "prefix");
  const changedBefore = await findChange(provider.watched);
  if (changedBefore !== undefined) return { cause: "machine", error: changedBefore };
  await removeEntry(cacheDir, key);
  // The clock of a cluster's node may be behind. A build that was asked for as a new one must still count as new.
  const startedAt = Math.max(Date.now(), order.notBefore ?? 0);
  const started = performance.now();
  const { failure: ownFailure, trust, slotName } = await install(prefix, notes);
  const changed = await findChange(provider.watched);
  const failure = changed === undefined ? ownFailure : ({ cause: "machine", error: changed } as const);
  const facts = {
    recipe: provider.key,
    origin: sources.origin,
    variant: sources.variant,
    startedAt,
    durationMs: Math.round(performance.now() - started),
    trust,
    context: provider.context,
    cacheDir,
  };
  if (failure === null)
    return sealEntry(cacheDir, key, { ...facts, slotName, needs: await neededOutside(order, prefix) });
  if (failure.cause !== "commit" || way === "fetch") {
    await removeEntry(cacheDir, key);
    return { ...failure, trust, startedAt };
  }
  await remove(prefix);
  await copyFile(logFile, join(entryPath(cacheDir, key), "build.log"));
  return sealEntry(cacheDir, key, { ...facts, error: failure.error });
}

function recordOfFailure(
  { cause, error, trust, startedAt }: Failed,
  way: Way,
  { settings }: CacheOrder,
  notes: string[],
): BuildRecord {
  return {
    status: cause === "machine" ? "stopped" : way === "fetch" ? "unavailable" : "failed",
    source: way,
    cached: false,
    trust,
    startedAt,
    durationMs: 0,
    error,
    notes,
    ...(cause === "memory" && { transient: true }),
    ...(cause === "time" && { timeoutMs: settings.timeoutMs }),
  };
}

/** Takes the toolchain from the cache, or has it installed there. It is not evicted until it is returned. */
export async function throughCache(
  order: CacheOrder,
  way: Way,
  onReturn: OnReturn,
  install: Install,
): Promise<{ record: BuildRecord; prefix: string; entry?: Entry }> {
  const { settings, logFile, signal } = order;
  const { cacheDir } = settings;
  const notes: string[] = [];
  const installOrDownload: Install = async (...args) => ({
    ...(way === "fetch" && { trust: "download" }),
    ...(await install(...args)),
  });
  // Another run that needs the same build waits at this lock, and then finds the build in the cache.
  const lock = await waitForLock(entryLock(cacheDir, ownKeyOf(order)), signal);
  const { key, made, cached } = await holding(lock, async () => {
    const found = await findEntry(order, notes);
    // An entry that is only too old is replaced, but not while another run uses it.
    if (found.entry === undefined && order.notBefore !== undefined)
      while (await isPinned(cacheDir, found.key)) await sleep(POLL_MS, undefined, { signal });
    onReturn(await pinEntry(cacheDir, found.key));
    const entry = found.entry ?? (await makeEntry(order, found.key, way, installOrDownload, notes));
    return { key: found.key, made: entry, cached: found.entry !== undefined };
  });
  const prefix = join(entryPath(cacheDir, key), "prefix");
  if ("cause" in made) return { prefix, record: recordOfFailure(made, way, order, notes) };
  const { startedAt, durationMs } = made;
  const common = { source: way, cached, trust: trustOf(made, order), notes, startedAt, durationMs };
  if (made.error !== undefined) {
    if (cached) {
      await mkdir(dirname(logFile), { recursive: true });
      await copyFile(join(entryPath(cacheDir, key), "build.log"), logFile);
    }
    return { prefix, record: { ...common, status: "failed", error: made.error } };
  }
  if (!cached) await pruneCache(cacheDir, { limitBytes: settings.cacheLimitBytes });
  return { prefix, entry: made, record: { ...common, status: "ready" } };
}
