import type { Hooks } from "../bisect/progress.js";
import { commandFrom } from "../reproducer/from-settings.js";
import { conditionsOf, resolveSettings } from "../settings/resolve.js";
import type { Options } from "../settings/types.js";
import { runOnce } from "./run.js";
import type { Run } from "./types.js";

export type ClassifyOptions = Pick<Options, "command" | "cwd" | "timeout" | "memory" | "match" | "wrap">;

/** Runs a command once, under its limits, and says what it came to. */
export async function classify(options: ClassifyOptions, { signal }: Hooks = {}): Promise<Run> {
  const settings = resolveSettings(options);
  const { command } = await commandFrom(settings, () => undefined);
  return (await runOnce(command, conditionsOf(settings), { signal })).run;
}
