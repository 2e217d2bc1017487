// A script or a build tool may read files that it never names: make finds its Makefile, and `*.c` finds any source.
// These cannot be watched during a search, since the script may as well write them. But a later run can compare them,
// and so never takes the old answer for an edited input. A false alarm there costs a few runs, and no build.
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isCompilerOutput, isHeaderFile, isSourceFile } from "../compilers/file-types.js";
import { itemAt } from "../model/invariant.js";
import { digestFile } from "../system/digest.js";
import { namesIn, statOf } from "../system/files.js";
import { isBookkeeping } from "./mirror.js";
import { isProduct } from "./products.js";

const BUILD_FILE = /^(?:(?:GNU)?[Mm]akefile|CMakeLists\.txt|meson\.build|.*\.(?:mk|ninja))$/;
const MOST = { folders: 50, files: 500, bytes: 8 << 20 };

const mayBeRead = (name: string): boolean =>
  BUILD_FILE.test(name) || ((isSourceFile(name) || isHeaderFile(name)) && !isCompilerOutput(name));

/** The hashes of the sources and the build files in a folder and below it, the nearest first. */
export async function hashesNear(cwd: string): Promise<string[]> {
  const [folders, hashes]: [string[], string[]] = [[cwd], []];
  for (const folder of folders) {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    // A checkout below the folder is the compiler's repository, or another project.
    if (folder !== cwd && entries.some(({ name }) => name === ".git")) continue;
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        if (folders.length < MOST.folders && !isBookkeeping(path)) folders.push(path);
      } else if (mayBeRead(entry.name) && hashes.length < MOST.files) {
        const stats = statOf(path);
        if (stats?.isFile() && stats.size <= MOST.bytes) hashes.push(await digestFile(path).catch(() => ""));
      }
    }
  }
  return hashes;
}

/** The hashes of the files that a script names as in `tests/*.in`. A lone `*` is as often a product or a `case`. */
export async function hashesMatching(patterns: string[], cwd: string): Promise<string[]> {
  const hashes: string[] = [];
  for (const pattern of patterns.filter((each) => each !== join(cwd, "*"))) {
    const parts = basename(pattern).split(/[*?]/);
    const matches = (name: string): boolean =>
      name.startsWith(itemAt(parts, 0)) && name.endsWith(itemAt(parts, parts.length - 1));
    const names = await namesIn(dirname(pattern)).catch(() => []);
    for (const name of names.filter(matches).sort().slice(0, MOST.files)) {
      const path = join(dirname(pattern), name);
      const stats = statOf(path);
      if (stats?.isFile() && stats.size <= MOST.bytes && !isProduct(path))
        hashes.push(await digestFile(path).catch(() => ""));
    }
  }
  return hashes;
}
