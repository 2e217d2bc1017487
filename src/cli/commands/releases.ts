import type { Command } from "commander";
import { addOptions, collect, LIMITS, runningCommand, typedOptions } from "../options.js";
import { print } from "../print.js";

const EXAMPLE = "crashbisect releases -- clang++-19 -O1 -c shapes.cpp";

async function act(command: Command): Promise<void> {
  const { json, compiler, ...options } = typedOptions(command);
  const [{ releases }, { ladderText }, { watched }] = await Promise.all([
    import("../../releases/releases.js"),
    import("../../report/summaries.js"),
    import("../watch.js"),
  ]);
  const ladder = await watched((hooks) =>
    releases({ ...options, compilers: [compiler ?? []].flat() }, hooks),
  );
  print(json, ladder, () => ladderText(ladder));
}

export function register(program: Command): void {
  const command = runningCommand(
    program,
    "releases",
    "Try a command on the installed releases of its compiler, without a build.",
    EXAMPLE,
  )
    .option("--compiler <path>", "a release to try; can be repeated (default: those on PATH)", collect)
    .action(() => act(command));
  addOptions(command, "The reproducer:", ["fromLog", "crash", ...LIMITS]);
}
