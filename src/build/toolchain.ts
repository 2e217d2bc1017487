// From sources to a usable toolchain: out of the cache, fetched, built or, for a library, only checked out.
import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, realpath, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { checkOut } from "../git/checkout.js";
import { digest } from "../storage/digest.js";
import { isDiskFault, remove, within } from "../storage/files.js";
import { holding, type Release, waitForLock } from "../storage/lock.js";
import { keepBuildTree, restoreBuildTree } from "./build-tree.js";
import { type Entry, entryLock, entryPath, openEntry, pinEntry, removeEntry, sealEntry } from "./entries.js";
import type { BuildFailure } from "./failure.js";
import { pruneCache } from "./prune.js";
import { type Order, runBuild, runFetch } from "./recipe.js";
import { type Slot, takeFreeSlot, unpark, waitForSlot } from "./slots.js";
import type { BuildRecord, Toolchain, Way } from "./types.js";

export interface ToolchainOrder extends Order {
  /** In the order to try them. Empty for a library. */
  ways: Way[];
  retryFailed: boolean;
}

interface Obtained {
  record: BuildRecord;
  toolchain?: Toolchain;
}

/** One order's hold on the cache. All that it takes is given back together. */
class Loan {
  private readonly releases: Release[] = [];
  private slot?: Slot;

  constructor(private readonly order: ToolchainOrder) {}

  async giveBack(): Promise<void> {
    for (const release of this.releases.splice(0).reverse()) await release();
  }

  async obtain(): Promise<Obtained> {
    const { ways, sources, settings } = this.order;
    let obtained: Obtained | undefined;
    // A finished build is at hand sooner than a download.
    const isBuilt = ways.includes("build") && existsSync(join(this.folder("build"), "prefix"));
    for (const way of isBuilt ? (["build"] as const) : ways) {
      obtained = await this.obtainBy(way);
      if (obtained.record.status !== "unavailable") break;
    }
    if (obtained !== undefined) return obtained;
    const { worktree } = this.hold(await takeFreeSlot(settings));
    await checkOut(sources, worktree);
    const record: BuildRecord = {
      status: "ready",
      source: "checkout",
      cached: false,
      durationMs: 0,
      notes: [],
    };
    return { record, toolchain: { library: { worktree, repo: settings.repo } } };
  }

  private hold(slot: Slot): Slot {
    this.releases.push(slot.release, () => unpark(slot));
    return (this.slot = slot);
  }

  private key(way: Way): string {
    return digest([this.order.settings.keys[way], this.order.sources.tree]);
  }

  private folder(way: Way): string {
    return entryPath(this.order.settings.cacheDir, this.key(way));
  }

  private async obtainBy(way: Way): Promise<Obtained> {
    const { settings, sources, retryFailed, logFile, signal } = this.order;
    const { cacheDir } = settings;
    const [key, folder, notes] = [this.key(way), this.folder(way), [] as string[]];
    let cached = true;
    const made = await holding(await waitForLock(entryLock(cacheDir, key), signal), async () => {
      let entry: Entry | BuildFailure | "damaged" | undefined = await openEntry(cacheDir, key);
      if (entry === "damaged") notes.push("A build in the cache was damaged, and was made again.");
      if (typeof entry !== "object" || (entry.error !== undefined && retryFailed)) {
        cached = false;
        entry = await this.make(way, notes);
      }
      this.releases.push(await pinEntry(cacheDir, key));
      return entry;
    });
    const common = { source: way, cached, notes, durationMs: "cause" in made ? 0 : made.durationMs };
    if ("cause" in made) {
      const status = made.cause === "machine" ? "stopped" : way === "fetch" ? "unavailable" : "failed";
      return {
        record: {
          ...common,
          status,
          error: made.error,
          ...(made.cause === "memory" && { transient: true }),
          ...(made.cause === "time" && { timeoutMs: settings.timeoutMs }),
        },
      };
    }
    if (made.error !== undefined) {
      if (cached)
        await mkdir(dirname(logFile), { recursive: true }).then(() =>
          copyFile(join(folder, "build.log"), logFile),
        );
      return { record: { ...common, status: "failed", error: made.error } };
    }
    if (!cached) await pruneCache(cacheDir, { limitBytes: settings.cacheLimitBytes });
    if (cached && made.slot !== undefined) {
      await restoreBuildTree(
        this.hold(await waitForSlot(settings, made.slot, signal)),
        sources,
        join(folder, "tree"),
      );
    }
    return {
      record: { ...common, status: "ready" },
      toolchain: {
        prefix: join(folder, "prefix"),
        compiler: this.compiler(way),
        exclusive: made.slot !== undefined,
      },
    };
  }

  private compiler(way: Way): string | undefined {
    const prefix = join(this.folder(way), "prefix");
    const { worktree = prefix, buildDir = prefix } = this.slot ?? {};
    const values: Record<string, string> = {
      PREFIX: prefix,
      BUILD_DIR: buildDir,
      COMMIT: this.order.sources.origin,
    };
    const path = this.order.settings.recipe.compiler?.replace(
      /\$\{?CRASHBISECT_(PREFIX|BUILD_DIR|COMMIT)\b\}?/g,
      (_, name: string) => values[name] ?? "",
    );
    return path === undefined ? undefined : resolve(worktree, path);
  }

  /** Only what is a fact about the commit becomes an entry. */
  private async make(way: Way, notes: string[]): Promise<Entry | BuildFailure> {
    const { settings, sources, logFile } = this.order;
    const [key, folder] = [this.key(way), this.folder(way)];
    const prefix = join(folder, "prefix");
    await removeEntry(settings.cacheDir, key);
    const started = performance.now();
    const slot = way === "build" ? this.hold(await takeFreeSlot(settings)) : undefined;
    const compiler = this.compiler(way);
    const failure = slot
      ? await runBuild(this.order, prefix, slot, notes)
      : await runFetch(this.order, prefix);
    const facts = {
      recipe: settings.keys[way],
      origin: sources.origin,
      variant: sources.variant,
      durationMs: Math.round(performance.now() - started),
    };
    if (failure !== null && (failure.cause !== "commit" || !slot)) {
      await removeEntry(settings.cacheDir, key);
      return failure;
    }
    if (failure !== null) {
      await remove(prefix);
      await copyFile(logFile, join(folder, "build.log"));
      return sealEntry(settings.cacheDir, key, { ...facts, error: failure.error });
    }
    const runsFromTree =
      slot && (within(slot.work, compiler ?? "/") !== null || (await pointsInto(prefix, slot.work)));
    if (runsFromTree) await keepBuildTree(slot, join(folder, "tree"));
    return sealEntry(settings.cacheDir, key, { ...facts, slot: runsFromTree ? slot.number : undefined });
  }
}

/** Whether the recipe installed a link or a wrapper script that leads back to the build tree. */
async function pointsInto(prefix: string, work: string): Promise<boolean> {
  const bin = join(prefix, "bin");
  const real = await realpath(work);
  for (const name of await readdir(bin).catch(() => [])) {
    const path = await realpath(join(bin, name)).catch(() => undefined);
    if (path === undefined) continue;
    if (within(real, path) !== null) return true;
    const text = (await stat(path)).size < 1 << 16 ? await readFile(path, "utf8").catch(() => "") : "";
    if (text.startsWith("#!") && text.includes(work)) return true;
  }
  return false;
}

/** Lends the toolchain to `use`, unless there is none. */
export async function withToolchain<T>(
  order: ToolchainOrder,
  use: (toolchain: Toolchain) => Promise<T>,
): Promise<{ record: BuildRecord; value?: T }> {
  const loan = new Loan(order);
  try {
    const { record, toolchain } = await loan.obtain();
    return { record, value: toolchain && (await use(toolchain)) };
  } catch (error) {
    if (!isDiskFault(error)) throw error;
    const source = order.ways.at(-1) ?? "checkout";
    return {
      record: { status: "stopped", source, cached: false, durationMs: 0, error: error.message, notes: [] },
    };
  } finally {
    await loan.giveBack();
  }
}
