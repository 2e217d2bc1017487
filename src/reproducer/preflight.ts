// Checks a command before the first build, so that a mistake in it does not show only an hour later.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { sourcesOf, toUnits } from "../command/units.js";
import { identifyTool } from "../compilers/identify.js";
import type { Repository } from "../git/repository.js";
import type { Command } from "../model/command.js";
import { InputError } from "../model/errors.js";
import type { Conditions, Reproducer } from "../model/run.js";
import { isLibrary, type Recipe } from "../model/toolchain.js";
import { digest } from "../system/digest.js";
import { howToGet } from "../system/tools.js";
import { noteBuildSpecificOptions, usesBuildVariable, withoutPrecompiledHeader } from "./build-specific.js";
import { atRepositoryRoot, withoutProducts } from "./carried-files.js";
import { findCommitFolders } from "./checkout-folders.js";
import { withCheckoutVariables } from "./checkout-variables.js";
import { editedPaths } from "./edited-paths.js";
import { fingerprint } from "./fingerprint.js";
import { pathInRepository, pathsOf } from "./library-paths.js";
import { isRunnable } from "./on-toolchain.js";
import { planLibraryView } from "./plan-library-view.js";
import { hasShebang } from "./script-files.js";
import { requireRunScript, requireScript } from "./test-script.js";
import { refuseTidying } from "./tidying.js";
import { untrackedPaths } from "./untracked-paths.js";

export function requireRunnable(command: Command): void {
  if (isRunnable(command) || usesBuildVariable(command.program)) return;
  const exists = existsSync(resolve(command.cwd, command.program));
  const cure = exists
    ? `Make it executable and give its path, as in ./${command.program}, or put \`sh\` before it.`
    : command.program.includes("/")
      ? "Check the path."
      : howToGet(command.program);
  throw new InputError(`Cannot start ${command.program}: there is no such program.`, cure);
}

export function requireSources(command: Command, isElsewhere: (path: string) => boolean = () => false): void {
  if (identifyTool(command.program).family === null) return;
  const missing = sourcesOf(toUnits(command)).find(
    (path) => !usesBuildVariable(path) && !isElsewhere(path) && !existsSync(resolve(command.cwd, path)),
  );
  if (missing === undefined) return;
  throw new InputError(
    `The command reads ${missing}, and there is no such file from ${command.cwd}.`,
    "Stand in the folder where the command ran, or name it with --cwd.",
  );
}

export function requireAtHand(command: Command, { wrap }: Pick<Conditions, "wrap">): Command {
  // A wrapped command sees other files than we do, so they cannot be checked from here.
  if (wrap === undefined) {
    requireRunnable(command);
    requireSources(command);
  }
  return command;
}

/** The command's paths into a library that stay as the user has them, and do not follow the commit under test. */
async function ownPathsOf(
  command: Command,
  { reading }: Conditions,
  repository: Repository,
  ends: string[],
  notes: string[],
): Promise<string[]> {
  const untracked = await untrackedPaths(command, repository, ends, notes);
  if (reading?.isTest) return withoutProducts(untracked, repository);
  const tracked = sourcesOf(toUnits(command))
    .flatMap((path) => pathInRepository(repository.root, command.cwd, path) ?? [])
    .filter((path) => !untracked.includes(path));
  return [...untracked, ...(await editedPaths(tracked, repository, ends, notes))];
}

/** `ends` has the bad commit, and then the good ones. */
async function checkedReproducer(
  typed: Command,
  conditions: Conditions,
  { repository, recipe }: { repository: Repository; recipe: Recipe },
  ends: string[],
  notes: string[],
): Promise<Reproducer> {
  const forLibrary = isLibrary(recipe);
  const isScript = identifyTool(typed.program).family === null;
  const commitFolders = forLibrary
    ? undefined
    : await findCommitFolders(typed, { repository, recipe }, ends, notes);
  const command = forLibrary && isScript ? typed : withoutPrecompiledHeader(typed, notes);
  const { ownPaths, libraryView }: Pick<Reproducer, "ownPaths" | "libraryView"> = forLibrary
    ? await planLibraryView(
        { ownPaths: await ownPathsOf(command, conditions, repository, ends, notes), command, conditions },
        repository,
        ends,
      )
    : { ownPaths: [] };
  const followsCommit = (path: string): boolean => {
    const inner = forLibrary ? pathInRepository(repository.root, command.cwd, path) : null;
    return inner !== null && !ownPaths.includes(inner);
  };
  if (
    forLibrary &&
    !pathsOf(command).some(followsCommit) &&
    libraryView === undefined &&
    !command.args.some(usesBuildVariable) &&
    !isScript
  ) {
    throw new InputError(
      `Without a build, the repository is taken for a library, but no path in the command leads into ${repository.root}.`,
      "If it is the compiler, say how to build it: --preset llvm, --preset gcc, or --build 'SHELL COMMAND'.",
    );
  }
  if (!forLibrary && !isScript) noteBuildSpecificOptions(command, notes, commitFolders);
  // Inside a chroot or a container, paths mean something else.
  if (conditions.wrap === undefined) {
    // A bare name may be that of the program which the build installs, and which the user's own build has left here.
    const here = resolve(command.cwd, command.program);
    const isScriptHere = hasShebang(here) || (/\.(?:ba)?sh$/.test(here) && existsSync(here));
    const isBuilt =
      !forLibrary &&
      (identifyTool(command.program).family !== null ||
        recipe.compiler !== undefined ||
        (!isScriptHere && !command.program.includes("/")));
    if (!isBuilt && !(command.program.includes("/") && followsCommit(command.program)))
      requireRunnable(command);
    requireSources(command, followsCommit);
  } else {
    // An empty `--wrap` names no program, and is refused like one that is missing.
    requireRunnable({ ...command, program: conditions.wrap[0] ?? "" });
  }
  const identity = await fingerprint(command, conditions, (path) => !followsCommit(path), forLibrary);
  return {
    ...identity,
    // The first release ran this command on the checkout's folders, so its runs are of no use.
    ...(commitFolders && {
      commitFolders,
      key: digest([identity.key, commitFolders]),
      releasedKey: undefined,
    }),
    command,
    conditions,
    ownPaths,
    libraryView,
  };
}

export const prepareReproducer: typeof checkedReproducer = async (typed, conditions, plan, ends, notes) => {
  const shell = conditions.reading?.shell;
  if (
    shell !== undefined &&
    conditions.wrap === undefined &&
    !typed.args.some((word) => /\.(ba)?sh$/.test(word))
  )
    requireRunScript(shell, typed.cwd);
  await refuseTidying(typed, plan);
  const command = await withCheckoutVariables(typed, plan, ends);
  if (!conditions.reading?.isTest) return checkedReproducer(command, conditions, plan, ends, notes);
  const test = isLibrary(plan.recipe)
    ? await atRepositoryRoot(command, conditions, plan.repository, ends, notes)
    : { command, conditions };
  if (conditions.wrap === undefined) requireScript(test.command);
  return checkedReproducer(test.command, test.conditions, plan, ends, notes);
};
