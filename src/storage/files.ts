import { mkdir, mkdtemp, readdir, readFile, rm, rmdir } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { z } from "zod";
import { InputError } from "../errors.js";

/** "no such file or directory", out of Node's "ENOENT: no such file or directory, open 'x'". */
export function reasonOf(error: unknown): string {
  return (error as Error).message.replace(/^[A-Z]+: ([^,]*).*/s, "$1");
}

/** A file of ours. Undefined if it is missing or is not what `schema` says. */
export async function readJson<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(await readFile(path, "utf8")));
  } catch {
    return undefined;
  }
}

/** Atomic. Only what cannot be made again need be `durable`: a file that a power cut spoils reads as missing. */
export async function writeJson(path: string, data: unknown, durable = false): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, `${JSON.stringify(data)}\n`, { fsync: durable });
}

export function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** None if the folder is missing. */
export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

/** The path of `path` from `folder`, or null if it lies outside. */
export function within(folder: string, path: string): string | null {
  const inner = relative(folder, path);
  return inner === ".." || inner.startsWith(`..${sep}`) || isAbsolute(inner) ? null : inner;
}

export async function requireWritable(folder: string, option: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await rmdir(await mkdtemp(join(folder, ".probe-")));
  } catch (error) {
    throw new InputError(
      `Cannot write to ${folder}: ${reasonOf(error)}.`,
      `Name another folder with ${option}.`,
    );
  }
}

/** Whether the disk is at fault, and not the data or this program. */
export function isDiskFault(error: unknown): error is Error {
  const text = error instanceof Error ? error.message : "";
  return /^(ENOSPC|EDQUOT|EROFS|EIO)\b|No space left on device|Disk quota exceeded|Read-only file system/.test(
    text,
  );
}
