import { dirname, join } from "node:path";
import { required } from "../../model/invariant.js";
import { within } from "../../system/files.js";
import { keepBuildTree, restoreBuildTree } from "../build-tree.js";
import { isInCache } from "../find-entry.js";
import { identifyScript } from "../identity.js";
import type { Order, Provider } from "../provider.js";
import { placesNeededBy } from "../references.js";
import { runBuild } from "../run-build.js";
import { compilerPath } from "../run-script.js";
import { type Slot, slotNameOf, takeFreeSlot, waitForSlot } from "../slots.js";
import { throughCache } from "../through-cache.js";

const keptTreeOf = (prefix: string): string => join(dirname(prefix), "tree");

/** Whether the compiler lies in the slot, or needs a file there. A preset installs all that its compiler needs. */
async function runsFromTree(order: Order, prefix: string, slot: Slot): Promise<boolean> {
  const compiler = compilerPath(order, prefix, slot);
  if (compiler !== undefined && within(slot.work, compiler) !== null) return true;
  return order.settings.recipe.preset === undefined && (await placesNeededBy(prefix, [slot.work])).length > 0;
}

/** `--build`, and `--preset`, which writes such a script: the commit is built in a slot. */
export const buildRecipe: Provider = {
  name: "build",
  source: "build",
  isAskedFor: ({ build }) => build !== undefined,
  identify: (recipe, repo) => identifyScript("build", required(recipe.build, "a build script"), recipe, repo),
  isAtHand: isInCache,
  async provide(order, onReturn) {
    let slot: Slot | undefined;
    const { record, prefix, entry } = await throughCache(order, "build", onReturn, async (into, notes) => {
      slot = await takeFreeSlot(order, onReturn);
      const built = await runBuild(order, into, slot, notes);
      if (built.failure !== null || !(await runsFromTree(order, into, slot))) return built;
      await keepBuildTree(slot, keptTreeOf(into));
      return { ...built, slotName: slot.name };
    });
    if (entry === undefined) return { record };
    // The first release stored only the slot's number.
    const slotName =
      entry.slot === undefined ? entry.slotName : slotNameOf(entry.recipe, order.settings, entry.slot);
    if (record.cached && slotName !== undefined) {
      slot = await waitForSlot(order, slotName, onReturn);
      await restoreBuildTree(slot, order.sources, keptTreeOf(prefix));
    }
    const worktree = slotName === undefined ? undefined : slot?.worktree;
    return {
      record,
      toolchain: { prefix, compiler: compilerPath(order, prefix, slot), worktree },
    };
  },
};
