// For a test script that builds the commit itself. Its worktree is what a slot is to a recipe: with what the last commit
// left there the script's build is incremental, and so a guess.
import { randomUUID } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { checkOut, emptyWorktree } from "../../git/checkout.js";
import { namesIn, remove } from "../../system/files.js";
import { identifyScript } from "../identity.js";
import type { Provider } from "../provider.js";
import { takeFreeSlot } from "../slots.js";

/** Tells the searches of one process apart, and those from any other process that shares the cache. */
const searches = new WeakMap<object, string>();

export const testCheckout: Provider = {
  name: "test-checkout",
  source: "checkout",
  isAskedFor: ({ isBuiltByTest }) => isBuiltByTest === true,
  // The script is part of the reproducer's key. This adds the host compiler and the variables that builds read.
  identify: (recipe, repo) => identifyScript("build", "", recipe, repo),
  async provide(order, onReturn) {
    const { sources, settings, mode, signal } = order;
    const { work, worktree, buildDir } = await takeFreeSlot(order, onReturn);
    if (!searches.has(settings)) searches.set(settings, randomUUID());
    // The mark says that this search has emptied the slot, and has built nothing but this commit in it since.
    const [markFile, mark] = [
      join(dirname(work), "only-built"),
      `${searches.get(settings)} ${sources.commit}`,
    ];
    const isMarked = (await readFile(markFile, "utf8").catch(() => undefined)) === mark;
    await remove(markFile);
    if (!isMarked && mode !== "incremental") {
      await emptyWorktree(worktree);
      // Scripts often build in ../build.
      for (const name of await namesIn(work)) if (name !== basename(worktree)) await remove(join(work, name));
      await mkdir(buildDir);
    }
    await checkOut(sources, worktree);
    const isTrusted = isMarked || mode !== "incremental";
    onReturn(async () => {
      if (isTrusted && !signal?.aborted) await writeFile(markFile, mark);
    });
    const trust = isTrusted ? "checkout" : undefined;
    return {
      record: { status: "ready", source: "checkout", cached: false, trust, durationMs: 0, notes: [] },
      toolchain: {
        library: { worktree, repo: settings.repo },
        isBuiltByTest: true,
        checkoutVariables: settings.recipe.checkoutVariables,
      },
    };
  },
};
