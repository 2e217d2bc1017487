import type { Command } from "commander";
import { addOptions, LIMITS, runningCommand, typedOptions } from "../options.js";
import { print } from "../print.js";

const EXAMPLE = "crashbisect reduce --budget 20m -- clang++ -std=c++20 -O2 -g -Wall -Iinclude -c big.cpp";

async function act(command: Command): Promise<void> {
  const { json, ...options } = typedOptions(command);
  const [{ reduce }, { reducedText }, { watched }] = await Promise.all([
    import("../../reduce/installed.js"),
    import("../../report/summaries.js"),
    import("../watch.js"),
  ]);
  const reduced = await watched((hooks) => reduce(options, hooks));
  print(json, reduced, () => reducedText(reduced));
  process.exitCode = reduced.status === "reduced" ? 0 : 1;
}

export function register(program: Command): void {
  const command = runningCommand(
    program,
    "reduce",
    "Find the shortest crashing command, workarounds, and a small source.",
    EXAMPLE,
  )
    .option("--no-source", "do not preprocess and shrink the source")
    .option("--no-workarounds", "do not look for changes that avoid the crash")
    .action(() => act(command));
  addOptions(command, "The reproducer:", ["fromLog", "crash", ...LIMITS, "expect", "match", "wrap"]);
  addOptions(command, "The result:", ["out", "budget"]);
}
