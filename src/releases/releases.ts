import { realpathSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import pLimit from "p-limit";
import type { Hooks } from "../bisect/progress.js";
import { commandLine, wordsOf } from "../command/quote.js";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { InputError } from "../errors.js";
import { capture } from "../exec/capture.js";
import { findTool } from "../exec/tools.js";
import { isRunnable } from "../oracle/on-toolchain.js";
import { runsAtOnce } from "../oracle/pool.js";
import { runOnce } from "../oracle/run.js";
import { commandFrom } from "../reproducer/from-settings.js";
import { requireRunnable, requireSources, withoutPrecompiledHeader } from "../reproducer/preflight.js";
import { conditionsOf, resolveSettings } from "../settings/resolve.js";
import type { Options } from "../settings/types.js";
import { namesIn } from "../storage/files.js";
import { climb, type Ladder, type Release, releaseOf } from "./ladder.js";

export type ReleasesOptions = Pick<
  Options,
  "command" | "cwd" | "fromLog" | "crash" | "timeout" | "memory"
> & { compilers?: string[] };

async function identify(compiler: string, cwd: string): Promise<Release> {
  const { stdout } = await capture(compiler, ["--version"], { cwd, timeoutMs: 30_000, env: { LC_ALL: "C" } });
  return releaseOf(compiler, stdout, identifyTool(compiler).version);
}

/** The command's own compiler, and those on PATH that differ from it only in version. Each release once. */
async function installed(command: Command): Promise<Release[]> {
  const own = identifyTool(command.program);
  const names = (await Promise.all((process.env.PATH ?? "").split(delimiter).map(namesIn))).flat();
  const siblings = [...new Set(names)].filter((name) => {
    const { plain, target } = identifyTool(name);
    return plain === own.plain && target === own.target;
  });
  // Of two names for one release, the one with the version says more.
  const ordered = [
    ...(isRunnable(command) ? [command.program] : []),
    ...siblings.sort((a, b) => b.length - a.length),
  ];
  const paths = await Promise.all(
    ordered.map((name) => findTool(name.includes("/") ? resolve(command.cwd, name) : name)),
  );
  const distinct = ordered.filter(
    (_, at) =>
      paths[at] &&
      paths.findIndex((path) => path && realpathSync(path) === realpathSync(paths[at] ?? "")) === at,
  );
  const releases = await Promise.all(distinct.map((name) => identify(name, command.cwd)));
  return releases.filter(
    ({ version }, at) => releases.findIndex((other) => other.version === version) === at,
  );
}

/** Tries a command on installed releases of its compiler. */
export async function releases(
  { compilers = [], ...options }: ReleasesOptions,
  { signal, onProgress }: Hooks = {},
): Promise<Ladder> {
  const settings = resolveSettings(options);
  const notify = (text: string): void => onProgress?.({ type: "notice", text });
  const notes: string[] = [];
  const command = withoutPrecompiledHeader((await commandFrom(settings, notify)).command, notes);
  notes.forEach(notify);
  requireSources(command);
  const { name, family, version } = identifyTool(command.program);
  if (family === null)
    throw new InputError(
      `${name} is no compiler, so it has no releases to try.`,
      "Give the compiler's own command.",
    );
  for (const program of compilers) requireRunnable({ ...command, program, cwd: process.cwd() });
  const programOf = (compiler: string): string =>
    compilers.includes(compiler) && compiler.includes("/") ? resolve(compiler) : compiler;
  const found =
    compilers.length > 0
      ? await Promise.all([...new Set(compilers)].map((each) => identify(each, process.cwd())))
      : await installed(command);
  if (found.length === 0)
    throw new InputError(`No release of ${name} is on PATH.`, "Install some, or name them with --compiler.");
  const conditions = conditionsOf(settings);
  const results = await pLimit(runsAtOnce(conditions)).map(found, async (release) => {
    const { run } = await runOnce({ ...command, program: programOf(release.compiler) }, conditions, {
      signal,
    });
    return { ...release, kind: run.kind, message: run.message };
  });
  const own = isRunnable(command)
    ? (await identify(command.program, command.cwd)).version
    : (version ?? null);
  const limits = (["timeout", "memory"] as const).flatMap((limit) =>
    options[limit] ? [`--${limit}`, options[limit]] : [],
  );
  const where = command.cwd === process.cwd() ? [] : ["--cwd", command.cwd];
  return climb(results, own, [
    ...limits,
    ...where,
    "--",
    ...(Object.keys(command.env).length > 0 ? [commandLine(command)] : wordsOf(command)),
  ]);
}
