import type { Command } from "commander";
import { addOptions, subcommand, typedOptions } from "../options.js";
import { print } from "../print.js";

async function act(command: Command): Promise<void> {
  const { json, ...options } = typedOptions(command);
  const [{ readStatus }, { statusText }, { resolveSettings }] = await Promise.all([
    import("../../bisect/status.js"),
    import("../../report/summaries.js"),
    import("../../settings/resolve.js"),
  ]);
  const status = await readStatus(resolveSettings(options).out);
  print(json, status, () => statusText(status, Date.now()));
}

export function register(program: Command): void {
  const command = subcommand(
    program,
    "status [options]",
    "Show a running or stopped bisection.",
    "crashbisect status --out crashbisect-out",
  ).action(() => act(command));
  addOptions(command, "Options:", ["out"]);
}
