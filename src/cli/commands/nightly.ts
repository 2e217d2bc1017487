import type { Command } from "commander";
import { addOptions, BUILDING, ON_SLURM, subcommand, typedOptions } from "../options.js";
import { print } from "../print.js";

const EXAMPLE = `crashbisect nightly --repo llvm-project --preset llvm --corpus reproducers --state nightly-state \\
  --good llvmorg-19.1.7 --budget 5h --junit junit.xml`;

async function act(command: Command): Promise<void> {
  const { json, ...options } = typedOptions<{ corpus?: string; state?: string; junit?: string }>(command);
  const [{ nightly }, { needsAttention, nightText }, { watched }] = await Promise.all([
    import("../../nightly/nightly.js"),
    import("../../report/night.js"),
    import("../watch.js"),
  ]);
  const night = await watched((hooks) => nightly(options, hooks));
  print(json, night, () => nightText(night, options.state ?? ""));
  process.exitCode = night.status === "done" && !night.results.some(needsAttention) ? 0 : 1;
}

export function register(program: Command): void {
  const command = subcommand(
    program,
    "nightly --corpus DIR --state DIR [options]",
    "Run a folder of reproducers on the newest commit, and bisect what has changed.",
    EXAMPLE,
  )
    .option("--corpus <dir>", "the reproducers, one NAME.toml each")
    .option("--state <dir>", "what the nights have learnt, and their reports")
    .option("--junit <file>", "write the results as JUnit XML")
    .option("--bad <ref>", "tonight's commit (default: HEAD)")
    .action(() => act(command));
  addOptions(command, "The range:", ["repo", "good", "skip", "firstParent", "path"]);
  addOptions(command, "Reproducers, unless their files say otherwise:", ["timeout", "memory", "wrap"]);
  addOptions(command, "Builds:", BUILDING);
  addOptions(command, "The result:", ["budget", "verify", "reduce", "reduceSource"]);
  addOptions(command, "Slurm:", ON_SLURM);
}
