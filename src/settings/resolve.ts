import { existsSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { join, posix, resolve } from "node:path";
import { splitWords } from "../command/words.js";
import { InputError } from "../errors.js";
import { usableMemoryBytes } from "../exec/platform.js";
import type { Conditions } from "../oracle/types.js";
import { checkOptions } from "./check.js";
import { kebab } from "./table.js";
import type { Options, Settings } from "./types.js";
import { parseDuration, parseSize } from "./units.js";

const GIB = 2 ** 30;

/** No shell expands the `~` in a scenario file or in `--out=~/x`. */
export function absolutePath(path: string, from = "."): string {
  return resolve(
    from,
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );
}

const size = (text: string | undefined): number | undefined =>
  text === undefined ? undefined : (parseSize(text) ?? undefined);
const duration = (text: string | undefined): number | undefined =>
  text === undefined ? undefined : (parseDuration(text) ?? undefined);
const list = (value: string | string[] = []): string[] => [value].flat();

function refuseConflicts(options: Options): void {
  const { build, preset, fetch, compiler, presetOption, command, fromLog, crash, match, runner } = options;
  const slurmOption = Object.entries(options).find(
    ([name, value]) => name.startsWith("slurm") && value !== undefined,
  )?.[0];
  const conflicts: [unknown, string][] = [
    [build && preset, "--build and --preset are two ways to build. Give one."],
    [compiler && preset, "--compiler does not go with --preset, which installs the compiler itself."],
    [compiler && !build && !fetch, "--compiler names what a build leaves. Add --build."],
    [list(presetOption).length > 0 && !preset, "--preset-option needs --preset."],
    [list(command).length > 0 && fromLog, "--from-log takes the command from the log. Give one of the two."],
    [crash && !fromLog, "--crash chooses among the crashes of --from-log."],
    [slurmOption && runner !== "slurm", `--${kebab(slurmOption ?? "")} needs --runner slurm.`],
  ];
  const problem = conflicts.find(([holds]) => holds)?.[1];
  if (problem !== undefined) throw new InputError(problem);
  try {
    new RegExp(match ?? "");
  } catch (error) {
    throw new InputError(
      `--match: ${(error as Error).message}.`,
      "Put a backslash before each of ( ) [ ] + * ? that is meant as text.",
    );
  }
}

export function resolveSettings(options: Options): Settings {
  checkOptions(options, (name) => `--${kebab(name)}`);
  refuseConflicts(options);
  const { jobs = 1, find = "crash", slurmCpus, slurmPartition } = options;
  const onSlurm = options.runner === "slurm";
  const slurm = {
    partition: slurmPartition,
    cpus: slurmCpus,
    memoryBytes: size(options.slurmMemory),
    timeMs: duration(options.slurmTime),
  };
  const good = list(options.good);
  return {
    command: options.command,
    cwd: absolutePath(options.cwd ?? "."),
    hasCwd: options.cwd !== undefined,
    fromLog: options.fromLog === "-" ? "-" : options.fromLog && absolutePath(options.fromLog),
    crash: options.crash,
    repo: absolutePath(options.repo ?? "."),
    good: good.length === 0 && find === "fix" ? ["HEAD"] : good,
    bad: options.bad ?? "HEAD",
    skip: list(options.skip),
    firstParent: options.firstParent ?? false,
    paths: list(options.path)
      .map((path) => posix.normalize(path).replace(/\/+$/, ""))
      .filter((path) => path !== "."),
    find,
    expect: options.expect,
    match: options.match,
    build: options.build,
    preset: options.preset,
    presetOptions: list(options.presetOption),
    fetch: options.fetch,
    compiler: options.compiler,
    patches: list(options.patch).map((patch) =>
      existsSync(absolutePath(patch)) ? absolutePath(patch) : patch,
    ),
    wrap: options.wrap === undefined ? undefined : splitWords(options.wrap),
    out: absolutePath(options.out ?? "crashbisect-out"),
    cache: absolutePath(options.cache ?? join(process.env.XDG_CACHE_HOME || "~/.cache", "crashbisect")),
    cacheLimitBytes: size(options.cacheLimit) ?? 50 * GIB,
    timeoutMs: duration(options.timeout) ?? 5 * 60_000,
    memoryBytes:
      size(options.memory) ?? Math.floor(Math.min(16 * GIB, (slurm.memoryBytes ?? usableMemoryBytes()) / 2)),
    jobs,
    buildJobs:
      options.buildJobs ??
      (onSlurm ? (slurmCpus ?? 1) : Math.max(1, Math.floor(availableParallelism() / jobs))),
    buildTimeoutMs: duration(options.buildTimeout) ?? 12 * 3_600_000,
    budgetMs: duration(options.budget),
    retryFailed: options.retryFailed ?? false,
    verify: options.verify ?? true,
    reduce: options.reduce ?? true,
    reduceSource: options.reduceSource ?? false,
    slurm: onSlurm ? slurm : undefined,
  };
}

export function conditionsOf({ timeoutMs, memoryBytes, wrap, match, cache }: Settings): Conditions {
  // A container has to see the cache anyway, for the compilers.
  return { timeoutMs, memoryBytes, wrap, pattern: match, scratchDir: wrap && join(cache, "tmp") };
}
