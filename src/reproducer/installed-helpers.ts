// A driver finds its helpers on PATH, where the build's folder comes first. If a commit's build lacks one, the driver
// starts the installed release's instead, and the commit would be blamed for that program's crash.
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import type { Reproducer } from "../model/run.js";
import type { Toolchain } from "../model/toolchain.js";
import { namesIn } from "../system/files.js";
import { quote } from "../text/quote.js";
import { runOn } from "./on-toolchain.js";
import { withScratch } from "./scratch.js";

/** Those of `names`, which the build lacks, that the compiler starts from PATH. Each is a failing decoy for this run. */
export function helpersFromPath(
  names: string[],
  toolchain: Toolchain,
  reproducer: Reproducer,
  signal: AbortSignal,
): Promise<string[]> {
  return withScratch(reproducer.conditions, async (folder) => {
    const [decoys, marks] = [join(folder, "bin"), join(folder, "started")];
    await Promise.all([mkdir(decoys), mkdir(marks)]);
    for (const name of names)
      await writeFile(join(decoys, name), `#!/bin/sh\n: >${quote([join(marks, name)])}\nexit 1\n`, {
        mode: 0o755,
      });
    const { command } = reproducer;
    const env = { ...command.env, PATH: `${decoys}${delimiter}${command.env.PATH ?? process.env.PATH}` };
    await runOn(
      toolchain,
      { ...reproducer, command: { ...command, env } },
      { signal, wantsStack: () => false },
    );
    return namesIn(marks);
  });
}
