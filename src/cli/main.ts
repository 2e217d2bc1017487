#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { InputError } from "../errors.js";
import { VERSION } from "../version.js";
import { wasInterrupted } from "./interrupt.js";

const COMMANDS = ["run", "classify", "reduce", "releases", "triage", "status", "nightly", "cache"];

interface CommandModule {
  register: (program: Command) => void;
}

async function main(): Promise<void> {
  const program = new Command("crashbisect")
    .description("Find the commit that made a compiler crash.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride();
  const named = COMMANDS.filter((name) => name === process.argv[2]);
  for (const name of named.length > 0 ? named : COMMANDS) {
    ((await import(`./commands/${name}.js`)) as CommandModule).register(program);
  }
  await program.parseAsync();
}

function exitCodeFor(error: unknown): number {
  if (wasInterrupted()) {
    process.stderr.write("crashbisect: interrupted\n");
    return 130;
  }
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof InputError)) throw error;
  process.stderr.write(`crashbisect: ${error.message}\n`);
  return 2;
}

await main().catch((error: unknown) => {
  process.exitCode = exitCodeFor(error);
  // All that matters has ended. A git that is still reading the history need not be waited for.
  if (wasInterrupted()) process.exit();
});
