// Which entry of the cache serves an order. A commit can have three: its own, a trusted one beside that if its own is a
// guess, and one that the first release made. Its own is not replaced for being a guess, since another run may be using it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Trust, trustSince } from "../model/toolchain.js";
import { digest } from "../system/digest.js";
import { type Entry, entryPath, openEntry } from "./entries.js";
import type { CacheOrder } from "./provider.js";
import { placesNeededBy, stampOfTree } from "./references.js";

/** Commits with the same tree do not share a build, since the build may read the commit's id or `git describe`. */
export const ownKeyOf = ({ provider, sources }: CacheOrder): string =>
  digest([
    provider.key,
    sources.origin,
    sources.commit,
    sources.tree,
    ...sources.missingSubmodules.map(({ path }) => path),
  ]);

const trustedKeyOf = (order: CacheOrder): string =>
  digest([ownKeyOf(order), order.provider.context, order.settings.cacheDir]);

/** The best first. */
function keysOf(order: CacheOrder): string[] {
  const { provider, sources, mode } = order;
  const hasReleased = mode !== "trusted" && provider.releasedKey !== undefined;
  return [
    trustedKeyOf(order),
    ownKeyOf(order),
    ...(hasReleased ? [digest([provider.releasedKey, sources.tree])] : []),
  ];
}

export function isInCache(order: CacheOrder): boolean {
  return keysOf(order).some((key) => existsSync(join(entryPath(order.settings.cacheDir, key), "prefix")));
}

export function trustOf(entry: Entry, { provider, settings, notBefore }: CacheOrder): Trust | undefined {
  const isOfThisContext = entry.context === provider.context && entry.cacheDir === settings.cacheDir;
  return isOfThisContext ? trustSince(entry, notBefore) : undefined;
}

/** False if a file that the compiler needs has changed, or if the cache was moved and the compiler names its old place. */
async function stillRuns(entry: Entry, cacheDir: string, key: string): Promise<boolean> {
  for (const { path, stamp } of entry.needs ?? []) if ((await stampOfTree(path)) !== stamp) return false;
  if (entry.cacheDir === undefined || entry.cacheDir === cacheDir || entry.error !== undefined) return true;
  if (entry.slotName !== undefined) return false;
  return (await placesNeededBy(join(entryPath(cacheDir, key), "prefix"), [entry.cacheDir])).length === 0;
}

/** The entry to use or, if there is none, the key under which to make one. */
export async function findEntry(order: CacheOrder, notes: string[]): Promise<{ key: string; entry?: Entry }> {
  const { settings, mode, retryFailed } = order;
  let hasGuess = false;
  for (const key of keysOf(order)) {
    const entry = await openEntry(settings.cacheDir, key);
    if (entry === undefined) continue;
    if (entry === "damaged") notes.push("A build in the cache was damaged, and was made again.");
    else if (mode === "trusted" && trustOf(entry, order) === undefined) hasGuess = true;
    else if (entry.error === undefined ? await stillRuns(entry, settings.cacheDir, key) : !retryFailed)
      return { key, entry };
    // What stands in for a trusted entry must be trusted too, so an incremental build looks no further than its own.
    if (key === trustedKeyOf(order) ? mode === "trusted" : key === ownKeyOf(order))
      return { key: hasGuess ? trustedKeyOf(order) : key };
  }
  return { key: ownKeyOf(order) };
}
