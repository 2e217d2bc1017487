// The user's repository, which is only ever read.
import { existsSync, realpathSync, statSync } from "node:fs";
import { closest, distance } from "fastest-levenshtein";
import { InputError } from "../errors.js";
import { howToGet, requireTools } from "../exec/tools.js";
import { type Git, GitError, gitIn, lines } from "./client.js";

/** The first with `merge-tree --write-tree`. */
const OLDEST_GIT = [2, 38] as const;

export interface Repository {
  /** The top of the checkout, or the repository itself if it is bare. */
  root: string;
  /** Shared by its linked worktrees. */
  commonDir: string;
  gitDir: string;
  objectFormat: string;
  gitVersion: string;
  git: Git;
}

async function gitVersionIn(git: Git): Promise<string> {
  const [version = "", major, minor] = /(\d+)\.(\d+)\S*/.exec(await git(["version"])) ?? [];
  if ((Number(major) - OLDEST_GIT[0] || Number(minor) - OLDEST_GIT[1]) >= 0) return version;
  throw new InputError(
    `git ${version} is too old: ${OLDEST_GIT.join(".")} or newer is needed.`,
    howToGet("git"),
  );
}

export async function openRepository(path: string): Promise<Repository> {
  await requireTools(["git"]);
  const cure = "Name a local clone with --repo.";
  if (!existsSync(path) || !statSync(path).isDirectory())
    throw new InputError(`There is no folder ${path}.`, cure);
  const git = gitIn(path, { asUser: true });
  const questions = ["--git-common-dir", "--git-dir", "--show-object-format", "--is-inside-work-tree"];
  const gitVersion = await gitVersionIn(git);
  const answers = await git(["rev-parse", "--path-format=absolute", ...questions]).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    throw new InputError(`${path} is no repository that git can read: ${error.stderr.trim()}`, cure);
  });
  const [commonDir = "", gitDir = "", objectFormat = "", hasCheckout] = lines(answers);
  const top = hasCheckout === "true" ? (await git(["rev-parse", "--show-toplevel"])).slice(0, -1) : gitDir;
  return { root: realpathSync(top), commonDir, gitDir, objectFormat, gitVersion, git };
}

/** Null if the name is no commit. */
export async function findCommit(git: Git, name: string): Promise<string | null> {
  if (/[\n\0]/.test(name)) return null;
  // Read from standard input, a name can be taken neither for an option nor for a path.
  const answer = await git(["cat-file", "--batch-check=%(objectname)"], {
    input: `${name}^{commit}\n`,
    okExits: [128],
  });
  return /^[0-9a-f]{40,64}$/.test(answer.trim()) ? answer.trim() : null;
}

export async function resolveCommit(
  { git, root }: Repository,
  name: string,
  option: string,
): Promise<string> {
  const commit = await findCommit(git, name.trim());
  if (commit !== null) return commit;
  const refs = lines(await git(["for-each-ref", "--format=%(refname:short)"]));
  const near = refs.find((ref) => ref.endsWith(`/${name}`)) ?? (refs.length > 0 ? closest(name, refs) : "");
  const isNear =
    near !== "" && (near.endsWith(`/${name}`) || distance(name, near) <= Math.max(2, name.length / 3));
  const isShallow = (await git(["rev-parse", "--is-shallow-repository"])).trim() === "true";
  const fetch = isShallow
    ? "This is a shallow clone: run `git fetch --unshallow --tags`."
    : "Check the spelling, or run `git fetch --tags`.";
  throw new InputError(
    `${option} ${name} names no commit in ${root}.`,
    `${isNear ? `Did you mean ${near}? ` : ""}${fetch}`,
  );
}

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (await git(["merge-base", older, newer], { okExits: [1] })).trim() === older;
}

/** The values of the configuration keys that match, by key. */
export async function configValues(
  git: Git,
  pattern: string,
  source: string[] = [],
): Promise<Map<string, string>> {
  const output = await git(["config", "-z", ...source, "--get-regexp", pattern], { okExits: [1, 128] });
  const entries = output.split("\0").filter(Boolean);
  return new Map(
    entries.map((entry) => [entry.split("\n", 1)[0] ?? "", entry.slice(entry.indexOf("\n") + 1)]),
  );
}
