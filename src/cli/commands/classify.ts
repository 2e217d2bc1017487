import type { Command } from "commander";
import { isCrash } from "../../crash/types.js";
import { interruptSignal } from "../interrupt.js";
import { addOptions, LIMITS, runningCommand, typedOptions } from "../options.js";
import { print } from "../print.js";

const EXAMPLE = `crashbisect classify --memory 4G -- clang++ -O1 -c shapes.cpp
git bisect run sh -c 'make || exit 125; crashbisect classify --git-bisect -- ./cc -c a.c'`;

/** `git bisect run` skips a commit on this exit code. */
const UNTESTABLE = 125;

async function act(command: Command): Promise<void> {
  const { json, gitBisect, expect, ...options } = typedOptions<{ gitBisect?: boolean }>(command);
  const [{ classify }, { runText }, { shows }, { checkOptions }] = await Promise.all([
    import("../../oracle/classify.js"),
    import("../../report/summaries.js"),
    import("../../crash/same-crash.js"),
    import("../../settings/check.js"),
  ]);
  checkOptions({ expect }, () => "--expect");
  const run = await classify(options, { signal: interruptSignal() });
  print(json, { ...run, crashed: isCrash(run.kind) }, () => runText(run));
  if (gitBisect)
    process.exitCode = shows(run, { kind: expect, pattern: options.match })
      ? 1
      : run.kind === "pass"
        ? 0
        : UNTESTABLE;
}

export function register(program: Command): void {
  const command = runningCommand(program, "classify", "Run a command once, and say how it ended.", EXAMPLE)
    .option("--git-bisect", "exit 0 for a pass, 1 for a crash and 125 otherwise, as `git bisect run` wants")
    .action(() => act(command));
  addOptions(command, "The reproducer:", [...LIMITS, "expect", "match", "wrap"]);
}
