// A compiler may find its parts through a variable, as cc65 does with `CC65_HOME`, and its developers export that once
// and forget it. If it leads into the user's checkout, those parts stay at one commit. The search would then blame the
// commit that first uses the broken part, and not the one that broke it.
import { delimiter, isAbsolute } from "node:path";
import { COMPILER_VARIABLES, lastingVariables } from "../command/variables.js";
import { findsOwnParts, identifyTool } from "../compilers/identify.js";
import type { Repository } from "../git/repository.js";
import type { Command } from "../model/command.js";
import { InputError } from "../model/errors.js";
import { itemAt } from "../model/invariant.js";
import { isLibrary, type Recipe } from "../model/toolchain.js";
import { changingFiles } from "./checkout-folders.js";
import { withEditablePackages } from "./editable-install.js";
import { pathInRepository } from "./library-paths.js";

/** A name in these is read by the build or by CI, or is only described there. */
const NOT_THE_COMPILER = [".*", "*.md", "*.rst", "*.txt", "*.yml", "*.yaml", "*.cmake", "*.mk", "*Makefile*"];

/** A shell or an interpreter reads these, such as `PATH` and `PERL5LIB`, though no source names them. */
const SEARCH_PATH = /(?:PATH|LIB)$/;

async function isReadBySource(name: string, { git }: Repository, bad: string): Promise<boolean> {
  const asVariable = `(["']${name}["']|[$][{]?${name}([^A-Za-z0-9_]|$))`;
  const paths = NOT_THE_COMPILER.map((pattern) => `:(top,exclude)${pattern}`);
  // git exits with 1 if nothing matches.
  return (await git(["grep", "-lIE", asVariable, bad, "--", ":/", ...paths]).catch(() => "")) !== "";
}

/**
 * Without a build, such variables become the command's own, and so follow the commit under test like its other paths.
 * With one, only the user knows where the build puts those parts. `ends` has the bad commit first.
 */
export async function withCheckoutVariables(
  command: Command,
  { repository, recipe }: { repository: Repository; recipe: Recipe },
  ends: string[],
): Promise<Command> {
  if (findsOwnParts(identifyTool(command.program))) return command;
  const environment = { ...process.env, ...command.env };
  const env = { ...command.env };
  const names = [...lastingVariables(environment), ...(isLibrary(recipe) ? ["PATH"] : [])];
  for (const name of names.filter((each) => !COMPILER_VARIABLES.includes(each))) {
    const value = String(environment[name]);
    const paths = value.split(delimiter).filter((path) => isAbsolute(path));
    const inner = paths.flatMap((path) => pathInRepository(repository.root, command.cwd, path) ?? []);
    const changing = await Promise.all(inner.map((path) => changingFiles(path, repository, ends)));
    if (changing.flat().length === 0) continue;
    const isSearched = isLibrary(recipe) && SEARCH_PATH.test(name);
    if (!isSearched && !(await isReadBySource(name, repository, itemAt(ends, 0)))) continue;
    if (!isLibrary(recipe))
      throw new InputError(
        `The compiler's source reads $${name}, which leads into your checkout. So every commit would use the files of the one that is checked out.`,
        `Unset it, or have the recipe copy those files into $CRASHBISECT_PREFIX and put \`env '${name}=$CRASHBISECT_PREFIX/FOLDER'\` before the command. If they are your input, copy them out of the checkout.`,
      );
    env[name] = value;
  }
  return isLibrary(recipe) ? withEditablePackages({ ...command, env }, repository.root) : command;
}
