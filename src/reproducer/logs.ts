import { createReadStream } from "node:fs";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { DecodeStream } from "encoding-sniffer";
import { InputError } from "../errors.js";
import { reasonOf } from "../storage/files.js";
import { groupFailures } from "../triage/groups.js";
import { LogReader } from "../triage/reader.js";
import type { Failure, Triage } from "../triage/types.js";

/** How gzip, zip, xz, zstd and bzip2 files begin, once they are read as text. */
// eslint-disable-next-line no-control-regex
const PACKED = /^(?:\x1f\ufffd\x08|PK\x03\x04|\ufffd7zXZ|\(\ufffd\/\ufffd|BZh\d1AY)/;

async function readLog(path: string): Promise<{ failures: Failure[]; omitted: number }> {
  const reader = new LogReader(path);
  let isFirst = true;
  try {
    await pipeline(
      path === "-" ? process.stdin : createReadStream(path),
      /\.gz$/i.test(path) ? createGunzip() : new PassThrough(),
      new DecodeStream({ defaultEncoding: "utf-8", maxBytes: 3 }),
      async (texts: AsyncIterable<string>) => {
        for await (const text of texts) {
          if (isFirst && PACKED.test(text))
            throw new InputError(
              `${path} is packed.`,
              "Unpack it into `crashbisect triage -`. Only files named *.gz are read as they are.",
            );
          isFirst &&= text === "";
          reader.write(text);
        }
      },
    );
  } catch (error) {
    if (!(error instanceof Error) || !("code" in error)) throw error;
    throw new InputError(`Cannot read the log ${path}: ${reasonOf(error)}.`);
  }
  return reader.end();
}

/** Finds the failed steps in build logs, and groups them by crash. A path may end in `.gz`; `-` is standard input. */
export async function triage(paths: string[]): Promise<Triage> {
  const read = [];
  for (const path of new Set(paths)) read.push(await readLog(path));
  const failures = read.flatMap((log) => log.failures);
  return {
    failures,
    groups: groupFailures(failures),
    omitted: read.reduce((sum, log) => sum + log.omitted, 0),
  };
}
