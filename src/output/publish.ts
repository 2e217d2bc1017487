import { mkdir, readFile, rm, rmdir } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";

export interface OutputFile {
  /** Relative to the output folder. */
  name: string;
  /** Missing for a file that is in place already, and should go when a later result does not name it. */
  content?: string | Buffer;
  executable?: boolean;
}

/** Lists what we wrote, so that we never remove a file of the user's. */
const MANIFEST = ".report-files.json";
const manifestSchema = z.object({ version: z.literal(1), files: z.array(z.string()) });

async function listedFiles(folder: string): Promise<string[]> {
  try {
    return manifestSchema.parse(JSON.parse(await readFile(join(folder, MANIFEST), "utf8"))).files;
  } catch {
    return [];
  }
}

function saveList(folder: string, files: string[]): Promise<void> {
  return writeFileAtomic(join(folder, MANIFEST), JSON.stringify({ version: 1, files: [...new Set(files)] }));
}

/**
 * Writes each file atomically, in order, and removes those that only an earlier call wrote.
 * The absolute paths in `spare` are the user's input: they are neither replaced nor removed.
 */
export async function publish(outDir: string, files: OutputFile[], spare: string[] = []): Promise<void> {
  const folder = resolve(outDir);
  const isOurs = (name: string): boolean => {
    const path = resolve(folder, name);
    return path.startsWith(join(folder, sep)) && !spare.includes(path);
  };
  const wanted = files.filter(({ name }) => isOurs(name));
  const names = wanted.map(({ name }) => name);
  await mkdir(folder, { recursive: true });
  const earlier = (await listedFiles(folder)).filter(isOurs);
  // Listed before they exist, so that a kill halfway leaves nothing that the next call does not know of.
  await saveList(folder, [...earlier, ...names]);
  for (const name of earlier.filter((name) => !names.includes(name))) {
    const path = resolve(folder, name);
    await rm(path, { force: true });
    await rmdir(dirname(path)).catch(() => "still holds other files");
  }
  for (const { name, content, executable } of wanted) {
    if (content === undefined) continue;
    const path = resolve(folder, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, content, executable ? { mode: 0o755 } : {});
  }
  await saveList(folder, names);
}
