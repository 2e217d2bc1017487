import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { stringify } from "smol-toml";
import type { Command } from "../../model/command.js";
import type { Diagnosis, Kind } from "../../model/diagnosis.js";
import { InputError } from "../../model/errors.js";
import type { Reproducer } from "../../model/run.js";
import { commandFrom } from "../../reproducer/from-settings.js";
import { resolveSettings } from "../../settings/resolve.js";
import { readScenario } from "../../settings/scenario.js";
import type { Options } from "../../settings/table.js";
import type { Settings } from "../../settings/types.js";
import { digest } from "../../system/digest.js";
import { reasonOf, requireWritable, writeNewFile } from "../../system/files.js";
import { fileName } from "../../text/paths.js";
import { bestOf } from "../../triage/groups.js";
import type { Triage } from "../../triage/types.js";

export interface CorpusFile {
  name: string;
  file: string;
  /** The night's own, with those that the file sets for its reproducer. */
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
  "input",
  "timeout",
  "memory",
  "expect",
  "match",
  "test",
  "run",
  "anyCrash",
  "internalError",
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

export async function readCorpus(folder: string, night: Options): Promise<CorpusFile[]> {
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
      const input = [night.input ?? [], own.input ?? []].flat();
      const settings = resolveSettings({ ...night, ...own, input });
      return { name, file, settings, ...(await commandFrom(settings, () => undefined)) };
    },
  );
}

/**
 * A reproducer's key leaves out its folder, so that a corpus may move. Two with one key in different folders may differ
 * in a file that we do not know them to read, and one would get the other's culprit. So their names tell them apart.
 */
export function withOwnKeys<T extends { name: string; reproducer: Reproducer }>(members: T[]): T[] {
  const folders = new Map<string, Set<string>>();
  for (const { key, command } of members.map(({ reproducer }) => reproducer))
    folders.set(key, (folders.get(key) ?? new Set<string>()).add(command.cwd));
  return members.map((member) => {
    const { name, reproducer } = member;
    if (folders.get(reproducer.key)?.size === 1) return member;
    return {
      ...member,
      reproducer: { ...reproducer, key: digest([reproducer.key, name]), releasedKey: undefined },
    };
  });
}

/** The same `identity` gives the same name, so a crash is not added twice. */
export function entryName(source: string, kind: Kind, identity: unknown[]): string {
  const stem = fileName(source)
    .replace(/\.\w+$/, "")
    .replace(/[^\w-]+/g, "-")
    .slice(0, 60);
  return `${stem}-${kind}-${digest(identity).slice(0, 6)}`;
}

/** Writes a scenario file for each crash whose command the log shows. Returns the files that are new. */
export async function addToCorpus({ failures, groups }: Triage, folder: string): Promise<string[]> {
  await requireWritable(folder, "--add-to");
  const added: string[] = [];
  for (const group of groups.filter(({ crash }) => crash !== null)) {
    const { command, source, kind, message, folder: cwd } = bestOf(failures, group.failures) ?? {};
    if (!command || !kind) continue;
    const file = resolve(folder, `${entryName(source ?? "link", kind, [command, cwd])}.toml`);
    const text = stringify({ version: 1, description: message, command, cwd: resolve(cwd ?? ".") });
    if (await writeNewFile(file, text)) added.push(file);
  }
  return added;
}
