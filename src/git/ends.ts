// Turns the user's refs into commits, and refuses a range in which a search could go wrong.
import { InputError } from "../model/errors.js";
import { itemAt } from "../model/invariant.js";
import type { Ends, Ref } from "../model/result.js";
import { lines } from "./client.js";
import { shallowCommits } from "./clone.js";
import { findCommit, isAncestor, type Repository, resolveCommit } from "./repository.js";

/** The oldest commit of a shallow clone seems to add every file, so inside the range it could be blamed wrongly. */
export async function refuseShallow(
  { git, commonDir, root }: Repository,
  tips: string[],
  bases: string[],
): Promise<void> {
  const cuts = new Set(await shallowCommits(commonDir));
  if (cuts.size === 0) return;
  const range = lines(await git(["rev-list", ...tips, "--not", ...bases]));
  if (range.some((commit) => cuts.has(commit))) {
    throw new InputError(
      `${root} is a shallow clone, which hides part of the range.`,
      "Run `git fetch --unshallow` there. In GitHub Actions, check out with `fetch-depth: 0`.",
    );
  }
}

/** Without a good ref, the search steps back from the bad one. */
async function requireParent(repository: Repository, { name, commit }: Ref): Promise<void> {
  if ((await findCommit(repository.git, `${commit}^`)) !== null) return;
  await refuseShallow(repository, [commit], []);
  throw new InputError(`--bad ${name} is the first commit, so no commit before it can be good.`);
}

/** `good` is empty if none is given. The ends must still pass `requireRelated`. */
export async function resolveEnds(
  repository: Repository,
  asked: { good: string[]; bad: string; find: "crash" | "fix" },
  notes: string[],
): Promise<Ends> {
  const { git } = repository;
  const ref = async (name: string, option: string): Promise<Ref> => ({
    name,
    commit: await resolveCommit(repository, name, option),
  });
  let [bad, ...good] = await Promise.all([
    ref(asked.bad, "--bad"),
    ...asked.good.map((name) => ref(name, "--good")),
  ]);
  const [first] = good;
  if (first === undefined) {
    await requireParent(repository, bad);
    return { bad, good };
  }
  const same = good.find(({ commit }) => commit === bad.commit);
  if (same !== undefined)
    throw new InputError(
      `--good ${same.name} and --bad ${bad.name} are the same commit.`,
      "Name both ends of the range.",
    );
  if (asked.find === "fix") {
    if (good.length > 1) throw new InputError("--find fix takes one --good: a commit that has the fix.");
    if (await isAncestor(git, first.commit, bad.commit)) {
      [bad, good] = [first, [bad]];
      notes.push(`A fix comes after the crash, so \`${bad.name}\` is taken for the ref that crashes.`);
    }
  }
  const [newer, older] = asked.find === "fix" ? [good, [bad]] : [[bad], good];
  const commits = (refs: Ref[]): string[] => refs.map(({ commit }) => commit);
  await refuseShallow(repository, commits(newer), commits(older));
  return { bad, good };
}

/**
 * This walks the whole range, so it is apart from `resolveEnds`, and other checks can run beside it. `listed` is what
 * `listCommits` gave for the range. A good ref in it is the parent of a commit there, and needs no second walk.
 */
export async function requireRelated(
  { git }: Repository,
  { bad, good }: Ends,
  find: "crash" | "fix",
  listed = "",
): Promise<void> {
  for (const { name, commit } of good) {
    if (find === "crash" && listed.includes(commit)) continue;
    const bases = lines(await git(["merge-base", "--all", commit, bad.commit], { okExits: [1] }));
    if (bases.length === 0)
      throw new InputError(
        `--good ${name} and --bad ${bad.name} have no history in common.`,
        "Name two refs of the same project.",
      );
    if (find === "crash" && bases.includes(bad.commit)) {
      throw new InputError(
        `--good ${name} comes after --bad ${bad.name}.`,
        "Swap them, or add --find fix to find the commit that cured the crash.",
      );
    }
  }
}

export async function resolveSkips(repository: Repository, names: string[]): Promise<Set<string>> {
  const groups = names.map(async (name) => {
    const ends = await Promise.all(
      name.split("..", 2).map((part) => resolveCommit(repository, part || "HEAD", "--skip")),
    );
    const [from, to] = [itemAt(ends, 0), ends[1]];
    if (to === undefined) return [from];
    const commits = lines(await repository.git(["rev-list", to, `^${from}`]));
    if (commits.length === 0)
      throw new InputError(`--skip ${name} holds no commit.`, "The older commit comes first.");
    return commits;
  });
  return new Set((await Promise.all(groups)).flat());
}

/** A mistyped `--path` matches no commit, so without this check it would be ignored without a word. */
export async function requirePaths({ git }: Repository, paths: string[], { bad, good }: Ends): Promise<void> {
  for (const path of paths) {
    const listings = await Promise.all(
      [bad, ...good].map(({ commit }) =>
        git(["ls-tree", "--full-tree", commit, "--", path], { okExits: [128] }),
      ),
    );
    if (listings.join("") === "")
      throw new InputError(
        `--path ${path} is in neither the good nor the bad ref.`,
        "Give it from the top of the repository.",
      );
  }
}
