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

/** Options such as `-C FOLDER` may stand between `git` and its command. */
const TIDIES =
  /\bgit\s(?:\s*-[^\n;&|]{0,200}?\s)?\s*(reset\b[^\n;&|]{0,200}--hard|clean|checkout|restore|stash)\b/g;

/** Refuses the command if its text shows such a call, and the checkout has work that the call could discard. */
export async function refuseTidying(
  { program, args, cwd, env }: Command,
  { repository: { root, git }, recipe }: { repository: Repository; recipe: Recipe },
): Promise<void> {
  if (identifyTool(program).family !== null || !existsSync(join(root, ".git"))) return;
  const variables = { ...process.env, ...env, PWD: cwd };
  const { text, folders } = await inputsOfScript(quote([program, ...args]), { variables, cwd });
  const calls = [...text.replace(/^\s*#.*/gm, "").matchAll(TIDIES)].map(([, call]) => String(call));
  // Without a recipe the script runs in a worktree, and plan-library-view.ts refuses one that leads out of it.
  const places = isLibrary(recipe) ? [] : [cwd, ...folders];
  if (calls.length === 0 || places.every((place) => pathInRepository(root, cwd, place) === null)) return;
  const status = lines(await git(["status", "--porcelain", "--untracked-files=normal"]));
  const call = calls.find((each) => status.some((line) => line.startsWith("??") === (each === "clean")));
  if (call === undefined) return;
  throw new InputError(
    `The script calls \`git ${call}\` in your checkout, which has uncommitted work that would be lost.`,
    "Take that call out of the script. Each commit is built in a worktree of its own, so there is nothing to tidy.",
  );
}
