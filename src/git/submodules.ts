import { posix } from "node:path";
import { digest } from "../storage/digest.js";
import { type Git, GitError } from "./client.js";
import { type Clone, fetchInto } from "./clone.js";
import { configValues, findCommit } from "./repository.js";
import type { SubmoduleMove } from "./types.js";

export interface Submodule {
  name: string;
  path: string;
  url: string;
  commit: string;
}

/** A commit cannot be built, for a reason that may pass: a later run should try again. */
export class SubmoduleMissing extends Error {
  override readonly name = "SubmoduleMissing";
}

/** The submodules of a commit, apart from those that it marks as not to be checked out. */
export async function submodulesOf(git: Git, commit: string): Promise<Submodule[]> {
  // Asked in a way that always prints something, which simple-git answers sooner.
  const kind = await git(["cat-file", "--batch-check=%(objecttype)"], { input: `${commit}:.gitmodules\n` });
  if (kind.trim() !== "blob") return [];
  const config = await configValues(git, String.raw`^submodule\.`, ["--blob", `${commit}:.gitmodules`]);
  const declared = [...config].flatMap(([key, path]) => {
    const name = /^submodule\.(.*)\.path$/s.exec(key)?.[1];
    const isWanted = name !== undefined && config.get(`submodule.${name}.update`) !== "none";
    return isWanted
      ? [{ name, path: path.replace(/\/+$/, ""), url: config.get(`submodule.${name}.url`) ?? "" }]
      : [];
  });
  const paths = declared
    .map(({ path }) => path)
    .filter((path) => /^(?!\/|(.*\/)?\.(\.|git)(\/|$))./i.test(path));
  if (paths.length === 0) return [];
  const entries = await git(["ls-tree", "-z", "--full-tree", commit, "--", ...paths], {
    env: { GIT_LITERAL_PATHSPECS: "1" },
  });
  return entries.split("\0").flatMap((entry) => {
    const [, pinned, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [];
    const submodule = declared.find((other) => other.path === path);
    return submodule && pinned ? [{ ...submodule, commit: pinned }] : [];
  });
}

function absoluteUrl(url: string, parent: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, host = "", path = ""] = /^(\w+:\/\/[^/]*|[^/]*:)?(.*)$/s.exec(parent) ?? [];
  return host + posix.join(path, url);
}

async function fetchSubmodule(clone: Clone, { path, commit }: Submodule, url: string): Promise<void> {
  const refs = `refs/submodules/${digest(url)}`;
  let reason = "it is not there";
  // Not every server hands out a commit by its id, and not every pinned commit is on a branch.
  for (const wanted of [`+refs/heads/*:${refs}/heads/*`, `${commit}:${refs}/${commit}`]) {
    await fetchInto(clone, ["--", url, wanted]).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      reason = error.stderr.trim().split("\n")[0] ?? reason;
    });
    if ((await findCommit(clone.git, commit)) !== null) return;
  }
  throw new SubmoduleMissing(`Cannot get commit ${commit} of the submodule ${path} from ${url}: ${reason}`);
}

/** Makes sure that the clone can read each submodule of a commit. It fetches only what no local copy holds. */
export async function gatherSubmodules(clone: Clone, commit: string, parentUrl?: string): Promise<void> {
  const submodules = await submodulesOf(clone.git, commit);
  if (submodules.length === 0) return;
  const config = await configValues(
    clone.user.git,
    String.raw`^(submodule\..*|remote\.origin)\.url$|^core\.bare$`,
  );
  const base = parentUrl ?? config.get("remote.origin.url") ?? clone.user.root;
  for (const submodule of submodules) {
    const own = parentUrl === undefined ? config.get(`submodule.${submodule.name}.url`) : undefined;
    const url = own ?? absoluteUrl(submodule.url, base);
    if ((await findCommit(clone.git, submodule.commit)) === null) await fetchSubmodule(clone, submodule, url);
    await gatherSubmodules(clone, submodule.commit, url);
  }
}

export async function submoduleMoves(git: Git, parent: string, commit: string): Promise<SubmoduleMove[]> {
  const [before, after] = await Promise.all([submodulesOf(git, parent), submodulesOf(git, commit)]);
  return after.flatMap(({ path, commit: to }) => {
    const from = before.find((old) => old.path === path)?.commit;
    return from === undefined || from === to ? [] : [{ path, from, to }];
  });
}
