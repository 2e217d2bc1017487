// Scripts for `git bisect run` often tidy up after each commit. If such a script runs in the user's checkout, and not in a
// worktree of ours, it tidies away the user's work.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { identifyTool } from "../compilers/identify.js";
import { lines } from "../git/client.js";
import type { Repository } from "../git/repository.js";
import type { Command } from "../model/command.js";
import { InputError } from "../model/errors.js";
import { isLibrary, type Recipe } from "../model/toolchain.js";
import { inputsOfScript } from "../system/script-inputs.js";
import { quote } from "../text/quote.js";
import { pathInRepository } from "./library-paths.js";

const WORD = String.raw`(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|[^\s"']{1,300})`;
/** It captures the folder of `-C`, and the call from its command on. */
const GIT_CALL = new RegExp(
  String.raw`\bgit(?: +-C +(${WORD})| +-c +${WORD}| +--[\w-]+){0,9} +([a-z][^\n;&|'"]{0,300})`,
  "g",
);

/** The calls that discard work, each with the lines of `git status --porcelain --ignored` that it discards. */
const DISCARDS: [call: RegExp, status: RegExp][] = [
  [/^(?:reset .*--hard|(?:checkout|restore)(?!\S)|stash(?!\S| +(?:list|show)))/, /^[^?!]/],
  [/^(?:clean (?!.*-[a-z]*n)|stash .*(?:-u\b|--include-untracked))/, /^\?/],
  [/^clean (?!.*-[a-z]*n).*-[a-z]*x/i, /^!/],
];

/** Refuses the command if its text shows such a call, and the checkout has work that the call could discard. */
export async function refuseTidying(
  { program, args, cwd, env }: Command,
  { repository: { root, git }, recipe }: { repository: Repository; recipe: Recipe },
): Promise<void> {
  if (identifyTool(program).family !== null || !existsSync(join(root, ".git"))) return;
  const variables = { ...process.env, ...env, PWD: cwd };
  const { text, folders } = await inputsOfScript(quote([program, ...args]), { variables, cwd });
  const isInCheckout = (path: string): boolean => pathInRepository(root, cwd, path) !== null;
  // Without a recipe, a working folder in the checkout is moved into a worktree.
  const places = isLibrary(recipe) ? folders.filter((folder) => text.includes(folder)) : [cwd, ...folders];
  const isElsewhere = (folder = ""): boolean => /^\/[^$]*$/.test(folder) && !isInCheckout(folder);
  const calls = [...text.replace(/^[ \t]*#.*/gm, "").matchAll(GIT_CALL)]
    .flatMap(([, folder, call = ""]) => (isElsewhere(folder) ? [] : call.trim()))
    .filter((call) => DISCARDS.some(([pattern]) => pattern.test(call)));
  if (calls.length === 0 || !places.some(isInCheckout)) return;
  const status = lines(await git(["status", "--porcelain", "--ignored", "--untracked-files=normal"]));
  const call = calls.find((each) =>
    DISCARDS.some(([pattern, lost]) => pattern.test(each) && status.some((line) => lost.test(line))),
  );
  if (call === undefined) return;
  throw new InputError(
    `The script calls \`git ${call}\` in your checkout, which has uncommitted work that would be lost.`,
    "Take that call out of the script. Each commit is built in a worktree of its own, so there is nothing to tidy.",
  );
}
