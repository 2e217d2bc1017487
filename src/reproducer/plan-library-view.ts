// Finds out whether a command would read the user's checkout of a library in place of the commit under test. It looks
// for the command's files as if that commit were empty: any tracked file that is still found is the user's copy.
import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { identifyTool } from "../compilers/identify.js";
import type { Repository } from "../git/repository.js";
import type { Command } from "../model/command.js";
import { InputError } from "../model/errors.js";
import type { LibraryView, Reproducer } from "../model/run.js";
import { within } from "../system/files.js";
import { inputsOf, LARGEST_SCANNED } from "./input-files.js";
import { intoWorktree } from "./library-paths.js";
import { ABSOLUTE_INCLUDE, inLibraryView } from "./library-view.js";
import { withScratch } from "./scratch.js";
import { neverTracked } from "./untracked-paths.js";

type Plan = Pick<Reproducer, "ownPaths" | "libraryView">;

/** The real folders that are passed on the way to a path, which may have links in it. */
function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path || !existsSync(folder) ? [] : [realpathSync(folder), ...foldersAbove(folder)];
}

function hasAbsoluteInclude(file: string): boolean {
  return statSync(file).size <= LARGEST_SCANNED && readFileSync(file, "latin1").search(ABSOLUTE_INCLUDE) >= 0;
}

function refuseAny([path]: string[], repo: string): void {
  if (path === undefined) return;
  throw new InputError(
    `The command would read ${join(repo, path)} as you have it checked out, whichever commit is tested.`,
    "In a script, write $CRASHBISECT_WORKTREE for the repository's folder. If a file is to stay the same, use a copy of it.",
  );
}

function notCarried({ conditions, ownPaths }: Pick<Reproducer, "conditions" | "ownPaths">): string[] {
  return ownPaths.filter((path) => conditions.reading?.carried?.[path] === undefined);
}

/** `ownPaths` gains the untracked files that the command's files name in turn. */
export function planLibraryView(
  reproducer: Pick<Reproducer, "command" | "conditions" | "ownPaths">,
  repository: Repository,
  ends: string[],
): Promise<Plan> {
  const { command, conditions } = reproducer;
  const repo = repository.root;
  const innerOf = (files: string[]): string[] =>
    files.flatMap((file) => within(repo, realpathSync(file)) ?? []);
  return withScratch({ ...conditions, scratchDir: undefined }, async (scratch) => {
    const library = { repo, worktree: join(scratch, "empty") };
    mkdirSync(library.worktree);
    const scan = (placed: Command): ReturnType<typeof inputsOf> => {
      const env = { ...placed.env, CRASHBISECT_WORKTREE: library.worktree };
      return inputsOf({ ...placed, env }, () => true, [], { isStrict: true });
    };
    const reachedBy = async (placed: Command): Promise<string[]> => (await scan(placed)).files;

    const refuseTrackedIn = async (script: Command): Promise<void> => {
      const { files, scriptFolders } = await scan(script);
      const named = innerOf([...scriptFolders, ...files]);
      const untracked = await neverTracked(named, repository, ends);
      refuseAny(
        named.filter((inner) => !untracked.includes(inner)),
        repo,
      );
    };

    // A script of `--test` builds in the worktree itself, which has been given the user's files that it needs.
    if (conditions.reading?.isTest) {
      await refuseTrackedIn(intoWorktree(command, library, notCarried(reproducer)));
      return { ownPaths: reproducer.ownPaths };
    }
    // The text of `--run` is not rewritten, so only its folder follows the commit.
    if (conditions.reading?.shell !== undefined) {
      const placed = intoWorktree(command, library, reproducer.ownPaths);
      await refuseTrackedIn({ ...placed, program: "sh", args: ["-c", conditions.reading.shell] });
    }

    const inShell = await reachedBy(command);
    const withoutView = await reachedBy(intoWorktree(command, library, reproducer.ownPaths));
    // What a script finds in the checkout may be left from a build there, so it gets no more of that than it names.
    const isScript = identifyTool(command.program).family === null;
    const needed = isScript ? withoutView : [...inShell, ...withoutView];
    const found = await neverTracked(innerOf([...needed, command.cwd]), repository, ends);
    const ownPaths = [...new Set([...reproducer.ownPaths, ...found])];
    const isUsersCopy = (inner: string): boolean => !ownPaths.includes(inner);
    const reached = new Set(innerOf(withoutView));
    const isHidden = (inner: string): boolean => ownPaths.includes(inner) && !reached.has(inner);
    // GCC takes such a file unasked, and it holds the headers of the user's checkout.
    const isPrecompiled = needed.some((file) => existsSync(`${file}.gch`));
    if (![...reached].some(isUsersCopy) && !innerOf(needed).some(isHidden) && !isPrecompiled)
      return { ownPaths: reproducer.ownPaths };

    const files = [...new Set(needed.map((file) => realpathSync(file)))];
    const libraryView: LibraryView = {
      folders: [...new Set([...needed, ...files, join(command.cwd, "any")].flatMap(foldersAbove))],
      rewritten: files.filter((file) => !innerOf([file]).some(isUsersCopy) && hasAbsoluteInclude(file)),
    };
    const inView = inLibraryView({ ...reproducer, ownPaths }, libraryView, library, join(scratch, "view"));
    refuseAny(innerOf(await reachedBy(inView)).filter(isUsersCopy), repo);
    return { ownPaths, libraryView };
  });
}
