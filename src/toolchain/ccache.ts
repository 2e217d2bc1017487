import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { basename, delimiter, join } from "node:path";
import { gitAt } from "../git/checkout.js";
import { lines } from "../git/client.js";
import { digest } from "../system/digest.js";
import { findTool } from "../system/tools.js";
import { cachePath } from "./entries.js";

const COMPILERS = ["cc", "c++", "gcc", "g++", "clang", "clang++"];

/** Variables that put ccache, if it is installed, in front of the host's compilers in any build system. */
export async function ccacheVariables(cacheDir: string, slotFolder: string): Promise<Record<string, string>> {
  const ccache = await findTool("ccache");
  if (ccache === null) return {};
  const paths = await Promise.all(COMPILERS.map(findTool));
  const names = COMPILERS.filter((_, at) => paths[at] !== null);
  const links = cachePath(cacheDir, "ccache-links", digest([ccache, names]).slice(0, 8));
  await mkdir(links, { recursive: true });
  await Promise.all(names.map((name) => symlink(ccache, join(links, name)).catch(() => "is there already")));
  return {
    PATH: `${links}${delimiter}${process.env.PATH ?? ""}`,
    CCACHE_DIR: process.env.CCACHE_DIR ?? cachePath(cacheDir, "ccache"),
    // With relative paths, one slot can use what another compiled.
    CCACHE_BASEDIR: slotFolder,
    CCACHE_NOHASHDIR: "1",
  };
}

/**
 * ccache does not see the files of an assembler's `.include`, so it would answer with another commit's object. This
 * has it hash them for each compile, through a list in `listFile`.
 */
export async function assemblerVariables(
  worktree: string,
  listFile: string,
): Promise<Record<string, string>> {
  // The index ends each name with a NUL, and reading it is far quicker than starting git for a tree with no such files.
  const index = await readFile(join(worktree, ".git", "index"), "latin1");
  const git = gitAt(worktree);
  const included = async (extensions: string[], quote: string): Promise<string[]> => {
    if (!extensions.some((extension) => index.includes(`.${extension}\0`))) return [];
    const sources = [...extensions.map((each) => `*.${each}`), ":!*test/*", ":!*tests/*", ":!*testsuite/*"];
    const pattern = String.raw`\.include[[:blank:]]*${quote}[^"\]+`;
    const found = await git(["grep", "-hIoE", pattern, "--", ...sources], { okExits: [1] });
    return lines(found).map((line) => basename(line.slice(line.indexOf('"') + 1)));
  };
  const byAssembly = await included(["s", "S", "inc"], '"');
  const byInlineAssembly = await included(["c", "cc", "cpp", "cxx", "h"], String.raw`\\"`);
  const names = new Set([...byAssembly, ...byInlineAssembly]);
  if (names.size === 0) return {};
  const tracked = await git(["ls-files", "--stage", "--", ...[...names].map((name) => `*${name}`)]);
  // A file that the build generates is not there yet to be hashed. In a compiler's C source, though, a name that is not
  // tracked is most often in the assembly that it prints.
  if (byAssembly.some((name) => !tracked.includes(`${name}\n`))) return { CCACHE_DISABLE: "1" };
  if (tracked === "") return {};
  await writeFile(listFile, tracked);
  return { CCACHE_EXTRAFILES: [process.env.CCACHE_EXTRAFILES ?? [], listFile].flat().join(delimiter) };
}
