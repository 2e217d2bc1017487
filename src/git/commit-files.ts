// A commit's versions of the files that are otherwise in the user's checkout.
import { existsSync, realpathSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { within } from "../system/files.js";
import { type Git, gitIn, lines } from "./client.js";
import type { Clone } from "./clone.js";
import { findCommit } from "./repository.js";
import { submoduleMoves } from "./submodules.js";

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

/** A file in which two commits differ. */
export interface Difference {
  /** From the root. */
  name: string;
  /** The commit that has the first's version, and its submodule's folder. Missing if only the second commit has the file. */
  source?: { commit: string; submodule: string };
}

export async function differencesOf(
  clone: Clone,
  commit: string,
  other: string,
  submodule = "",
): Promise<Difference[]> {
  const options = ["-r", "-z", "--name-status", "--ignore-submodules"];
  const printed = await clone.git(["diff-tree", ...options, commit, other]);
  const found = [...printed.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, name]) => ({
    name: `${submodule}${name}`,
    source: status === "A" ? undefined : { commit, submodule },
  }));
  const inner = (await submoduleMoves(clone.git, commit, other)).map(({ from, to, path }) =>
    differencesOf(clone, from, to, `${submodule}${path}/`),
  );
  return [...found, ...(await Promise.all(inner)).flat()];
}

/** Writes the first commit's versions of the files under `folder`, and uses `folder.index` for that. */
export async function writeFiles(clone: Clone, files: Difference[], folder: string): Promise<void> {
  const sources = new Map(
    files.flatMap(({ source }) => (source ? [[source.submodule, source.commit] as const] : [])),
  );
  for (const [submodule, commit] of sources) {
    const names = files.flatMap(({ name, source }) =>
      source?.submodule === submodule ? name.slice(submodule.length) : [],
    );
    const env = { GIT_INDEX_FILE: `${folder}.index`, GIT_WORK_TREE: join(folder, submodule) };
    await mkdir(env.GIT_WORK_TREE, { recursive: true });
    await clone.git(["read-tree", commit], { env });
    await clone.git(["checkout-index", "-z", "--stdin"], { env, input: `${names.join("\0")}\0` });
  }
}

export interface Checkout {
  root: string;
  /** Its newest commit that our clone has too. The user's own commits on top count as edits. */
  head: string;
  git: Git;
}

/** The tracked files that were edited since `head`, each from the root. */
export async function editsIn({ git, head }: Checkout): Promise<string[]> {
  const options = [
    "-z",
    "--name-only",
    "--no-relative",
    "--no-renames",
    "--diff-filter=M",
    "--ignore-submodules",
  ];
  return (await git(["diff", ...options, head, "--"])).split("\0").filter(Boolean);
}

const MOST_OWN_COMMITS = 50;

/** The checkout that `folder` is in, if that is a clone or a linked worktree of the same history. Else the user's own. */
export async function checkoutAround(folder: string, clone: Clone): Promise<Checkout | undefined> {
  const { user } = clone;
  const isElsewhere = within(user.root, folder) === null && existsSync(folder);
  for (const git of isElsewhere ? [gitIn(folder, { asUser: true }), user.git] : [user.git]) {
    // git exits with 128 where there is no checkout, or no commit in it.
    const [root, head] = lines(await git(["rev-parse", "--show-toplevel", "HEAD"], { okExits: [128] }));
    if (!root || !head || head === "HEAD") continue;
    for (const commit of lines(await git(["rev-list", "--first-parent", `-${MOST_OWN_COMMITS}`, head])))
      if (await findCommit(clone.git, commit)) return { root: realpathSync(root), head: commit, git };
  }
  return undefined;
}
