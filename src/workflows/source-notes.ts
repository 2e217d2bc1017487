// What the report must say where the sources that were built are not quite what the user would think.
import { basename, join } from "node:path";
import { filesChangedBy, filesDifferingFromHead } from "../git/commit-files.js";
import { applyAll } from "../git/snapshots.js";
import type { SearchResult } from "../jobs/run-search.js";
import type { Workspace } from "../jobs/workspace.js";
import { itemAt } from "../model/invariant.js";
import type { Culprit } from "../model/result.js";
import type { Reproducer } from "../model/run.js";
import type { Snapshot } from "../model/snapshot.js";
import { isLibrary } from "../model/toolchain.js";
import { pathInRepository } from "../reproducer/library-paths.js";
import { TEST_PATH } from "../reproducer/swapped-checkout.js";
import { within } from "../system/files.js";
import { shortId } from "../text/format.js";
import type { ReductionOfFound } from "./reduce-found.js";

/** `names` are the values of `--patch`. This asks git again, since a resumed run may have made none of the sources. */
async function notesOnPatches(
  { clone, patches }: Workspace,
  names: string[],
  tested: Snapshot[],
): Promise<string[]> {
  if (patches.length === 0 || tested.length === 0) return [];
  const unused = new Set(patches);
  for (const snapshot of tested) {
    for (const patch of (await applyAll(clone, snapshot, patches))?.applied ?? []) unused.delete(patch);
    if (unused.size === 0) break;
  }
  const warnings = [...unused].map((patch) => {
    const name = itemAt(names, patches.indexOf(patch));
    return "commit" in patch
      ? `\`--patch ${name}\` was applied to no tested commit: each has it already, or conflicts with it.`
      : `\`--patch ${basename(name)}\` applied to no tested commit. \`git apply --check\` in a checkout says why.`;
  });
  return unused.size === patches.length
    ? warnings
    : ["Each commit was tested with those of your `--patch` fixes that apply to it.", ...warnings];
}

async function notesOnReverts(
  { clone }: Workspace,
  tested: Snapshot[],
  culprits: Culprit[],
  bad: string,
): Promise<string[]> {
  // Each revert is made on top of those of the earlier culprits, so the last one that was built has them all.
  const last = culprits.findLast(({ revert }) => revert === "fixes" || revert === "still-crashes");
  const reverted = tested.findLast(
    ({ commit, edits }) =>
      commit === bad && edits.at(-1)?.op === "revert" && edits.at(-1)?.commit === last?.commit,
  );
  const untouched = reverted && (await applyAll(clone, reverted, []))?.untouched;
  if (!untouched?.length) return [];
  const files = [...new Set(untouched)].map((path) => `\`${path}\``).join(", ");
  return [
    `The revert conflicts only in documents, tests or change logs, and these were left as they are at ${shortId(bad)}: ${files}.`,
  ];
}

const TAKES_OWN_SOURCES =
  /\bgit\b[^\n;&|]*\b(?:archive|checkout|reset|switch|worktree)\b[^\n;&|]*CRASHBISECT_COMMIT/;

/** Reverts and fixes are made in the worktree, and `$CRASHBISECT_COMMIT` names the commit without them. */
function notesOnRecipe(build: string | undefined): string[] {
  if (build === undefined || !TAKES_OWN_SOURCES.test(build)) return [];
  return [
    "The recipe has git check out `$CRASHBISECT_COMMIT`, so it builds without our reverts and patches, and what is said of those does not hold. Use `HEAD` in the folder that the recipe starts in.",
  ];
}

/** A recipe may take a file from the user's checkout on purpose, such as a newer Makefile. So this is only a note. */
async function notesOnCheckout({ clone, settings }: Workspace, [culprit]: Culprit[]): Promise<string[]> {
  const { root } = clone.user;
  const named = settings.providers.flatMap(({ outside = [] }) =>
    outside.filter((path) => within(root, path)),
  );
  if (named.length === 0 || culprit === undefined) return [];
  const differing = await filesDifferingFromHead(clone, culprit.commit);
  const file = differing.find((name) => named.some((path) => within(path, join(root, name)) !== null));
  if (file === undefined) return [];
  return [
    `The recipe takes \`${file}\` from your checkout for every commit, though ${shortId(culprit.commit)} has another version. If it is a part of the compiler, the wrong commit may be named: take it from the folder that the recipe starts in.`,
  ];
}

/** Without a build, a tracked test follows the commit like the compiler, and a commit may only have extended that test. */
async function notesOnTests(
  { clone, settings }: Workspace,
  reproducer: Reproducer,
  [culprit]: Culprit[],
): Promise<string[]> {
  if (culprit === undefined || !isLibrary(settings.recipe)) return [];
  const { command, ownPaths } = reproducer;
  const tests = command.args
    .flatMap((word) => pathInRepository(clone.user.root, command.cwd, word) ?? [])
    .filter((path) => TEST_PATH.test(path) && !ownPaths.includes(path));
  const [changed] = tests.length > 0 ? await filesChangedBy(clone, culprit.commit, tests) : [];
  if (changed === undefined) return [];
  return [
    `The command reads each commit's own \`${changed}\`, and ${shortId(culprit.commit)} changes that file. So it may only have added a test for an older bug. To find that bug, name an untracked copy.`,
  ];
}

export async function notesOnSources(
  { context: { workspace }, question, settings }: ReductionOfFound,
  { steps, conclusion, reproducer }: SearchResult,
): Promise<string[]> {
  // A prebuilt compiler has none of the patches.
  const tested = steps.filter(({ build }) => build !== "fetched" && build !== "conflicts");
  return [
    ...notesOnRecipe(settings.build),
    ...(await notesOnTests(workspace, reproducer, conclusion.culprits)),
    ...(await notesOnCheckout(workspace, conclusion.culprits)),
    ...(await notesOnPatches(workspace, settings.patches, tested)),
    ...(await notesOnReverts(workspace, tested, conclusion.culprits, question.bad)),
  ];
}
