// Scripts for `git bisect run` often tidy up after each commit. If such a script runs in the user's checkout, and not in a
// worktree of ours, it tidies away the user's work.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { GitCall } from "../command/script-paths.js";
import { identifyTool } from "../compilers/identify.js";
import { lines } from "../git/client.js";
import type { Repository } from "../git/repository.js";
import type { Command } from "../model/command.js";
import { InputError } from "../model/errors.js";
import { isLibrary, type Recipe } from "../model/toolchain.js";
import { inputsOfScript } from "../system/script-inputs.js";
import { quote } from "../text/quote.js";
import { pathInRepository } from "./library-paths.js";

/** The calls that discard work, each with the lines of `git status --porcelain --ignored` that it discards. */
const DISCARDS: [call: RegExp, status: RegExp][] = [
  [/^(?:reset .*--hard|(?:checkout|restore|switch)(?!\S)|stash(?!\S| (?:list|show)))/, /^[^?!]/],
  [/^(?:clean(?!\S|.* (?:-[a-z]*n|--dry-run))|stash .*(?:-u\b|--include-untracked))/, /^\?/],
  [/^clean(?!\S|.* (?:-[a-z]*n|--dry-run)).* -[a-z]*x/i, /^!/],
];

async function callsOfCommand({ program, args, cwd, env }: Command, recipe: Recipe): Promise<GitCall[]> {
  if (identifyTool(program).family !== null) return [];
  const variables = { ...process.env, ...env, PWD: cwd };
  const { text, gitCalls } = await inputsOfScript(quote([program, ...args]), { variables, cwd });
  // Without a recipe the command is moved into a worktree, and only a path that is spelt out leads back.
  return isLibrary(recipe)
    ? gitCalls.filter(({ folder }) => text.includes(`cd ${folder}`) || text.includes(`-C ${folder}`))
    : gitCalls;
}

/** Refuses a command or a recipe that shows such a call, if the checkout has work that the call could discard. */
export async function refuseTidying(
  command: Command,
  { repository: { root, git }, recipe }: { repository: Repository; recipe: Recipe },
): Promise<void> {
  if (!existsSync(join(root, ".git"))) return;
  const variables = { ...process.env, PWD: undefined, CRASHBISECT_REPO: root };
  const ofRecipe = await inputsOfScript(recipe.build ?? "", { variables });
  const calls = [...(await callsOfCommand(command, recipe)), ...ofRecipe.gitCalls]
    .filter(({ folder }) => pathInRepository(root, "/", folder) !== null)
    .map(({ line }) => line)
    .filter((line) => DISCARDS.some(([pattern]) => pattern.test(line)));
  if (calls.length === 0) return;
  const status = lines(await git(["status", "--porcelain", "--ignored", "--untracked-files=normal"]));
  // `git status` does not show an edit of a file that is marked `--assume-unchanged`, which gets a small letter here.
  if (/^[a-z]/m.test(await git(["ls-files", "-v"]))) status.push(" M");
  const call = calls.find((each) =>
    DISCARDS.some(([pattern, lost]) => pattern.test(each) && status.some((line) => lost.test(line))),
  );
  if (call === undefined) return;
  throw new InputError(
    `A script calls \`git ${call}\` in your checkout, which has uncommitted work that would be lost.`,
    "Take that call out of the script. Each commit is built in a worktree of its own, in which a recipe starts.",
  );
}
