// Each commit gets its own compiler, but a command that runs in the user's checkout finds the files of one commit there.
// If the compiler's library is among them, the search is misled, and even the revert seems to prove it:
//
//   good ── A ── B ── bad       A starts to read std/prelude, which does no harm until B edits that file
//
// No list of what a command reads is whole. So the culprit and its parent run once more, among their own versions of
// the checkout's files. If that changes a verdict, no commit is named.
import { join } from "node:path";
import { findsOwnParts, identifyTool } from "../compilers/identify.js";
import {
  type Checkout,
  checkoutAround,
  type Difference,
  differencesOf,
  editsIn,
  writeFiles,
} from "../git/commit-files.js";
import type { Search, SearchResult } from "../jobs/run-search.js";
import type { Reproducer } from "../model/run.js";
import type { Snapshot } from "../model/snapshot.js";
import { isLibrary } from "../model/toolchain.js";
import { type Conclusion, withdrawn } from "../policy/conclusion.js";
import { runOn } from "../reproducer/on-toolchain.js";
import { withScratch } from "../reproducer/scratch.js";
import {
  namedInCheckout,
  type NamedPaths,
  TEST_PATH,
  withSwappedFiles,
} from "../reproducer/swapped-checkout.js";
import type { RunJudge } from "../symptoms/symptom.js";
import { within } from "../system/files.js";
import { shortId } from "../text/format.js";

interface Check extends Pick<Search, "context" | "signal"> {
  reproducer: Reproducer;
  judge: RunJudge;
  checkout: Checkout;
  named: NamedPaths;
}

/** The files of the checkout that differ from the snapshot's, and are not the user's input. */
async function filesToSwap(
  { context: { workspace }, checkout, named }: Check,
  snapshot: Snapshot,
): Promise<Difference[]> {
  const { root, head } = checkout;
  const { commit } = (await workspace.sourcesOf(snapshot)) ?? snapshot;
  // The reproducer is often a test that was added later, or that the user has edited.
  const mayBeReproducer = (name: string): boolean => named.files.includes(name) || TEST_PATH.test(name);
  const committed = await differencesOf(workspace.clone, commit, head);
  const listed = new Set(committed.map(({ name }) => name));
  const edited = (await editsIn(checkout)).filter((name) => !listed.has(name) && !mayBeReproducer(name));
  return [
    ...committed.filter(({ name, source }) => source !== undefined || !mayBeReproducer(name)),
    ...edited.map((name) => ({ name, source: { commit, submodule: "" } })),
  ].filter(({ name }) => named.inputs.every((path) => within(join(root, path), join(root, name)) === null));
}

/** The files that were swapped, if the snapshot loses its verdict among them. */
async function filesThatTurn(
  check: Check,
  snapshot: Snapshot,
  verdict: "good" | "bad",
): Promise<string[] | undefined> {
  const {
    context: { workspace },
    signal,
    reproducer,
    judge,
    checkout: { root },
  } = check;
  const files = await filesToSwap(check, snapshot);
  if (files.length === 0) return undefined;
  const names = files.map(({ name }) => name);
  return withScratch(reproducer.conditions, async (scratch) => {
    const from = join(scratch, "files");
    await writeFiles(workspace.clone, files, from);
    // The run without a swap shows that neither the mirror nor chance has turned the verdict.
    const trials = [names, [], names];
    return workspace.lend(snapshot, signal, async (toolchain) => {
      for (const [at, swapped] of trials.entries()) {
        const swap = { root, names: swapped, from };
        const command = withSwappedFiles(reproducer.command, swap, join(scratch, `${at}`));
        const { run } = await runOn(toolchain, { ...reproducer, command }, { signal });
        const hasTurned = judge.verdictOf(run) !== verdict;
        if (hasTurned !== (swapped === names)) return undefined;
      }
      return names;
    });
  });
}

/** The search's answer, or none if it holds only among the files of the user's checkout. */
export async function checkedAmongOwnFiles(
  { context, history, signal }: Search,
  { conclusion: found, criteria, question, reproducer }: SearchResult,
): Promise<Conclusion> {
  const { settings, clone } = context.workspace;
  const { crashing, passing } = found.reduceOn ?? {};
  // A few runs say nothing of a flaky or a measured symptom.
  if (!criteria || criteria.flakiness || criteria.judge.measurement || !crashing || !passing) return found;
  // A library's paths follow the commit already.
  const tool = identifyTool(reproducer.command.program);
  if (isLibrary(settings.recipe) || settings.recipe.preset || findsOwnParts(tool)) return found;
  const checkout = await checkoutAround(reproducer.command.cwd, clone);
  const named = checkout && (await namedInCheckout(reproducer, checkout.root, settings.recipe.compiler));
  if (!checkout || !named) return found;

  const check = { context, signal, reproducer, judge: criteria.judge, checkout, named };
  for (const [snapshot, verdict] of [
    [crashing, "bad"],
    [passing, "good"],
  ] as const) {
    const names = await filesThatTurn(check, snapshot, verdict);
    if (names === undefined) continue;
    const some = `${names.slice(0, 5).join(", ")}${names.length > 5 ? " and others" : ""}`;
    return withdrawn(
      { question, history },
      found,
      `The command reads files of your checkout, and ${shortId(snapshot.commit)} is ${verdict} only with those: not with its own ${some}.\n` +
        "If they are a part of the compiler, have the recipe copy them into $CRASHBISECT_PREFIX, and read them there. If they are your input, name them with `--input`.",
    );
  }
  return found;
}
