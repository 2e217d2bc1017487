// `git bisect` takes an uncommitted edit along only while no commit changes that file. If one does, the user's copy would
// hide what that commit did, and another commit would be blamed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../git/repository.js";
import { isFile } from "../system/files.js";

/** The tracked files at these paths whose contents differ from the commit's, or between two commits. A mode does not count. */
export async function differingFiles(
  paths: string[],
  { git, root }: Repository,
  ...commits: string[]
): Promise<string[]> {
  if (paths.length === 0 || !existsSync(join(root, ".git"))) return [];
  const options = ["-z", "--name-only", "--no-renames", "--text", "--no-textconv", "-G^"];
  const listed = await git(["--literal-pathspecs", "diff", ...options, ...commits, "--", ...paths]);
  return listed.split("\0").filter((name) => isFile(join(root, name)));
}

/** The files with uncommitted edits, staged or not: those that are the same at `ends`, and those that may not be. */
export async function uncommittedEdits(
  paths: string[],
  repository: Repository,
  ends: string[],
): Promise<{ steady: string[]; changing: string[] }> {
  const files = [...new Set(paths)].filter((path) => isFile(join(repository.root, path)));
  const edited = await differingFiles(files, repository, "HEAD");
  // Without a good ref, any file may differ in the commits that the search goes back to.
  const differing =
    ends.length < 2
      ? edited
      : (await Promise.all(ends.map((end) => differingFiles(edited, repository, end, "HEAD")))).flat();
  return {
    steady: edited.filter((path) => !differing.includes(path)),
    changing: edited.filter((path) => differing.includes(path)),
  };
}

/** Those of the tracked paths whose edits are used at every commit. A note says of each edit whether it is used. */
export async function editedPaths(
  paths: string[],
  repository: Repository,
  ends: string[],
  notes: string[],
): Promise<string[]> {
  const { steady, changing } = await uncommittedEdits(paths, repository, ends);
  notes.push(
    ...steady.map((path) => `Your uncommitted edits of \`${path}\` are used at every commit.`),
    ...changing.map(
      (path) =>
        `Your uncommitted edits of \`${path}\` are not used, since they could hide a commit's change of it. If it is your test, name an untracked copy.`,
    ),
  );
  return steady;
}
