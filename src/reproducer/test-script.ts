// `--test`: a script that was written for `git bisect run` must work unchanged, or be refused before any build.
import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "../model/command.js";
import { InputError } from "../model/errors.js";
import { itemAt } from "../model/invariant.js";
import { isFile } from "../system/files.js";
import { SCRIPT_NAME } from "./products.js";
import { isInterpreter } from "./script-files.js";

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const LARGEST_SCRIPT = 1 << 20;

/** The words are taken as they are: a launcher such as `timeout` is part of the test. One line of shell is run by one. */
export function testCommand(input: string | string[] | undefined, cwd: string): Command {
  const words = [input ?? []].flat();
  const start = words.findIndex((word) => !ASSIGNMENT.test(word) || words.length === 1);
  if (start < 0)
    throw new InputError("--test needs a script.", "Give it after --, as in `--test -- ./test.sh`.");
  const env = Object.fromEntries(
    words
      .slice(0, start)
      .map((word) => [word.slice(0, word.indexOf("=")), word.slice(word.indexOf("=") + 1)]),
  );
  const [program, args] = [itemAt(words, start), words.slice(start + 1)];
  if (words.length > 1 || !/[^\w./+@-]/.test(program) || existsSync(resolve(cwd, program)))
    return { program, args, cwd, env };
  const isPlain = /^[\w./+@-]+(?: +[\w./+@=,:-]+)*$/.test(program.trim());
  return isPlain
    ? testCommand(program.trim().split(/ +/), cwd)
    : { program: "sh", args: ["-c", program], cwd, env };
}

/** The script's text. Undefined for any other file. */
export function scriptText(path: string): string | undefined {
  if (!isFile(path) || statSync(path).size > LARGEST_SCRIPT) return undefined;
  const text = readFileSync(path, "utf8");
  return text.startsWith("#!") || SCRIPT_NAME.test(path) ? text : undefined;
}

/** A script that cannot start fails at every commit, which would show only after several builds. */
export function requireScript({ program, args, cwd }: Command): void {
  const isInterpreted = isInterpreter(program) && args[0]?.startsWith("-") === false;
  const name = isInterpreted ? itemAt(args, 0) : program;
  if (name.includes("$CRASHBISECT") || !(isInterpreted || name.includes("/") || SCRIPT_NAME.test(name)))
    return;
  const path = resolve(cwd, name);
  if (!isFile(path))
    throw new InputError(
      `There is no script ${name} from ${cwd}.`,
      "Check the path, or name its folder with --cwd.",
    );
  if (!isInterpreted && (statSync(path).mode & 0o111) === 0)
    throw new InputError(
      `The script ${name} is not executable.`,
      `Run \`chmod +x ${name}\`, or put \`sh\` before it.`,
    );
  const firstLine = scriptText(path)?.split("\n", 1)[0];
  if (firstLine?.endsWith("\r") && (!isInterpreted || name.endsWith("sh"))) {
    throw new InputError(
      `The script ${name} has Windows line endings, which a shell cannot run.`,
      "Save it with Unix line endings.",
    );
  }
  if (!isInterpreted && firstLine?.startsWith("\ufeff#!"))
    throw new InputError(`The script ${name} has a byte order mark before its #!.`, "Save it without one.");
  const interpreter = /^#!\s*(\/\S+)/.exec(firstLine ?? "")?.[1];
  if (!isInterpreted && interpreter !== undefined && !isFile(interpreter))
    throw new InputError(
      `The script ${name} is for ${interpreter}, and there is no such program.`,
      "Install it, or mend the script's first line.",
    );
}

/** `--run` mostly names what the compiler will make. No compiler makes a shell script, so that must be there already. */
export function requireRunScript(shell: string, cwd: string): void {
  const command = testCommand(shell, cwd);
  const name = isInterpreter(command.program) ? command.args[0] : command.program;
  if (/\.(?:ba)?sh$/.test(name ?? "")) requireScript(command);
}
