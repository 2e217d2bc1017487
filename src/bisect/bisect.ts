// `crashbisect run`: checks all input, then searches, and writes the reports.
import { commandLine, wordsOf } from "../command/quote.js";
import { backendsOf } from "../command/targets.js";
import type { Command } from "../command/types.js";
import type { Diagnosis } from "../crash/types.js";
import { requireTools } from "../exec/tools.js";
import { GitHistory } from "../git/history.js";
import { openRepository } from "../git/repository.js";
import type { Result } from "../investigation/result.js";
import { type Question, rangeOf } from "../investigation/types.js";
import type { Reproducer } from "../oracle/types.js";
import { writeReports } from "../output/reports.js";
import { commandFrom } from "../reproducer/from-settings.js";
import { prepareReproducer } from "../reproducer/preflight.js";
import { conditionsOf, resolveSettings } from "../settings/resolve.js";
import { kebab, OPTION_NAMES, OPTIONS } from "../settings/table.js";
import type { Options, Settings } from "../settings/types.js";
import { isDiskFault } from "../storage/files.js";
import { deadlineFor } from "./deadline.js";
import { investigate } from "./investigate.js";
import type { Lab } from "./lab.js";
import { type Plan, planBuilds, withLab } from "./open-lab.js";
import type { Hooks } from "./progress.js";
import { type Ends, requirePaths, resolveEnds, resolveSkips } from "./range.js";
import { statusWriter } from "./status.js";

export interface Prepared {
  settings: Settings;
  plan: Plan;
  ends: Ends;
  reproducer: Reproducer;
  expected?: Diagnosis;
  skip: Set<string>;
  notes: string[];
}

/** Everything that can be checked without a build. It writes nothing. */
export async function prepare(options: Options, notify: (text: string) => void): Promise<Prepared> {
  const settings = resolveSettings(options);
  const notes: string[] = [];
  const { command, expected } = await commandFrom(settings, notify);
  const repository = await openRepository(settings.repo);
  const ends = await resolveEnds(repository, settings, notes);
  const commits = [ends.bad, ...ends.good].map(({ commit }) => commit);
  const [skip, plan] = await Promise.all([
    resolveSkips(repository, settings.skip),
    planBuilds(settings, repository, ends.bad.commit, [command], expected),
  ]);
  await requirePaths(repository, settings.paths, ends);
  if (settings.reduceSource) await requireTools(["cvise"]);
  const reproducer = await prepareReproducer(command, conditionsOf(settings), plan, commits, notes);
  if (plan.summary !== undefined) notes.push(`The preset builds ${plan.summary}.`);
  notes.forEach(notify);
  return { settings, plan, ends, reproducer, expected, skip, notes };
}

/** The words that repeat a bisection from any folder. Refs become commits, since a branch moves on. */
export function replayWords(options: Options, settings: Settings, ends: Ends, command: Command): string[] {
  const { repo, patches, out, cache } = settings;
  const fixed: Options = {
    ...options,
    repo,
    patch: patches,
    good: ends.good.map(({ commit }) => commit),
    bad: ends.bad.commit,
    out,
    cache: options.cache && cache,
    cwd: command.cwd,
    fromLog: undefined,
    crash: undefined,
  };
  const flags = OPTION_NAMES.flatMap((name) =>
    [fixed[name] ?? []].flat().flatMap((value) => {
      if (typeof value !== "boolean")
        return `${value}`.startsWith("-") ? [`--${kebab(name)}=${value}`] : [`--${kebab(name)}`, `${value}`];
      return value === (OPTIONS[name].isOn ?? false) ? [] : [`--${value ? "" : "no-"}${kebab(name)}`];
    }),
  );
  return [
    "crashbisect",
    "run",
    ...flags,
    "--",
    ...(Object.keys(command.env).length > 0 ? [commandLine(command)] : wordsOf(command)),
  ];
}

export function questionFor(
  lab: Lab,
  settings: Settings,
  ends: Ends,
  { conditions }: Reproducer,
  rest: Pick<Question, "skip"> & { expected?: Diagnosis },
): Question {
  const { find, firstParent, verify, jobs, expect, match } = settings;
  return {
    bad: ends.bad.commit,
    good: ends.good.map(({ commit }) => commit),
    find,
    firstParent,
    verify,
    jobs,
    skip: rest.skip,
    hunt: { like: rest.expected, kind: expect, pattern: match },
    limits: conditions,
    ways: lab.ways,
  };
}

export function historyFor(lab: Lab, { paths }: Settings, { command }: Reproducer): GitHistory {
  const { own, offload } = backendsOf(command);
  return new GitHistory(lab.parts.clone, { paths, targets: [...own, ...offload] });
}

/** Finds the commit that brought a crash, and writes the reports into `options.out`. Bad input throws `InputError`. */
export async function bisect(
  options: Options,
  { signal = new AbortController().signal, onProgress }: Hooks = {},
): Promise<Result> {
  const notify = (text: string): void => onProgress?.({ type: "notice", text });
  const budget = deadlineFor(resolveSettings(options));
  const { settings, plan, ends, reproducer, expected, skip, notes } = await prepare(options, notify);
  const replay = replayWords(options, settings, ends, reproducer.command);
  return withLab(settings, plan, { option: "--out", notify }, async (lab) => {
    const remembered = lab.remembers(reproducer);
    if (!remembered.recipe)
      notify(
        "The recipe, its patches or the host compiler changed since the last run in this folder, so no earlier result is used.",
      );
    else if (!remembered.reproducer)
      notify(
        "The command or its input changed since the last run in this folder, so its runs are repeated. The builds are kept.",
      );
    const question = questionFor(lab, settings, ends, reproducer, { skip, expected });
    const history = historyFor(lab, settings, reproducer);
    history.preload(rangeOf(question));
    const status = statusWriter(settings.out, replay);
    let result: Result | undefined;
    try {
      result = await investigate({
        lab,
        settings,
        ends,
        reproducer,
        notes,
        replay,
        signal,
        ...budget,
        companions: [],
        reportDir: settings.out,
        question,
        history,
        onProgress(event) {
          status.onProgress(event);
          onProgress?.(event);
        },
      });
      await writeReports(result, settings.out).catch((error: unknown) => {
        if (!isDiskFault(error)) throw error;
        notify(`The reports could not be written: ${error.message}`);
      });
      return result;
    } finally {
      await status.finish(result);
    }
  });
}
