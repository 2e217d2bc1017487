import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse, TomlError } from "smol-toml";
import { InputError } from "../errors.js";
import { readText } from "../storage/text.js";
import { checkOptions, didYouMean } from "./check.js";
import { absolutePath } from "./resolve.js";
import { kebab, OPTION_NAMES, OPTIONS } from "./table.js";
import type { Options } from "./types.js";

const VERSION = 1;
const LARGEST_FILE = 8 << 20;
const NAMES = new Map([...OPTION_NAMES, "command" as const].map((name) => [kebab(name), name]));

function parseToml(path: string): Record<string, unknown> {
  // A file that was copied from a web page has no-break spaces.
  const text = readText(path, "a scenario file", LARGEST_FILE)
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00a0", " ");
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const line = text.split("\n")[error.line - 1] ?? "";
    const odd = line.startsWith("```")
      ? "Remove the lines with ```, which are Markdown. "
      : /[\u200b\u2018\u2019\u201c\u201d]/.test(line)
        ? "The line holds a typographic quote or an invisible character: type it again. "
        : "";
    throw new InputError(
      `${path}:${error.line}: ${error.message.split("\n")[0]}`,
      `${odd}Each line is key = "value". Text with backslashes or double quotes goes between single quotes.`,
    );
  }
}

/** The options in a scenario file, with its paths made absolute. */
export function readScenario(file: string): Options {
  const path = resolve(file);
  const folder = dirname(path);
  const { version = VERSION, description, ...table } = parseToml(path);
  if (version !== VERSION)
    throw new InputError(
      `${path}: version ${JSON.stringify(version)} is not ${VERSION}, the one that this release reads.`,
      "Upgrade crashbisect.",
    );
  if (description !== undefined && typeof description !== "string")
    throw new InputError(`${path}: description: expected text in quotes.`);
  const options: Record<string, unknown> = { cwd: "." };
  for (const [key, value] of Object.entries(table)) {
    const isNegated = key === "no-verify" || key === "no-reduce";
    const name = NAMES.get(isNegated ? key.slice("no-".length) : key);
    if (name === undefined) {
      throw new InputError(
        `${path}: ${key} is no key of a scenario.`,
        `${didYouMean(key, [...NAMES.keys()])}The keys are the options of \`crashbisect run --help\`.`,
      );
    }
    options[name] = isNegated && typeof value === "boolean" ? !value : value;
  }
  checkOptions(options, (name) => `${path}: ${kebab(name)}`);
  for (const name of OPTION_NAMES) {
    if (OPTIONS[name].type === "path" && name in options)
      options[name] = absolutePath(options[name] as string, folder);
  }
  const { patch, fromLog } = options as Options;
  if (patch !== undefined)
    options.patch = [patch]
      .flat()
      .map((each) => (existsSync(resolve(folder, each)) ? resolve(folder, each) : each));
  // A log knows the folder of its command.
  if (fromLog !== undefined && !("cwd" in table)) delete options.cwd;
  return options;
}
