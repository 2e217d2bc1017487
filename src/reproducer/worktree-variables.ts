// Under `git bisect`, the user's checkout is the commit under test, so a variable that leads there leads into that commit.
// We build in a worktree of our own. If `PYTHONPATH` still led to the checkout, every commit would be built with the
// same generator, and the commit that broke the generator could never be found.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Repository } from "../git/repository.js";
import { within } from "../system/files.js";
import { pathInRepository } from "./library-paths.js";
import { neverTracked } from "./untracked-paths.js";

type Environment = Record<string, string | undefined>;

/** Lists of folders that shells, interpreters and build tools search, though no build file names them. */
const FOLDER_LIST =
  /^(?:(?:[CV]?|PYTHON|CLASS|OCAML|M4)PATH|\w*(?:INCLUDE|LIBRARY|LOAD)_PATH|(?:NODE|COMPILER|ACLOCAL|PKG_CONFIG|CMAKE_\w+)_PATH|(?:PERL5?|RUBY)LIB)$/;

/** A value is a list of paths, which may have spaces, or has paths among other words, as in `-O2 -I/src/include`. */
const pathsPattern = (value: string): RegExp =>
  value.startsWith("/") && existsSync(value.replace(/:.*/s, ""))
    ? /(?<![^:])\/[^:]*/g
    : /(?<=^|[\s:=,]|(?:^|\s)-[A-Za-z]+)\/[^\s:,]*/g;

/** Those of the variables that are no such list, and whose value has a path to tracked files of the checkout. */
export async function leadingIntoCheckout(
  names: string[],
  repository: Repository,
  bad: string,
): Promise<string[]> {
  const pathsIn = (value = ""): string[] =>
    (value.match(pathsPattern(value)) ?? []).flatMap(
      (path) => pathInRepository(repository.root, "/", path) ?? [],
    );
  const found: string[] = [];
  for (const name of names.filter((each) => !FOLDER_LIST.test(each))) {
    const paths = pathsIn(process.env[name]);
    const untracked = paths.length > 0 ? await neverTracked(paths, repository, [bad]) : [];
    if (paths.some((path) => !untracked.includes(path))) found.push(name);
  }
  return found;
}

/**
 * The variables that a build in `worktree` needs other values of. A list of folders gets the worktree's folder before each
 * of the checkout's, which may be the user's own, such as a virtual environment. Of the other variables, only `names`
 * change, and only where the worktree has the path.
 */
export function variablesForWorktree(
  names: string[] | undefined,
  environment: Environment,
  { repo, worktree }: { repo: string; worktree: string },
): Record<string, string> {
  const changed = Object.entries(environment).flatMap(([name, value]) => {
    const isSearched = FOLDER_LIST.test(name);
    if (value === undefined || !(isSearched || names?.includes(name))) return [];
    const moved = value.replace(pathsPattern(value), (path) => {
      const inner = within(worktree, path) === null ? pathInRepository(repo, "/", path) : null;
      if (inner === null) return path;
      const own = join(worktree, inner);
      return isSearched ? `${own}${delimiter}${path}` : existsSync(own) ? own : path;
    });
    return moved === value ? [] : [[name, moved] as const];
  });
  return Object.fromEntries(changed);
}
