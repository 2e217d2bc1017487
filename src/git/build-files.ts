// What the repository's own build files may read from outside the commit.
import { valuesOf } from "../command/variables.js";
import { digest } from "../system/digest.js";
import { GitError, lines } from "./client.js";
import type { Repository } from "./repository.js";

const BUILD_FILES = [
  "*[Mm]akefile*",
  "*.mk",
  "CMakeLists.txt",
  "*.cmake",
  "configure*",
  "meson.build",
  "*.sh",
  "*.py",
  "build.rs",
];

/**
 * The variables that the commit's build files name. `hash` covers their values, and the tags if those files or the
 * recipe could ask `git describe`. Only the top two levels of folders are read, which is quick in a repository of any size.
 */
export async function surroundingsOf(
  { git }: Repository,
  commit: string,
  recipe: string,
  variables: Record<string, string | undefined>,
): Promise<{ named: string[]; hash: string }> {
  const words = ["describe", ...Object.keys(variables)].flatMap((word) => ["-e", word]);
  const paths = BUILD_FILES.flatMap((name) => [`:(top,glob)${name}`, `:(top,glob)*/${name}`]);
  const printed = await git([
    "grep",
    "-I",
    "-h",
    "-o",
    "-w",
    "-F",
    "--no-line-number",
    "--no-column",
    "--no-color",
    ...words,
    commit,
    "--",
    ...paths,
  ]).catch((error: unknown) => {
    // git exits with 1 if nothing matches. A partial clone may lack the files, and the build will say more of that.
    if (error instanceof GitError) return "";
    throw error;
  });
  const named = lines(printed);
  const readsTags = named.includes("describe") || /\bdescribe\b/.test(recipe);
  const hash = digest([
    valuesOf(named, variables),
    readsTags && (await git(["for-each-ref", `--merged=${commit}`, "refs/tags"])),
  ]);
  return { named, hash };
}
