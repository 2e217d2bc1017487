import { listCommits } from "../git/changes.js";
import { requirePaths, requireRelated, resolveSkips } from "../git/ends.js";
import type { Diagnosis } from "../model/diagnosis.js";
import type { Ends } from "../model/result.js";
import type { Reproducer } from "../model/run.js";
import { rangeOf } from "../policy/facts.js";
import { commandFrom } from "../reproducer/from-settings.js";
import { prepareReproducer } from "../reproducer/preflight.js";
import { warningOnProgram } from "../reproducer/undefined-behaviour.js";
import { conditionsOf } from "../settings/resolve.js";
import type { Settings } from "../settings/types.js";
import { requireTools } from "../system/tools.js";
import { type BuildPlan, planBuilds } from "./build-plan.js";
import { findRepository } from "./find-repository.js";
import { findEnds } from "./version-refs.js";

export interface CheckedInput {
  plan: BuildPlan;
  ends: Ends;
  /** The commits between the ends, from `listCommits`. Missing without a good ref. */
  listed?: string;
  reproducer: Reproducer;
  /** The crash of `--from-log`. */
  expected?: Diagnosis;
  skip: Set<string>;
  notes: string[];
}

/** Everything about a `run` that can be checked without a build, so that no mistake shows an hour later. It writes nothing but the clone of a URL. */
export async function checkInput(
  settings: Settings,
  notify: (text: string) => void,
  signal?: AbortSignal,
): Promise<CheckedInput> {
  const notes: string[] = [];
  const { command, expected } = await commandFrom(settings, notify);
  const repository = await findRepository(settings, { notify, signal });
  const ends = await findEnds(repository, settings, notes);
  const commits = [ends.bad, ...ends.good].map(({ commit }) => commit);
  const range = rangeOf({ ...settings, bad: ends.bad.commit, good: commits.slice(1) });
  const listRelated = async (): Promise<string | undefined> => {
    const listed = ends.good.length > 0 ? await listCommits(repository.git, range) : undefined;
    await requireRelated(repository, ends, settings.find, listed);
    return listed;
  };
  const [skip, plan, listed] = await Promise.all([
    resolveSkips(repository, settings.skip),
    planBuilds(settings, repository, ends.bad.commit, [command], expected),
    listRelated(),
  ]);
  await requirePaths(repository, settings.paths, ends);
  if (settings.reduceSource) await requireTools(["cvise"]);
  const reproducer = await prepareReproducer(command, conditionsOf(settings), plan, commits, notes);
  if (settings.expect === "slowdown") await requireTools(["bash"]);
  notes.push(...(await warningOnProgram(reproducer)));
  if (plan.summary !== undefined) notes.push(`The preset builds ${plan.summary}.`);
  for (const name of plan.recipe.checkoutVariables ?? [])
    notes.push(
      `\`$${name}\` leads into your checkout. A build gets the commit's own files there, where it has them.`,
    );
  notes.forEach(notify);
  return { plan, ends, listed, reproducer, expected, skip, notes };
}
