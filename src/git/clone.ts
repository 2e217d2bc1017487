import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { namesIn, remove } from "../storage/files.js";
import { type Git, gitIn, lines } from "./client.js";
import { configValues, type Repository } from "./repository.js";

/** Our own bare repository. It reads the objects of the user's, and of their submodules, and holds those we make. */
export interface Clone {
  dir: string;
  git: Git;
  user: Repository;
  /** Where a partial clone gets the objects that it lacks. */
  promisor?: string;
}

/** A file in the clone, in the format of `packed-refs`. */
export const USER_TAGS = "user-tags";

/** Makes the repository in `gitDir` read the objects of `others`, and know where their histories are cut off. */
export async function borrowObjects(gitDir: string, others: string[]): Promise<void> {
  await mkdir(join(gitDir, "objects/info"), { recursive: true });
  const stores = others.map((other) => `${JSON.stringify(join(other, "objects"))}\n`);
  await writeFileAtomic(join(gitDir, "objects/info/alternates"), stores.join(""), { fsync: false });
  const cuts = await Promise.all(others.map(shallowCommits));
  if (cuts.flat().length === 0) await remove(join(gitDir, "shallow"));
  else await writeFile(join(gitDir, "shallow"), `${[...new Set(cuts.flat())].join("\n")}\n`);
}

export async function shallowCommits(gitDir: string): Promise<string[]> {
  return lines(await readFile(join(gitDir, "shallow"), "utf8").catch(() => ""));
}

/** The repositories under `folder`, at any depth: git keeps submodules there, by their names. */
async function storesUnder(folder: string): Promise<string[]> {
  if (existsSync(join(folder, "objects")) && existsSync(join(folder, "HEAD"))) {
    return [folder, ...(await storesUnder(join(folder, "modules")))];
  }
  const inner = await Promise.all((await namesIn(folder)).map((name) => storesUnder(join(folder, name))));
  return inner.flat();
}

async function submoduleStores({ root, gitDir, commonDir, git }: Repository): Promise<string[]> {
  const file = join(root, ".gitmodules");
  const paths = existsSync(file)
    ? await configValues(git, String.raw`^submodule\..*\.path$`, ["--file", file])
    : [];
  const places = [
    join(commonDir, "modules"),
    join(gitDir, "modules"),
    ...[...paths.values()].map((path) => join(root, path, ".git")),
  ];
  return [...new Set((await Promise.all(places.map(storesUnder))).flat())];
}

async function promisorOf({ git, commonDir }: Repository): Promise<string | undefined> {
  if (!(await namesIn(join(commonDir, "objects/pack"))).some((name) => name.endsWith(".promisor")))
    return undefined;
  const remotes = await configValues(git, String.raw`^remote\..*\.(promisor|url)$`);
  const key = [...remotes.keys()].find((name) => name.endsWith(".promisor")) ?? "remote.origin.promisor";
  return remotes.get(key.replace(/promisor$/, "url"));
}

/** Makes the clone, or brings it up to date. The caller must be the only one to use `dir`. */
export async function openClone(user: Repository, dir: string): Promise<Clone> {
  await mkdir(dir, { recursive: true });
  // A killed git leaves its locks behind.
  const locks = (await readdir(dir, { recursive: true })).filter((name) => name.endsWith(".lock"));
  await Promise.all(locks.map((name) => remove(join(dir, name))));
  const git = gitIn(dir, { env: { GIT_DIR: dir } });
  await git(["init", "--bare", `--object-format=${user.objectFormat}`]);
  await borrowObjects(dir, [user.commonDir, ...(await submoduleStores(user))]);
  await writeFile(
    join(dir, USER_TAGS),
    await user.git(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]),
  );
  const promisor = await promisorOf(user);
  if (promisor !== undefined) {
    await git(["config", "--", "remote.origin.url", promisor]);
    await git(["config", "remote.origin.promisor", "true"]);
  }
  return { dir, git, user, promisor };
}

/** Fetches with the user's credentials and proxies, and by ordinary protocols only. */
export async function fetchInto(clone: Clone, args: string[], input?: string): Promise<void> {
  const env = { GIT_DIR: clone.dir, GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh" };
  const quiet = ["--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no"];
  await gitIn(clone.dir, { asUser: true, env })(["fetch", ...quiet, ...args], { input });
}

/** In a partial clone, gets the files of these commits in one go, where git would fetch them one at a time. */
export async function fetchFilesOf(clone: Clone, commits: string[]): Promise<void> {
  if (clone.promisor === undefined) return;
  // Trees may be missing too, and only they tell which files are.
  for (let round = 0; round < 2; round++) {
    const objects = await clone.git([
      "rev-list",
      "--objects",
      "--no-object-names",
      "--missing=print",
      "--no-walk",
      ...commits,
    ]);
    const missing = lines(objects).flatMap((line) => (line.startsWith("?") ? [line.slice(1)] : []));
    if (missing.length === 0) return;
    await fetchInto(clone, ["--filter=blob:none", "--stdin", "origin"], `${missing.join("\n")}\n`);
  }
}
