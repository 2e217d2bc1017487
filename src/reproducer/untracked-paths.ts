import { existsSync } from "node:fs";
import { join } from "node:path";
import { lines } from "../git/client.js";
import type { Repository } from "../git/repository.js";
import { submodulesOf } from "../git/submodules.js";
import type { Command } from "../model/command.js";
import { itemAt } from "../model/invariant.js";
import { within } from "../system/files.js";
import { pathInRepository, pathsOf } from "./library-paths.js";

/** What each path is at each of `ends`: `blob`, `tree`, or neither. Those in a submodule are left out. */
async function kindsAt(ends: string[], paths: string[], { git }: Repository): Promise<[string, string[]][]> {
  const submodules = (await submodulesOf(git, itemAt(ends, 0))).map(({ path }) => path);
  const asked = [...new Set(paths)].filter(
    (path) => !path.includes("\n") && !submodules.some((folder) => within(folder, path) !== null),
  );
  const input = asked.flatMap((path) => ends.map((commit) => `${commit}:${path}\n`)).join("");
  const kinds =
    asked.length === 0 ? [] : lines(await git(["cat-file", "--batch-check=%(objecttype)"], { input }));
  return asked.map((path, at) => [path, kinds.slice(at * ends.length, (at + 1) * ends.length)]);
}

const isTracked = (kind: string | undefined): boolean => kind === "blob" || kind === "tree";

/** Those of the paths, which are from the repository's root, that neither `ends` nor the checked-out commit have. */
export async function neverTracked(
  paths: string[],
  repository: Repository,
  ends: string[],
): Promise<string[]> {
  const kinds = await kindsAt([...ends, "HEAD"], paths, repository);
  return kinds.filter(([, each]) => !each.some(isTracked)).map(([path]) => path);
}

/**
 * The paths of the command that lie in a library's folder, but are read from there at every commit: files that git does
 * not track, and files that a good commit lacks, such as a new test. `ends` has the bad commit, and then the good ones.
 */
export async function untrackedPaths(
  command: Command,
  repository: Repository,
  ends: string[],
  notes: string[],
): Promise<string[]> {
  const { root } = repository;
  const inner = pathsOf(command).flatMap((path) => pathInRepository(root, command.cwd, path) ?? []);
  const kinds = await kindsAt(ends, inner, repository);
  const own = kinds.filter(([path, each]) => {
    const [atBad, ...atGood] = each;
    // A folder that only the good ref has may have been renamed since, and the command may name both.
    if (atGood.includes("tree")) return false;
    const isAddedLater =
      atBad === "blob" && atGood.some((kind) => kind !== "blob") && existsSync(join(root, path));
    if (isAddedLater)
      notes.push(`The good ref has no \`${path}\`, so your copy of it is used at every commit.`);
    return isAddedLater || !isTracked(atBad);
  });
  return own.map(([path]) => path);
}
