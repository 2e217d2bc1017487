// A commit's versions of the files that are otherwise in the user's checkout.
import type { Clone } from "./clone.js";

/** The paths, from the root, that both the commit and the checkout's HEAD have, but with other contents. */
export async function filesDifferingFromHead({ user }: Clone, commit: string): Promise<string[]> {
  const options = ["-r", "-z", "--name-only", "--diff-filter=M", "--ignore-submodules"];
  // git exits with 128 if no commit is checked out.
  const printed = await user.git(["diff-tree", ...options, commit, "HEAD", "--", ":/"], { okExits: [128] });
  return printed.split("\0").filter(Boolean);
}

/** Those of `paths`, or of the files under them, that the commit changes. None if it is a submodule's commit. */
export async function filesChangedBy({ user }: Clone, commit: string, paths: string[]): Promise<string[]> {
  const literal = paths.map((path) => `:(literal,top)${path}`);
  const printed = await user.git(
    ["diff-tree", "-r", "-z", "--name-only", `${commit}^`, commit, "--", ...literal],
    { okExits: [128] },
  );
  return printed.split("\0").filter(Boolean);
}

/** Writes the commit's files of these names under `folder`, which must exist, and uses `folder.index` for that. */
export async function writeFilesOf(
  clone: Clone,
  commit: string,
  names: string[],
  folder: string,
): Promise<void> {
  const env = { GIT_INDEX_FILE: `${folder}.index`, GIT_WORK_TREE: folder };
  await clone.git(["read-tree", commit], { env });
  await clone.git(["checkout-index", "-z", "--stdin"], { env, input: `${names.join("\0")}\0` });
}
