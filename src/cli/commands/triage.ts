import type { Command } from "commander";
import { InputError } from "../../errors.js";
import { subcommand, typedOptions } from "../options.js";
import { print } from "../print.js";

const EXAMPLE = "crashbisect triage magma.log ginkgo.log.gz\nninja 2>&1 | crashbisect triage";

async function act(command: Command): Promise<void> {
  const { json, addTo } = typedOptions<{ addTo?: string }>(command);
  if (command.args.length === 0 && process.stdin.isTTY)
    throw new InputError("No log is given.", "Name files, pipe one in, or give - and paste it.");
  const [{ triage }, { triageText }] = await Promise.all([
    import("../../reproducer/logs.js"),
    import("../../report/summaries.js"),
  ]);
  const found = await triage(command.args.length > 0 ? command.args : ["-"]);
  const added =
    addTo === undefined
      ? undefined
      : await (await import("../../nightly/corpus.js")).addToCorpus(found, addTo);
  print(json, { ...found, added }, () => triageText(found, added));
}

export function register(program: Command): void {
  const command = subcommand(
    program,
    "triage [options] LOG...",
    "Find the failed steps in build logs, and group them by crash. It runs nothing.",
    EXAMPLE,
  )
    .argument("[log...]", "files, *.gz files, or - for standard input")
    .option("--add-to <dir>", "add each crash to this nightly corpus")
    .action(() => act(command));
}
