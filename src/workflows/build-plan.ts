// Settles how commits are built, and checks before any build that it can be done.
import { BUILD_VARIABLES, lastingVariables, variablesNamedIn } from "../command/variables.js";
import { surroundingsOf } from "../git/build-files.js";
import { readPatch } from "../git/patch-file.js";
import type { Repository } from "../git/repository.js";
import { selectSubmodules } from "../git/select-submodules.js";
import type { Command } from "../model/command.js";
import type { Diagnosis } from "../model/diagnosis.js";
import { InputError } from "../model/errors.js";
import { itemAt } from "../model/invariant.js";
import type { Patch } from "../model/snapshot.js";
import type { Recipe } from "../model/toolchain.js";
import { leadingIntoCheckout } from "../reproducer/worktree-variables.js";
import type { Settings } from "../settings/types.js";
import { requireTools } from "../system/tools.js";
import { namedInputs } from "../system/watched.js";
import { choosePrebuilt } from "../toolchain/prebuilt/table.js";
import { presetRecipe, type PresetSettings, recognise } from "../toolchain/presets/choose.js";

export interface BuildPlan {
  repository: Repository;
  recipe: Recipe;
  /** What a preset builds. */
  summary?: string;
  patches: Patch[];
  /** If its build failed, it is tried again on every run: nothing goes on without it, and the machine may have been fixed. */
  bad: string;
}

async function readByBuildFiles(
  repository: Repository,
  bad: string,
  build: string,
): Promise<Pick<Recipe, "surroundings" | "checkoutVariables">> {
  const names = lastingVariables(process.env);
  const variables = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  const { named, hash } = await surroundingsOf(repository, bad, build, variables);
  // A recipe that names the variable may take a file from the checkout on purpose, such as a newer Makefile.
  const inRecipe = variablesNamedIn(build, process.env);
  const read = names.filter(
    (name) => BUILD_VARIABLES.includes(name) || (named.includes(name) && !inRecipe.includes(name)),
  );
  return { surroundings: hash, checkoutVariables: await leadingIntoCheckout(read, repository, bad) };
}

export async function planBuilds(
  settings: Pick<
    Settings,
    | "build"
    | "fetch"
    | "fetchList"
    | "prebuilt"
    | "compiler"
    | "patches"
    | "buildInputs"
    | "submodules"
    | "slurm"
    | "test"
  > &
    PresetSettings,
  repository: Repository,
  bad: string,
  commands: Command[],
  expected?: Diagnosis,
): Promise<BuildPlan> {
  const { build, fetch, compiler, preset } = settings;
  const prebuilt = settings.prebuilt && (await choosePrebuilt(settings.prebuilt, itemAt(commands, 0)));
  const hasRecipe = (build ?? fetch ?? preset ?? prebuilt) !== undefined;
  const isBuiltByTest = !hasRecipe && settings.test;
  const known = !hasRecipe ? await recognise(repository.git, bad) : undefined;
  // LLVM and GCC hold libraries too, such as libc++, which need no build if the command's paths lead into them.
  const isAimedAtSources = commands.some(({ args }) => args.some((word) => word.includes(repository.root)));
  if (known !== undefined && !isAimedAtSources && !settings.test) {
    throw new InputError(
      `${repository.root} is ${known.toUpperCase()}, and nothing says how to build it.`,
      `Add --preset ${known}, or a recipe of your own with --build.`,
    );
  }
  const made = preset && (await presetRecipe(settings, commands, expected));
  await requireTools(settings.slurm ? ["sbatch", "squeue", "scancel"] : (made?.tools ?? []));
  const patches = await Promise.all(settings.patches.map((name) => readPatch(repository, name)));
  const submodules = await selectSubmodules(repository, settings.submodules, bad);
  namedInputs(settings.buildInputs, "--build-input");
  return {
    repository,
    recipe: {
      build: made?.script ?? build,
      fetch,
      fetchList: settings.fetchList,
      prebuilt,
      compiler,
      submodules,
      inputs: settings.buildInputs,
      preset: made && { releasedScript: made.releasedScript },
      ...(isBuiltByTest && { isBuiltByTest }),
      ...((build !== undefined || isBuiltByTest) && (await readByBuildFiles(repository, bad, build ?? ""))),
    },
    summary: made?.summary,
    patches,
    bad,
  };
}
