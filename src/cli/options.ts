import { type Command, Option } from "commander";
import { kebab, type OptionName, OPTIONS } from "../settings/table.js";
import type { Options } from "../settings/types.js";

export const LIMITS: OptionName[] = ["cwd", "timeout", "memory"];
export const BUILDING: OptionName[] = [
  ...([
    "build",
    "preset",
    "presetOption",
    "fetch",
    "compiler",
    "patch",
    "jobs",
    "buildJobs",
    "buildTimeout",
  ] as const),
  ...(["retryFailed", "cache", "cacheLimit"] as const),
];
export const ON_SLURM: OptionName[] = ["runner", "slurmPartition", "slurmCpus", "slurmMemory", "slurmTime"];

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Values are checked later, in one place for flags, scenario files and the library. */
export function addOptions(command: Command, heading: string, names: OptionName[]): void {
  command.optionsGroup(heading);
  for (const name of names) {
    const { type, value, help, isOn } = OPTIONS[name];
    const choices = typeof type === "string" ? "" : `: ${type.join(", ")}`;
    const option = new Option(
      `--${isOn ? "no-" : ""}${kebab(name)}${value ? ` <${value}>` : ""}`,
      help + choices,
    );
    if (type === "list") option.argParser(collect);
    if (type === "count") option.argParser((text) => (/^\d+$/.test(text) ? Number(text) : text));
    command.addOption(option);
  }
}

export function subcommand(program: Command, usage: string, description: string, example: string): Command {
  const [name = "", ...rest] = usage.split(" ");
  return program
    .command(name)
    .usage(rest.join(" "))
    .description(description)
    .option("--json", "print one JSON document")
    .addHelpText("after", `\nExample:\n${example.replace(/^/gm, "  ")}`);
}

/** A subcommand whose last words are a command to run. Options after the first of those words are that command's. */
export function runningCommand(
  program: Command,
  name: string,
  description: string,
  example: string,
): Command {
  return subcommand(program, `${name} [options] -- COMMAND...`, description, example)
    .argument("[command...]", "one quoted string, or separate words")
    .passThroughOptions();
}

/** Only what was typed, so that it can override a scenario file. */
export function typedOptions<Extra extends object = object>(
  command: Command,
): Options & Extra & { json?: boolean } {
  const typed = Object.entries(command.opts()).filter(
    ([name]) => command.getOptionValueSource(name) === "cli",
  );
  const hasCommand = command.registeredArguments[0]?.name() === "command" && command.args.length > 0;
  return { ...Object.fromEntries(typed), ...(hasCommand && { command: command.args }) } as Options & Extra;
}
