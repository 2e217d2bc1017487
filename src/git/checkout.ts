import { existsSync } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { readJson, remove, writeJson } from "../storage/files.js";
import { type Git, GitError, gitIn } from "./client.js";
import { borrowObjects, USER_TAGS } from "./clone.js";
import { submodulesOf } from "./submodules.js";
import type { Sources } from "./types.js";

const SUBMODULES = ".git/crashbisect-submodules.json";

function gitAt(folder: string): Git {
  return gitIn(folder, { env: { GIT_DIR: join(folder, ".git"), GIT_WORK_TREE: folder } });
}

async function submodulesIn(folder: string): Promise<string[]> {
  return (await readJson(join(folder, SUBMODULES), z.array(z.string()))) ?? [];
}

async function switchTo(gitDir: string, commit: string, folder: string, hasSubmodules = true): Promise<void> {
  await mkdir(folder, { recursive: true });
  const git = gitAt(folder);
  if (!existsSync(join(folder, ".git/HEAD"))) {
    await git(["init", `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`]);
  }
  await borrowObjects(join(folder, ".git"), [gitDir]);
  await Promise.all(["index", "HEAD", "ORIG_HEAD"].map((name) => remove(join(folder, `.git/${name}.lock`))));
  const submodules = hasSubmodules ? await submodulesOf(git, commit) : [];
  const paths = submodules.map(({ path }) => path);
  const before = await submodulesIn(folder);
  for (const path of before.filter((old) => !paths.includes(old))) await remove(join(folder, path));
  if (paths.length + before.length > 0) await writeJson(join(folder, SUBMODULES), paths);
  // This way needs nothing of the commit that was here, whose clone may be gone.
  await writeFile(join(folder, ".git/HEAD"), `${commit}\n`);
  await git(["-c", "core.logAllRefUpdates=false", "reset", "--hard"]);
  for (const submodule of submodules) await switchTo(gitDir, submodule.commit, join(folder, submodule.path));
}

/**
 * Makes `folder` a checkout of the sources, with every submodule. Only files that differ are written, and what
 * builds left there stays. It is a repository of its own, so it outlives the clone and builds can ask git about it.
 */
export async function checkOut({ gitDir, commit, hasSubmodules }: Sources, folder: string): Promise<void> {
  try {
    await switchTo(gitDir, commit, folder, hasSubmodules);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // A kill can leave a broken index, and a user can delete half of the folder.
    await remove(folder);
    await switchTo(gitDir, commit, folder, hasSubmodules);
  }
  // Many builds take their version from `git describe`.
  await copyFile(join(gitDir, USER_TAGS), join(folder, ".git/packed-refs"));
}

/** What builds have made or changed in a checkout, relative to it. */
export async function productsIn(folder: string): Promise<string[]> {
  const listed = await gitAt(folder)(["ls-files", "-z", "--others", "--modified"]);
  const submodules = await submodulesIn(folder);
  const own = listed.split("\0").filter(Boolean);
  const inner = await Promise.all(
    submodules.map(async (path) => (await productsIn(join(folder, path))).map((name) => join(path, name))),
  );
  return [...own.filter((path) => !submodules.includes(path)), ...inner.flat()];
}

/** Removes all that builds left in a checkout. The next `checkOut` brings back what they changed. */
export async function cleanCheckout(folder: string): Promise<void> {
  if (!existsSync(join(folder, ".git/index"))) return remove(folder);
  await gitAt(folder)(["clean", "-ffdx"]);
  for (const path of await submodulesIn(folder)) await cleanCheckout(join(folder, path));
}
