// A driver finds its helpers on PATH, where the build's folder comes first. If a commit's build lacks one, the driver
// starts the installed release's instead, and the commit would be blamed for that program's crash.
import { delimiter } from "node:path";
import type { Reproducer } from "../model/run.js";
import type { Toolchain } from "../model/toolchain.js";
import { withDecoys } from "./decoys.js";
import { runOn } from "./on-toolchain.js";

/** Those of `names`, which the build lacks, that the compiler starts from PATH. */
export async function helpersFromPath(
  names: string[],
  toolchain: Toolchain,
  reproducer: Reproducer,
  signal: AbortSignal,
): Promise<string[]> {
  const { started } = await withDecoys({ names }, reproducer.conditions, (decoys) => {
    const { command } = reproducer;
    const env = { ...command.env, PATH: `${decoys}${delimiter}${command.env.PATH ?? process.env.PATH}` };
    const withPath = { ...reproducer, command: { ...command, env } };
    return runOn(toolchain, withPath, { signal, wantsStack: () => false });
  });
  return started;
}
