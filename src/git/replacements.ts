// Replace refs and grafts change the history that git shows, as where an old history is joined to a new one. The search
// must see the commits that the user's `git log` shows, and so the private clone and each checkout get a copy of both.
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { remove } from "../system/files.js";
import { configValues, isFalse } from "./config.js";
import type { Repository } from "./repository.js";

interface Replacement {
  original: string;
  replacement: string;
}

export const replaceRefBase = (): string => process.env.GIT_REPLACE_REF_BASE ?? "refs/replace/";

/** Each of `refs` is a line with an object's id and the name of a ref under `replaceRefBase`. */
async function replacementsOf({ git }: Repository, refs: string[]): Promise<Replacement[]> {
  if (process.env.GIT_NO_REPLACE_OBJECTS !== undefined) return [];
  if (refs.length === 0) return [];
  const config = await configValues(git, String.raw`^core\.usereplacerefs$`);
  if (isFalse(config.get("core.usereplacerefs"))) return [];
  return refs.flatMap((line) => {
    const [, replacement, original] = /^(\w+) .*\/([0-9a-f]{40,64})$/.exec(line) ?? [];
    return original && replacement ? [{ original, replacement }] : [];
  });
}

async function writeGrafts(gitDir: string, source: string): Promise<void> {
  const file = join(gitDir, "info/grafts");
  if (!existsSync(source)) return remove(file);
  await mkdir(join(gitDir, "info"), { recursive: true });
  await writeFile(file, await readFile(source));
}

/** The clone's other refs are loose files, so its packed-refs holds only these. */
export async function copyReplacements(user: Repository, listed: string[], cloneDir: string): Promise<void> {
  const refs = (await replacementsOf(user, listed)).map(
    ({ original, replacement }) => `${replacement} refs/replace/${original}\n`,
  );
  await writeFile(join(cloneDir, "packed-refs"), refs.join(""));
  await writeGrafts(
    cloneDir,
    resolve(user.root, process.env.GIT_GRAFT_FILE ?? join(user.commonDir, "info/grafts")),
  );
}

/** Gives a checkout's repository the clone's replacements, beside `tags`, which are lines of a packed-refs file. */
export async function inheritReplacements(cloneDir: string, gitDir: string, tags: Buffer): Promise<void> {
  const refs = await readFile(join(cloneDir, "packed-refs"));
  await writeFile(join(gitDir, "packed-refs"), Buffer.concat([refs, tags]));
  await writeGrafts(gitDir, join(cloneDir, "info/grafts"));
}
