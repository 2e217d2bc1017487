// A script finds the build first on PATH, but nothing makes it use the build. Its result is then not the commit's:
//
// - It calls `/usr/bin/gcc` or `gcc-12`, where the build installs `gcc`, and does the same at every commit.
// - An old commit installs the program under another name, so the script finds the machine's, or none.
// - It is `make`, which does nothing once a good commit has left the object file.
//
// To find that out, the script runs once more with decoys in place of the build, which note that they were started.
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sameCrash } from "../diagnosis/same-crash.js";
import { isCrash } from "../model/diagnosis.js";
import type { Reproducer, Run } from "../model/run.js";
import type { Toolchain } from "../model/toolchain.js";
import { isFile, namesIn, within } from "../system/files.js";
import { launchedWords } from "../text/quote.js";
import { usesBuildVariable } from "./build-specific.js";
import { withDecoys } from "./decoys.js";
import { LARGEST_SCANNED } from "./input-files.js";
import { installedHeaders } from "./installed-headers.js";
import { helpersFromPath } from "./installed-helpers.js";
import { bind, isRunnable, runOn } from "./on-toolchain.js";

export interface CheckedRuns {
  runs: Run[];
  /** If it was not known before: the programs of the build, or the headers of a library, that later checks look for. */
  uses?: string[];
  /** Set if no later run can count either. */
  fault?: string;
}

/** Decoys are only programs, so they say nothing of a script that takes a plugin or a library from the build. */
function namesBuild({ command, watched = {} }: Reproducer): boolean {
  const mentions = (file: string): boolean =>
    (statSync(file, { throwIfNoEntry: false })?.size ?? Infinity) <= LARGEST_SCANNED &&
    /CRASHBISECT_(?:PREFIX|COMPILER)/.test(readFileSync(file, "latin1"));
  const words = [...launchedWords(command), ...Object.values(command.env)];
  return words.some(usesBuildVariable) || Object.keys(watched).some(mentions);
}

/** Unlike a verdict, this tells two ordinary errors apart, since a failing decoy would cause one. */
function isUnchanged(a: Run, b: Run): boolean {
  if (a.kind !== b.kind || a.exitCode !== b.exitCode) return false;
  return isCrash(a.kind) ? sameCrash(a, b) : a.message === b.message;
}

function asUnusable(runs: Run[], message: string, missingCompiler?: true): Run[] {
  const failure = {
    kind: "infrastructure" as const,
    message,
    frames: [],
    exitCode: null,
    signal: null,
    missingCompiler,
  };
  return runs.map(({ durationMs, peakMemoryBytes }) => ({ ...failure, durationMs, peakMemoryBytes }));
}

async function runWithDecoys(
  real: string,
  names: string[],
  { compiler }: Toolchain,
  reproducer: Reproducer,
  signal: AbortSignal,
): Promise<{ run: Run; started: string[] }> {
  const { result, started } = await withDecoys({ names, real }, reproducer.conditions, (bin) => {
    const decoy = { prefix: dirname(bin), compiler: compiler && join(bin, basename(compiler)) };
    return runOn(decoy, reproducer, { signal, wantsStack: () => false });
  });
  return { run: result.run, started };
}

async function checkHeaders(
  runs: Run[],
  toolchain: Toolchain,
  reproducer: Reproducer,
  uses?: string[],
): Promise<CheckedRuns> {
  if (uses?.length === 0) return { runs };
  const { hidden, read } = await installedHeaders(reproducer, toolchain);
  if (uses === undefined) return { runs, uses: hidden };
  const instead = uses.find((path) => read.includes(path));
  if (instead === undefined) return { runs };
  return {
    runs: asUnusable(runs, `The commit lacks a header, so the compiler read the installed ${instead}.`, true),
  };
}

/** For a command that is the build's compiler. `uses` are the programs of the first build that are installed too. */
async function checkHelpers(
  runs: Run[],
  names: string[],
  [toolchain, reproducer]: [Toolchain, Reproducer],
  uses: string[] | undefined,
  signal: AbortSignal,
): Promise<CheckedRuns> {
  if (uses === undefined)
    return { runs, uses: names.filter((program) => isRunnable({ ...reproducer.command, program })) };
  const lacking = uses.filter((name) => !names.includes(name));
  const [helper] = lacking.length > 0 ? await helpersFromPath(lacking, toolchain, reproducer, signal) : [];
  if (helper === undefined) return { runs };
  return {
    runs: asUnusable(runs, `The build left no ${helper}, so its compiler ran the installed one.`, true),
  };
}

/** A script may put a folder of the user's checkout on `sys.path`, in a way that editable-install.ts cannot see. */
function importFromCheckout(
  { frames }: Run,
  { library }: Toolchain,
  { ownPaths }: Reproducer,
): string | undefined {
  if (library === undefined) return undefined;
  const file = frames
    .flatMap(({ file }) => (file?.startsWith("/") && file.endsWith(".py") ? file : []))
    .find((path) => {
      const inner = within(library.repo, path);
      return inner !== null && !ownPaths.includes(inner) && isFile(join(library.worktree, inner));
    });
  return (
    file &&
    `Python ran ${file} from your checkout, and not the commit's own. Put \`PYTHONPATH=FOLDER\` before the command, with the folder of your checkout that holds the package. That folder then follows the commit.`
  );
}

/** The runs as they are, unless they were made without the toolchain. `uses` is what the first check returned. */
export async function checkUseOfBuild(
  runs: Run[],
  toolchain: Toolchain,
  reproducer: Reproducer,
  uses: string[] | undefined,
  signal: AbortSignal,
): Promise<CheckedRuns> {
  const { prefix, compiler } = toolchain;
  const { command } = reproducer;
  const seen = runs.find(({ kind }) => kind !== "pass") ?? runs[0];
  if (seen === undefined || seen.kind === "infrastructure") return { runs };
  const imported = importFromCheckout(seen, toolchain, reproducer);
  if (imported !== undefined) return { runs: asUnusable(runs, imported) };
  if (prefix === undefined) return checkHeaders(runs, toolchain, reproducer, uses);
  const bound = bind(reproducer, toolchain);
  const bin = compiler === undefined ? join(prefix, "bin") : dirname(compiler);
  const isBuilt = (word: string): boolean => word.startsWith("/") && within(bin, word) !== null;
  if (typeof bound === "string" || uses?.length === 0) return { runs };
  const names = await namesIn(bin);
  if (launchedWords(bound).some(isBuilt))
    return checkHelpers(runs, names, [toolchain, reproducer], uses, signal);

  const lacking = uses?.filter((name) => !names.includes(name)) ?? [];
  if (uses !== undefined && lacking.length === 0 && seen.kind !== "pass") return { runs };
  const { run, started } = await runWithDecoys(bin, names, toolchain, reproducer, signal);
  if (started.length > 0 || !isUnchanged(run, seen)) return { runs, uses: uses ? undefined : started };
  if (lacking.length > 0) {
    const installed = lacking.find((program) => isRunnable({ ...command, program }));
    const outcome = installed === undefined ? "could not start it" : "ran the installed one";
    const message = `The build left no ${installed ?? lacking.join(" or ")}, so ${command.program} ${outcome}.`;
    return { runs: asUnusable(runs, message, true) };
  }
  const ifStale =
    "If it finds the outputs of an earlier run and does nothing, as make does, have it remove them first.";
  if (uses !== undefined)
    return {
      runs,
      fault: `${command.program} passes without starting ${uses.join(" or ")}, which it did start before. ${ifStale}`,
    };
  if (namesBuild(reproducer)) return { runs, uses: [] };
  const programs = compiler === undefined ? names.slice(0, 5).join(", ") : basename(compiler);
  const message =
    `${command.program} never starts a program of the build (${programs}), so it would do the same at ` +
    "every commit. Have it call the compiler by that name, with no folder, or through $CRASHBISECT_PREFIX. " +
    (seen.kind === "pass" ? ifStale : `It ended with: ${seen.message}`);
  return { runs: asUnusable(runs, message) };
}
