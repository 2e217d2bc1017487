// A compiler that is not installed is told where its parts are: `./tcc -B. -Iinclude`, or `./zc --stdlib lib`. In the
// user's checkout those stay at one commit, so the commit that broke one of them could never be found.
import { join, normalize, resolve } from "node:path";
import { argsOf, inputWordsOf, toUnits, type Unit, withValue } from "../command/units.js";
import { isHeaderFile } from "../compilers/file-types.js";
import type { Repository } from "../git/repository.js";
import type { Command } from "../model/command.js";
import { InputError } from "../model/errors.js";
import type { Reproducer } from "../model/run.js";
import type { Recipe } from "../model/toolchain.js";
import { isFile, statOf, within } from "../system/files.js";
import { usesBuildVariable } from "./build-specific.js";
import { pathInRepository } from "./library-paths.js";

/** The tracked files under a folder that differ between the refs. Without a good ref, any of them may. */
export async function changingFiles(
  folder: string,
  { git }: Repository,
  [bad = "", good]: string[],
): Promise<string[]> {
  const listing = good === undefined ? ["ls-files"] : ["diff-tree", "-r", "--name-only", good, bad];
  return (await git([...listing, "-z", "--", `:(literal,top)${folder}`])).split("\0").filter(Boolean);
}

/**
 * The folders to take from each commit's worktree, if the compiler runs from there as it does in the checkout.
 * Otherwise they may as well be the user's input, so they stay, with a note. `ends` has the bad commit first.
 */
export async function findCommitFolders(
  command: Command,
  { repository, recipe: { compiler } }: { repository: Repository; recipe: Recipe },
  ends: string[],
  notes: string[],
): Promise<Reproducer["commitFolders"]> {
  const { cwd } = command;
  const inCheckout = (path: string): string | null => pathInRepository(repository.root, cwd, path);
  const program = command.program.includes("/") ? inCheckout(command.program) : null;
  const runsFromTree = compiler !== undefined && normalize(compiler) === program;
  const units = toUnits(command);
  const inputs = inputWordsOf(units).map((word) => resolve(cwd, word));

  const folders: Record<string, string> = {};
  for (const { role, name, value } of units) {
    if (!value || role === "output" || role === "define" || usesBuildVariable(value)) continue;
    const path = resolve(cwd, value);
    const folder = statOf(path)?.isDirectory() ? inCheckout(value) : null;
    if (folder === null) continue;
    const holdsPrograms = name === "-B" && program !== null;
    const changing = (await changingFiles(folder, repository, ends)).find(
      (file) => role !== "include" || isHeaderFile(file),
    );
    if (!holdsPrograms && changing === undefined) continue;
    const holdsInput = inputs.some((input) => isFile(input) && within(path, input) !== null);
    if (runsFromTree && (holdsPrograms || !holdsInput)) {
      notes.push(`\`${value}\` is taken for a part of the compiler, so each commit's own is used.`);
      folders[value] = join(folder, value.endsWith("/") ? "/" : "");
      continue;
    }
    if (holdsPrograms && within(folder || ".", program) !== null)
      throw new InputError(
        `With -B${value}, each commit's driver would run the programs of your own build.`,
        `Leave it out, or build in the worktree and add \`--compiler ${program}\`.`,
      );
    if (changing !== undefined)
      notes.push(
        `\`${changing}\` may differ from commit to commit, but the command finds your checkout's copy at every commit. If it belongs to the compiler, the wrong commit may be named: have the recipe copy its folder into \`$CRASHBISECT_PREFIX\`, and name it there.`,
      );
  }
  return Object.keys(folders).length > 0 ? folders : undefined;
}

export function withCommitFolders(
  command: Command,
  folders: Record<string, string>,
  worktree: string,
): Command {
  const place = (unit: Unit): Unit => {
    const folder = Object.entries(folders).find(([typed]) => typed === unit.value)?.[1];
    return folder === undefined || unit.role === "output" ? unit : withValue(unit, join(worktree, folder));
  };
  return { ...command, args: argsOf(toUnits(command).map(place)) };
}
