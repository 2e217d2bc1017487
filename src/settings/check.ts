import { closest, distance } from "fastest-levenshtein";
import { InputError } from "../errors.js";
import { OPTION_NAMES, type OptionName, OPTIONS, type OptionSpec } from "./table.js";
import type { Options } from "./types.js";
import { parseDuration, parseSize } from "./units.js";

const MOST = 4096;

const isText = (value: unknown): value is string =>
  typeof value === "string" && value.trim() !== "" && !value.includes("\0");

/** What the value should have been, or undefined if it is fine. */
function expectation({ type }: OptionSpec, value: unknown): string | undefined {
  const unless = (isFine: unknown, expected: string): string | undefined => (isFine ? undefined : expected);
  if (typeof type !== "string") return unless(type.includes(value as string), `one of ${type.join(", ")}`);
  switch (type) {
    case "text":
    case "path":
      return unless(isText(value), typeof value === "string" ? "text that is not empty" : "text in quotes");
    case "list":
      return unless([value].flat().every(isText), "text in quotes, or a list of such");
    case "count":
      return unless(
        Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MOST,
        `a whole number from 1 to ${MOST}`,
      );
    case "size":
      return unless(isText(value) && parseSize(value), "a size with its unit, such as 300M or 8G");
    case "duration":
      return unless(
        isText(value) && parseDuration(value),
        "a time of up to 24 days with its unit, such as 90s, 5m or 2h",
      );
    case "switch":
      return unless(typeof value === "boolean", "true or false");
  }
}

export function didYouMean(name: string, known: string[]): string {
  const near = closest(name, known);
  return distance(name, near) <= Math.max(2, name.length / 3) ? `Did you mean ${near}? ` : "";
}

/** `label` gives an option's name as the user wrote it. */
export function checkOptions(options: Options, label: (name: string) => string): void {
  for (const [name, value] of Object.entries(options) as [string, unknown][]) {
    if (value === undefined) continue;
    if (name !== "command" && !Object.hasOwn(OPTIONS, name)) {
      throw new InputError(
        `${label(name)} is no option.`,
        didYouMean(name, OPTION_NAMES).trim() || undefined,
      );
    }
    const isWords = [value].flat().every((word) => typeof word === "string");
    const expected =
      name === "command"
        ? isWords
          ? undefined
          : "text in quotes, or a list of words"
        : expectation(OPTIONS[name as OptionName], value);
    if (expected !== undefined)
      throw new InputError(`${label(name)}: expected ${expected}, got ${JSON.stringify(value)}.`);
  }
}
