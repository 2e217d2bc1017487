// Turns a snapshot into a commit of the private clone, without a checkout.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../errors.js";
import { digest } from "../storage/digest.js";
import { remove } from "../storage/files.js";
import { type Git, GitError, lines } from "./client.js";
import { type Clone, fetchFilesOf } from "./clone.js";
import { isAncestor } from "./repository.js";
import { gatherSubmodules, submoduleMoves, submodulesOf } from "./submodules.js";
import type { Edit, Patch, Snapshot, Sources } from "./types.js";

async function commitTree({ git }: Clone, tree: string, parent?: string): Promise<string> {
  const parents = parent === undefined ? [] : ["-p", parent];
  return (await git(["commit-tree", `${tree}^{tree}`, ...parents, "-m", "Edited by crashbisect"])).trim();
}

/** A child of `commit`, with the files of `tree` as `change` leaves them in an index. */
async function viaIndex(
  clone: Clone,
  commit: string,
  tree: string,
  change: (git: Git) => Promise<unknown>,
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(clone.dir, `index-${randomUUID()}`), GIT_LITERAL_PATHSPECS: "1" };
  const git: Git = (args, call) => clone.git(args, { ...call, env });
  try {
    await git(["read-tree", tree]);
    await change(git);
    return await commitTree(clone, (await git(["write-tree"])).trim(), commit);
  } finally {
    await remove(env.GIT_INDEX_FILE);
  }
}

/** Reverts or picks. Null on a conflict. */
export async function merge(clone: Clone, onto: string, { op, commit }: Edit): Promise<string | null> {
  const { git } = clone;
  if (op === "revert" && !(await isAncestor(git, commit, onto))) return onto;
  const [parent] = lines(await git(["rev-parse", `${commit}^@`]));
  if (parent === undefined) return null;
  await fetchFilesOf(clone, [onto, commit, parent]);
  const [from, to] = op === "revert" ? [commit, parent] : [parent, commit];
  // git 2.39 cannot be told the merge base, so both sides become children of a copy of it.
  const base = await commitTree(clone, from);
  const sides = await Promise.all([onto, to].map((side) => commitTree(clone, side, base)));
  const answer = await git(["merge-tree", "--write-tree", "-z", "--no-messages", ...sides], { okExits: [1] });
  const [tree = "", ...conflicts] = answer.split("\0").filter(Boolean);
  if (conflicts.length === 0) return commitTree(clone, tree, onto);
  if (op !== "pick-partly") return null;
  return viaIndex(clone, onto, tree, (inIndex) =>
    dropConflicts(inIndex, conflicts, { ours: onto, base: from, merged: tree }),
  );
}

const CONFLICT = /^<{7} .*\n([^]*?)^={7}\r?\n[^]*?^>{7} .*\n/gm;

/** Keeps all of a merge that applies. Each of `conflicts` is a line of `ls-files --stage`. */
async function dropConflicts(
  git: Git,
  conflicts: string[],
  trees: Record<"ours" | "base" | "merged", string>,
): Promise<void> {
  for (const path of new Set(conflicts.map((line) => line.slice(line.indexOf("\t") + 1)))) {
    const entryIn = (tree: string): Promise<string> => git(["ls-tree", "-z", tree, "--", path]);
    const [ours, base] = await Promise.all([entryIn(trees.ours), entryIn(trees.base)]);
    // A new file is no conflict, though git may take it for the new name of one that we lack.
    if (ours === "" && base === "") continue;
    let entry = ours || `0 ${"0".repeat(trees.merged.length)}\t${path}\0`;
    if (ours.startsWith("100")) {
      const input = (await git(["cat-file", "blob", `${trees.merged}:${path}`])).replace(CONFLICT, "$1");
      entry = `${ours.slice(0, 6)} ${(await git(["hash-object", "-w", "--stdin"], { input })).trim()}\t${path}\0`;
    }
    await git(["update-index", "-z", "--index-info"], { input: entry });
  }
}

async function applyEdit(clone: Clone, commit: string, edit: Edit): Promise<string | null> {
  if (edit.path === "") return edit.op === "pin" ? edit.commit : merge(clone, commit, edit);
  const submodule = (await submodulesOf(clone.git, commit)).find(({ path }) =>
    `${edit.path}/`.startsWith(`${path}/`),
  );
  if (submodule === undefined) return edit.op === "revert" ? commit : null;
  const inner = await applyEdit(clone, submodule.commit, {
    ...edit,
    path: edit.path.slice(submodule.path.length + 1),
  });
  if (inner === null || inner === submodule.commit) return inner && commit;
  if (edit.op !== "pin") await keep(clone, inner);
  const input = `160000 ${inner}\t${submodule.path}\0`;
  return viaIndex(clone, commit, commit, (git) => git(["update-index", "-z", "--index-info"], { input }));
}

/** Gives the commit back unchanged where the patch does not apply, or is in its history already. */
async function applyPatch(clone: Clone, commit: string, patch: Patch): Promise<string> {
  if ("commit" in patch) {
    if (await isAncestor(clone.git, patch.commit, commit)) return commit;
    return (await merge(clone, commit, { op: "pick", commit: patch.commit, path: "" })) ?? commit;
  }
  const apply = (git: Git): Promise<string> =>
    git(["apply", "--cached", "--whitespace=nowarn", "-"], { input: patch.diff });
  return viaIndex(clone, commit, commit, apply).catch((error: unknown) => {
    if (error instanceof GitError && error.exitCode === 1) return commit;
    throw error;
  });
}

async function keep({ git }: Clone, commit: string): Promise<void> {
  await git(["update-ref", "--stdin"], {
    input: `start\nupdate refs/crashbisect/${commit} ${commit}\ncommit\n`,
  });
}

export function variantOf(edits: Edit[], patches: Patch[]): string {
  return digest([edits.map(({ op, commit, path }) => [op, commit, path]), patches]);
}

async function inspect(git: Git, commit: string): Promise<Pick<Sources, "tree" | "hasSubmodules">> {
  const input = `${commit}^{tree}\n${commit}:.gitmodules\n`;
  const [tree = "", modules = ""] = lines(await git(["cat-file", "--batch-check=%(objectname)"], { input }));
  if (tree.endsWith("missing"))
    throw new InputError(
      `The commit ${commit} is no longer in the repository.`,
      "Fetch it again, and run the same command.",
    );
  return { tree, hasSubmodules: !modules.endsWith("missing") };
}

/** Null if an edit conflicts. The same snapshot gives the same commit on every run. */
export async function materialise(
  clone: Clone,
  snapshot: Snapshot,
  patches: Patch[],
): Promise<Sources | null> {
  await fetchFilesOf(clone, [snapshot.commit]);
  let { tree, hasSubmodules } = await inspect(clone.git, snapshot.commit);
  if (hasSubmodules) await gatherSubmodules(clone, snapshot.commit);
  let commit: string | null = snapshot.commit;
  for (const edit of snapshot.edits) commit &&= await applyEdit(clone, commit, edit);
  if (commit === null) return null;
  for (const patch of patches) commit = await applyPatch(clone, commit, patch);
  if (commit !== snapshot.commit) {
    [{ tree, hasSubmodules }] = await Promise.all([
      inspect(clone.git, commit),
      keep(clone, commit),
      gatherSubmodules(clone, commit),
    ]);
  }
  return {
    gitDir: clone.dir,
    commit,
    tree,
    hasSubmodules,
    origin: snapshot.commit,
    variant: variantOf(snapshot.edits, patches),
  };
}

/** A patch for `git apply`. What changed inside a submodule appears under its path. */
export async function diffBetween(git: Git, from: string, to: string, folder = ""): Promise<Buffer[]> {
  const file = join((await git(["rev-parse", "--absolute-git-dir"])).trim(), "patch.tmp");
  const prefixes = [`--src-prefix=a/${folder}`, `--dst-prefix=b/${folder}`];
  // Through a file, because sources need not be UTF-8.
  await git([
    "diff-tree",
    "-p",
    "--binary",
    "--ignore-submodules",
    `--output=${file}`,
    ...prefixes,
    from,
    to,
  ]);
  const parts = [await readFile(file)] as Buffer[];
  for (const move of await submoduleMoves(git, from, to)) {
    parts.push(...(await diffBetween(git, move.from, move.to, `${folder}${move.path}/`)));
  }
  return parts;
}
