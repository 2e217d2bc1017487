import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { MachineFault } from "../model/errors.js";
import { namesIn, remove } from "../system/files.js";
import { protocolOf, withoutCredentials } from "../text/url.js";
import { type Git, GitError, gitIn, lines, type TypedGit, typedGitIn } from "./client.js";
import { configValues } from "./config.js";
import { copyReplacements, replaceRefBase } from "./replacements.js";
import type { Repository } from "./repository.js";

/** Our own bare repository. It reads the objects of the user's, and of their submodules, and holds those we make. */
export interface Clone {
  dir: string;
  git: Git;
  typedGit: TypedGit;
  user: Repository;
  /** Where a partial clone gets the objects that it lacks. */
  promisor?: string;
  /** It is a partial clone by its config. Reading the files of all its commits would download them one by one. */
  isPartial: boolean;
  /** Why a commit of a submodule could not be fetched, by URL and commit, so that no host is asked twice for it. */
  failedFetches: Map<string, string>;
  /** What came of each revert and cherry-pick, so that none is made twice. */
  merges: Map<string, Merged | null>;
  /** For the tip of each range that was read, the commits of that range. Git need not be asked if they are ancestors. */
  knownAncestors: Map<string, ReadonlyMap<string, unknown>>;
}

export interface Merged {
  commit: string;
  /** Documents, tests and change logs that conflicted, and were left as they were. */
  untouched: string[];
}

/**
 * A file in the clone with the user's tags and branches, in the format of `packed-refs`. Each checkout gets a copy: a
 * build may run `git describe`, and a test script may merge a branch with a fix, as git's manual suggests.
 */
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
export async function storesUnder(folder: string): Promise<string[]> {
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

async function promisorOf({ git, commonDir }: Repository): Promise<Pick<Clone, "promisor" | "isPartial">> {
  if (!(await namesIn(join(commonDir, "objects/pack"))).some((name) => name.endsWith(".promisor")))
    return { isPartial: false };
  const remotes = await configValues(git, String.raw`^remote\..*\.(promisor|url)$`);
  const key = [...remotes.keys()].find((name) => name.endsWith(".promisor"));
  // A local copy of a partial clone has its packs, but no such key. git reads it as a whole one, and so do we.
  const promisor = remotes.get(key?.replace(/promisor$/, "url") ?? "remote.origin.url");
  return { promisor, isPartial: key !== undefined };
}

/** Makes the clone, or brings it up to date. The caller must be the only one to use `dir`. */
export async function openClone(user: Repository, dir: string): Promise<Clone> {
  await mkdir(dir, { recursive: true });
  // A killed git leaves its locks behind.
  const locks = (await readdir(dir, { recursive: true })).filter((name) => name.endsWith(".lock"));
  await Promise.all(locks.map((name) => remove(join(dir, name))));
  const { promisor, isPartial } = await promisorOf(user);
  // In a partial clone any git command may fetch, so the user's limits on that must hold for all of them.
  const protocols = promisor === undefined ? [] : await user.network.protocols(user.git, "clone");
  const options = { env: { GIT_DIR: dir, GIT_ALLOW_PROTOCOL: protocols.join(":") } };
  const typedGit = typedGitIn(dir, options);
  await typedGit((git) => git.init(true, { "--object-format": user.objectFormat }));
  const base = replaceRefBase();
  const [stores, listed] = await Promise.all([
    submoduleStores(user),
    user.git([
      "for-each-ref",
      "--format=%(objectname) %(refname)",
      "refs/heads",
      "refs/remotes",
      "refs/tags",
      base,
    ]),
  ]);
  const refs = lines(listed);
  const isReplacement = (line: string): boolean => line.includes(` ${base}`);
  await copyReplacements(user, refs.filter(isReplacement), dir);
  await borrowObjects(dir, [user.commonDir, ...stores]);
  await writeFile(
    join(dir, USER_TAGS),
    refs.flatMap((line) => (isReplacement(line) ? [] : `${line}\n`)).join(""),
  );
  if (promisor !== undefined) {
    await typedGit((git) => git.addConfig("remote.origin.url", promisor));
    await typedGit((git) => git.addConfig("remote.origin.promisor", "true"));
    if (protocols.includes(protocolOf(promisor)))
      user.network.announce(promisor, "the files that this partial clone lacks");
  }
  return {
    dir,
    git: gitIn(dir, options),
    typedGit,
    user,
    promisor,
    isPartial,
    failedFetches: new Map(),
    merges: new Map(),
    knownAncestors: new Map(),
  };
}

/** git in the clone with the user's credentials, proxies and rewritten URLs. It uses no protocol but those given. */
export function connectingGit({ dir }: Clone, protocols: string[]): Git {
  return gitIn(dir, { asUser: true, env: { GIT_DIR: dir, GIT_ALLOW_PROTOCOL: protocols.join(":") } });
}

export const QUIET_FETCH = [
  "fetch",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-auto-gc",
  "--recurse-submodules=no",
];

async function fetchObjects(clone: Clone, objects: string[]): Promise<void> {
  const { network, git, root } = clone.user;
  const connecting = connectingGit(clone, await network.protocols(git, "clone"));
  const input = `${objects.join("\n")}\n`;
  await connecting([...QUIET_FETCH, "--filter=blob:none", "--stdin", "origin"], { input }).catch(
    (error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      const reason = network.isOffline ? "--offline forbids that." : withoutCredentials(error.stderr.trim());
      throw new MachineFault(
        `${root} is a partial clone, and the files of a commit could not be fetched: ${reason}`,
      );
    },
  );
}

/** In a partial clone, gets the files of these commits in one go, where git would fetch them one at a time. */
export async function fetchFilesOf(clone: Clone, commits: string[]): Promise<void> {
  if (clone.promisor === undefined) return;
  // The first round may only bring missing trees. The second then sees which of their files are missing.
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
    await fetchObjects(clone, missing);
  }
}
