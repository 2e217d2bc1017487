import { readFileSync, statSync } from "node:fs";
import { decodeBuffer } from "encoding-sniffer";
import { InputError } from "../errors.js";
import { reasonOf } from "./files.js";

/** A file of the user's, in UTF-8 or in what its byte order mark says. `what` is such as "a patch". */
export function readText(path: string, what: string, limit: number): string {
  let bytes: Buffer | undefined;
  try {
    // A folder fails in the reading, and a pipe, such as the shell's <(...), has no size.
    const stats = statSync(path);
    if (stats.size <= limit && !stats.isCharacterDevice()) bytes = readFileSync(path);
  } catch (error) {
    throw new InputError(`Cannot read ${path} as ${what}: ${reasonOf(error)}.`);
  }
  if (bytes === undefined)
    throw new InputError(`${path} is larger than ${limit >> 20} MiB, the most for ${what}.`);
  return decodeBuffer(bytes, { defaultEncoding: "utf-8", maxBytes: 3 });
}
