import type { Command } from "commander";
import type { Options } from "../../settings/types.js";
import { addOptions, BUILDING, LIMITS, ON_SLURM, runningCommand, typedOptions } from "../options.js";
import { print } from "../print.js";

const EXAMPLE = `crashbisect run --repo llvm-project --preset llvm --good llvmorg-18.1.8 --bad llvmorg-19.1.7 \\
  -- clang++ -O1 -c shapes.cpp`;

async function withScenario(file: string, typed: Options): Promise<Options> {
  const stored = (await import("../../settings/scenario.js")).readScenario(file);
  // A flag also overrides the key that is another way to say the same.
  const replaced: Options = {
    ...(typed.command && { fromLog: undefined, crash: undefined }),
    ...(typed.fromLog && { command: undefined, cwd: undefined }),
    ...(typed.build && { preset: undefined, presetOption: undefined }),
    ...(typed.preset && { build: undefined, compiler: undefined }),
  };
  return { ...stored, ...replaced, ...typed };
}

async function act(command: Command): Promise<void> {
  const { json, scenario, dryRun, ...typed } = typedOptions<{ scenario?: string; dryRun?: boolean }>(command);
  const options = scenario === undefined ? typed : await withScenario(scenario, typed);
  const { watched } = await import("../watch.js");
  if (dryRun) {
    const [{ preview }, { previewText }] = await Promise.all([
      import("../../bisect/preview.js"),
      import("../../report/summaries.js"),
    ]);
    const plan = await watched((hooks) => preview(options, hooks));
    return print(json, plan, () => previewText(plan));
  }
  const [{ bisect }, { summaryText }, { resolveSettings }] = await Promise.all([
    import("../../bisect/bisect.js"),
    import("../../output/terminal.js"),
    import("../../settings/resolve.js"),
  ]);
  const result = await watched((hooks) => bisect(options, hooks));
  print(json, result, () => summaryText(result, resolveSettings(options).out));
  process.exitCode = result.status === "found" || result.status === "missing-fix" ? 0 : 1;
}

export function register(program: Command): void {
  const command = runningCommand(
    program,
    "run",
    "Find the commit that brought a crash, prove it, reduce the command, and report.",
    EXAMPLE,
  )
    .option("--scenario <file>", "read options from a TOML file; flags override it")
    .option("--dry-run", "check the input, and print the plan and the recipe")
    .action(() => act(command));
  addOptions(command, "The range:", ["repo", "good", "bad", "skip", "firstParent", "path", "find"]);
  addOptions(command, "The reproducer:", ["fromLog", "crash", ...LIMITS, "expect", "match", "wrap"]);
  addOptions(command, "Builds:", BUILDING);
  addOptions(command, "The result:", ["out", "budget", "verify", "reduce", "reduceSource"]);
  addOptions(command, "Slurm:", ON_SLURM);
}
