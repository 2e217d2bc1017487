// The folder in which `--run` runs. It looks like the command's own folder after the compile, but the outputs are those
// of this run, and what is written there does not reach the user's files.
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, parse, resolve } from "node:path";
import { pathsInScript } from "../command/script-paths.js";
import { inputWordsOf, outputOf, sourcesOf, toUnits } from "../command/units.js";
import type { Command } from "../model/command.js";
import { isFile, namesIn, within } from "../system/files.js";
import { inputsOfScript, isSystemPath } from "../system/script-inputs.js";
import { quote } from "../text/quote.js";
import type { Mirror } from "./mirror.js";
import { isProduct } from "./products.js";

/** As the mirror wants it: with no link among its folders. Undefined if there is no such folder. */
function located(path: string): string | undefined {
  return existsSync(dirname(path)) ? join(realpathSync(dirname(path)), basename(path)) : undefined;
}

/** The absolute path of what the command makes. */
export function mainOutputOf(command: Command): string {
  const units = toUnits(command);
  const has = (option: string): boolean => units.some(({ name }) => name === option);
  const stem = parse(sourcesOf(units)[0] ?? "a").name;
  return resolve(
    command.cwd,
    outputOf(units) ?? (has("-S") ? `${stem}.s` : has("-c") ? `${stem}.o` : "a.out"),
  );
}

/**
 * Called before the compile. If a commit's compiler wrote nothing, `--run` would else run what the user compiled
 * earlier, and the commit would get the verdict of that other compiler.
 */
export async function hideOldOutputs(typed: Command, shell: string, mirror: Mirror): Promise<void> {
  const { program, args, cwd } = typed;
  const scope = (): Parameters<typeof inputsOfScript>[1] => ({ variables: {}, cwd });
  const inputs = inputWordsOf(toUnits(typed)).map((word) => resolve(cwd, word));
  const { written } = await inputsOfScript(quote([program, ...args]), scope());
  // Without `-o`, the output is known only by its looks: `--run` names it, and a compiler has made it.
  const isOutput = (path: string): boolean =>
    (written.includes(path) || inputs.some((input) => parse(input).name === parse(path).name)) &&
    isProduct(path);
  const { files } = await inputsOfScript(shell, scope());
  for (const path of [mainOutputOf(typed), ...files.filter(isOutput)]) {
    const real = isFile(path) && !inputs.includes(path) ? located(path) : undefined;
    if (real === undefined) continue;
    mirror.open(dirname(real));
    await rm(mirror.pathOf(real), { force: true });
  }
}

/** Gives the outputs that were sent to `scratch` their own names. The others were written into the mirror. */
async function placeOutputs(main: string, ran: Command, scratch: string, mirror: Mirror): Promise<void> {
  const written = outputOf(toUnits(ran));
  const moves = (await namesIn(scratch))
    .filter((name) => lstatSync(join(scratch, name)).isFile())
    .map((name) => ({ from: join(scratch, name), to: join(dirname(main), name) }));
  mirror.open(dirname(main));
  for (const { from, to } of moves) await rename(from, mirror.pathOf(from === written ? main : to));
}

/** Returns the folder, and the shell command for it. `ran` is the compile as it really ran. */
export async function programFolder(
  { typed, ran, scratch, mirror }: { typed: Command; ran: Command; scratch: string; mirror: Mirror },
  shell: string,
): Promise<{ cwd: string; shell: string }> {
  const cwd = realpathSync(typed.cwd);
  mirror.open(cwd);
  const main = located(mainOutputOf(typed));
  if (main !== undefined) await placeOutputs(main, ran, scratch, mirror);

  const isStillLinked = (path: string): boolean =>
    lstatSync(mirror.pathOf(path), { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const { named, written } = pathsInScript(shell, { variables: {}, cwd });
  for (const path of [...named, ...written].flatMap((each) =>
    isSystemPath(each) ? [] : (located(each) ?? []),
  )) {
    mirror.open(dirname(path));
    if (isStillLinked(path)) mirror.copy(path);
  }
  // The program could write through a link.
  mirror.copyTree(cwd);

  // An output that both commands name by its absolute path is in the mirror too.
  const output = outputOf(toUnits(typed));
  const isRedirected =
    output !== undefined && isAbsolute(output) && main !== undefined && within("/dev", main) === null;
  return {
    cwd: mirror.pathOf(cwd),
    shell: isRedirected ? shell.replaceAll(output, () => mirror.pathOf(main)) : shell,
  };
}
