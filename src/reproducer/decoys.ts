// Which programs does a command start? A decoy under a program's name leaves a mark and fails, and so tells.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Conditions } from "../model/run.js";
import { namesIn } from "../system/files.js";
import { quote } from "../text/quote.js";
import { withScratch } from "./scratch.js";

/** A Makefile may ask for the compiler's version and then do nothing. Such a call is no use of the build. */
const QUERIES =
  "--version | -v | -V | --help | -dumpversion | -dumpfullversion | -dumpmachine | -print-* | --print-*";

interface Decoys {
  names: string[];
  /** The folder of the real programs, which answer the queries. */
  real?: string;
}

/** Calls `use` with a new folder `bin` that holds the decoys. `started` has the names of those that it started. */
export function withDecoys<T>(
  { names, real }: Decoys,
  conditions: Conditions,
  use: (bin: string) => Promise<T>,
): Promise<{ result: T; started: string[] }> {
  return withScratch(conditions, async (folder) => {
    const [bin, marks] = [join(folder, "bin"), join(folder, "started")];
    await Promise.all([mkdir(bin), mkdir(marks)]);
    for (const name of names) {
      const answer =
        real === undefined
          ? ""
          : `[ $# != 1 ] || case $1 in ${QUERIES}) exec ${quote([join(real, name)])} "$1" ;; esac`;
      const script = `#!/bin/sh\n${answer}\n: >${quote([join(marks, name)])}\nexit 1\n`;
      await writeFile(join(bin, name), script, { mode: 0o755 });
    }
    return { result: await use(bin), started: await namesIn(marks) };
  });
}
