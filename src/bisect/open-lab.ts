import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { recipeKeys } from "../build/keys.js";
import type { Recipe } from "../build/types.js";
import type { Command } from "../command/types.js";
import type { Diagnosis } from "../crash/types.js";
import { InputError } from "../errors.js";
import { requireTools } from "../exec/tools.js";
import { GitError } from "../git/client.js";
import { openClone } from "../git/clone.js";
import { type Repository, resolveCommit } from "../git/repository.js";
import type { Patch } from "../git/types.js";
import { presetRecipe, recognise } from "../presets/choose.js";
import type { Settings } from "../settings/types.js";
import { requireWritable } from "../storage/files.js";
import { holding, tryLock } from "../storage/lock.js";
import { readText } from "../storage/text.js";
import { readJournal } from "./journal.js";
import { journalPath, Lab } from "./lab.js";
import { localRunner } from "./perform.js";

export interface Plan {
  repository: Repository;
  recipe: Recipe;
  /** What a preset builds. */
  summary?: string;
  patches: Patch[];
  /** If its build failed, it is tried again on every run: nothing goes on without it, and the machine may be mended. */
  bad: string;
}

const LARGEST_PATCH = 64 << 20;

export const lockPath = (out: string): string => join(out, "run");

async function readPatch(repository: Repository, name: string): Promise<Patch> {
  if (!isAbsolute(name) || !existsSync(name))
    return { commit: await resolveCommit(repository, name, "--patch (which is no file either)") };
  const text = readText(name, "a patch", LARGEST_PATCH);
  // Where git's own lines end in CRLF, a mail program or an editor has changed every line.
  const diff = /^\+\+\+ .*\r$/m.test(text) ? text.replaceAll("\r\n", "\n") : text;
  const input = diff.endsWith("\n") ? diff : `${diff}\n`;
  await repository.git(["apply", "--numstat", "-"], { input }).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    throw new InputError(
      `${name} is no patch that git can read: ${error.stderr.trim()}`,
      "Make it with `git diff` or `git format-patch`.",
    );
  });
  return { diff: input };
}

/** Settles how commits are built, and checks that it can be done. */
export async function planBuilds(
  settings: Settings,
  repository: Repository,
  bad: string,
  commands: Command[],
  expected?: Diagnosis,
): Promise<Plan> {
  const { build, fetch, compiler, preset } = settings;
  const known = (build ?? fetch ?? preset) === undefined ? await recognise(repository.git, bad) : undefined;
  const isAimedAtSources = commands.some(({ args }) => args.some((word) => word.includes(repository.root)));
  if (known !== undefined && !isAimedAtSources) {
    throw new InputError(
      `${repository.root} is ${known.toUpperCase()}, and nothing says how to build it.`,
      `Add --preset ${known}, or a recipe of your own with --build.`,
    );
  }
  const made = preset && (await presetRecipe(settings, commands, expected));
  await requireTools(settings.slurm ? ["sbatch", "squeue", "scancel"] : (made?.tools ?? []));
  const patches = await Promise.all(settings.patches.map((name) => readPatch(repository, name)));
  return {
    repository,
    recipe: { build: made?.script ?? build, fetch, compiler },
    summary: made?.summary,
    patches,
    bad,
  };
}

/** Makes a folder of ours. If it is new, it keeps itself out of the `git status` of whatever it lies in. */
export async function makeOwnFolder(folder: string, option: string): Promise<void> {
  const isNew = !existsSync(folder);
  await requireWritable(folder, option);
  if (isNew) await writeFile(join(folder, ".gitignore"), "*\n");
}

export interface Opening {
  /** The option that names the folder `settings.out`. */
  option: "--out" | "--state";
  notify: (text: string) => void;
  /** Runs once the folder is ours, before its journal is read. */
  onLocked?: () => Promise<void>;
}

/** Only one run at a time can have the folder. */
export async function withLab<T>(
  settings: Settings,
  plan: Plan,
  { option, notify, onLocked }: Opening,
  use: (lab: Lab) => Promise<T>,
): Promise<T> {
  const { out, cache, cacheLimitBytes, buildJobs, buildTimeoutMs, retryFailed, slurm } = settings;
  const { repository, recipe, patches, bad } = plan;
  await makeOwnFolder(cache, "--cache");
  await (option === "--out" ? makeOwnFolder(out, option) : requireWritable(out, option));
  const release = await tryLock(lockPath(out));
  if (release === null) {
    const owner = existsSync(`${lockPath(out)}.owner`)
      ? ` (${readFileSync(`${lockPath(out)}.owner`, "utf8")
          .replace(/[{}"]/g, "")
          .replace(/:/g, " ")
          .replace(",", ", ")})`
      : "";
    throw new InputError(
      `Another crashbisect is using ${out}${owner}.`,
      `Wait for it, or name another folder with ${option}. The lock of a machine that went down ends after a minute.`,
    );
  }
  return holding(release, async () => {
    await onLocked?.();
    const [{ entries, damaged }, clone, keys] = await Promise.all([
      readJournal(journalPath(out)),
      openClone(repository, join(out, "clone.git")),
      recipeKeys(recipe),
    ]);
    if (damaged > 0)
      notify(
        `The journal has ${damaged} unfinished or damaged ${damaged === 1 ? "line" : "lines"}. What they held is tested again.`,
      );
    const lab = new Lab({
      out,
      clone,
      patches,
      journal: entries,
      retries: ({ commit, edits }) => retryFailed || (commit === bad && edits.length === 0),
      settings: {
        recipe,
        keys,
        repo: repository.root,
        cacheDir: cache,
        cacheLimitBytes,
        jobs: buildJobs,
        timeoutMs: buildTimeoutMs,
      },
      runner: slurm
        ? await (await import("../slurm/runner.js")).slurmRunner(slurm, join(out, "slurm"), notify)
        : localRunner,
    });
    return use(lab);
  });
}
