import { readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { stringify } from "smol-toml";
import { fileName } from "../command/tools.js";
import type { Command } from "../command/types.js";
import type { Diagnosis } from "../crash/types.js";
import { InputError } from "../errors.js";
import { commandFrom } from "../reproducer/from-settings.js";
import { resolveSettings } from "../settings/resolve.js";
import { readScenario } from "../settings/scenario.js";
import type { Options, Settings } from "../settings/types.js";
import { digest } from "../storage/digest.js";
import { reasonOf, requireWritable } from "../storage/files.js";
import { bestOf } from "../triage/groups.js";
import type { Triage } from "../triage/types.js";

export interface Member {
  name: string;
  file: string;
  /** The night's own, with those that the file sets for its reproducer. */
  options: Options;
  settings: Settings;
  command: Command;
  expected?: Diagnosis;
}

/** One build serves the whole corpus, so a file has no say in how it is made. */
const OWN_KEYS = [
  "command",
  "cwd",
  "fromLog",
  "crash",
  "timeout",
  "memory",
  "expect",
  "match",
  "wrap",
  "good",
  "skip",
  "path",
  "firstParent",
];
const PROBLEMS_SHOWN = 10;

/** Like `Promise.all`, but it names every file that is at fault, and not just the first. */
export async function forEachFile<T extends { file: string }, R>(
  items: T[],
  read: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const problems: string[] = [];
  for (const item of items) {
    try {
      results.push(await read(item));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(error.message.includes(item.file) ? error.message : `${item.file}: ${error.message}`);
    }
  }
  const more =
    problems.length > PROBLEMS_SHOWN
      ? `${problems.length - PROBLEMS_SHOWN} more files have problems.`
      : undefined;
  if (problems.length > 0) throw new InputError(problems.slice(0, PROBLEMS_SHOWN).join("\n"), more);
  return results;
}

export async function readCorpus(folder: string, night: Options): Promise<Member[]> {
  const all = await readdir(folder).catch((error: unknown) => {
    throw new InputError(`Cannot read the corpus ${folder}: ${reasonOf(error)}.`);
  });
  const names = all.filter((name) => /^[^.].*\.toml$/is.test(name)).sort();
  if (names.length === 0)
    throw new InputError(
      `${folder} holds no NAME.toml.`,
      'Each reproducer is one such file, with a line like: command = "clang++ -O2 -c a.cpp"',
    );
  return forEachFile(
    names.map((name) => ({ name: name.slice(0, -".toml".length), file: join(folder, name) })),
    async ({ name, file }) => {
      const own: Options = Object.fromEntries(
        Object.entries(readScenario(file)).filter(([key]) => OWN_KEYS.includes(key)),
      );
      if ((own.command ?? own.fromLog) === undefined)
        throw new InputError("It has no command.", 'Add a line like: command = "clang++ -O2 -c a.cpp"');
      const options = { ...night, ...own };
      const settings = resolveSettings(options);
      return { name, file, options, settings, ...(await commandFrom(settings, () => undefined)) };
    },
  );
}

/** Writes a scenario file for each crash whose command the log shows. Returns the files that are new. */
export async function addToCorpus({ failures, groups }: Triage, folder: string): Promise<string[]> {
  await requireWritable(folder, "--add-to");
  const added: string[] = [];
  for (const group of groups.filter(({ crash }) => crash !== null)) {
    const { command, source, kind, message, folder: cwd } = bestOf(failures, group.failures) ?? {};
    if (!command) continue;
    const stem = fileName(source ?? "link")
      .replace(/\.\w+$/, "")
      .replace(/[^\w-]+/g, "-")
      .slice(0, 60);
    const file = resolve(folder, `${stem}-${kind}-${digest([command, cwd]).slice(0, 6)}.toml`);
    const text = stringify({ version: 1, description: message, command, cwd: resolve(cwd ?? ".") });
    await writeFile(file, text, { flag: "wx" }).then(
      () => added.push(file),
      (error: NodeJS.ErrnoException) => error.code === "EEXIST" || Promise.reject(error),
    );
  }
  return added;
}
