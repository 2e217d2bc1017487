// Under git, a test script that builds the commit runs among the user's own files. We run it in a worktree of ours, so
// those files are carried there.
import { existsSync, realpathSync, statSync } from "node:fs";
import { chmod, copyFile, mkdir, rm, utimes } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Repository } from "../git/repository.js";
import type { Command } from "../model/command.js";
import { InputError } from "../model/errors.js";
import type { Conditions, Reading } from "../model/run.js";
import type { Toolchain } from "../model/toolchain.js";
import { digestFile } from "../system/digest.js";
import { isFile, within } from "../system/files.js";
import { wordsOf } from "../text/quote.js";
import { differingFiles, editedPaths, uncommittedEdits } from "./edited-paths.js";
import { isProduct } from "./products.js";
import { scriptText } from "./test-script.js";
import { untrackedPaths } from "./untracked-paths.js";

const PATH_LIKE = /[\w.][\w./+@-]{0,300}/g;
const LONG_AGO = new Date("2000-01-01");

/** The files that the command names, and those that its scripts name in turn, as paths from the root. */
function filesNamedBy(command: Command, root: string): string[] {
  const found = new Set<string>();
  const add = (text: string, folders: string[]): void => {
    for (const name of new Set([text, ...(text.match(PATH_LIKE) ?? [])])) {
      // The name may follow a variable, as in `$here/a.c`.
      const paths = name.length > 4000 ? [] : [name, name.slice(name.indexOf("/") + 1)];
      for (const folder of folders)
        for (const path of paths.map((each) => resolve(folder, each)).filter(isFile)) found.add(path);
    }
  };
  for (const word of wordsOf(command)) add(word, [root]);
  for (const path of found) {
    const text = scriptText(path);
    if (text !== undefined) add(text, [root, dirname(path)]);
  }
  return [...found].map((path) => relative(root, path));
}

/**
 * Those of the untracked paths that neither are nor hold what the user's own build made. Under git the script would
 * build such a file again, as in `./check.sh build/cc`, so its path must lead into the commit's worktree.
 */
export async function withoutProducts(paths: string[], repository: Repository): Promise<string[]> {
  const { root } = repository;
  const files = await listFiles(repository, paths, "--others");
  return paths.filter(
    (path) => !files.some((file) => within(path, file) !== null && isProduct(join(root, file))),
  );
}

async function listFiles(
  { git, root }: Repository,
  paths: string[],
  ...options: string[]
): Promise<string[]> {
  if (paths.length === 0 || !existsSync(join(root, ".git"))) return [];
  return (await git(["--literal-pathspecs", "ls-files", "-z", ...options, "--", ...paths])).split("\0");
}

async function madeExecutable(paths: string[], repository: Repository): Promise<string[]> {
  const runnable = paths.filter(
    (name) => !name.startsWith("../") && statSync(join(repository.root, name)).mode & 0o100,
  );
  const entries = await listFiles(repository, runnable, "--stage");
  return entries.flatMap((entry) => (entry.startsWith("100644") ? entry.slice(entry.indexOf("\t") + 1) : []));
}

/** Such a script may be the user's test, which must stay as it is, or a part of the build, which must follow the commit. */
async function refuseEditedScripts(paths: string[], repository: Repository, ends: string[]): Promise<void> {
  const scripts = paths.filter((name) => scriptText(join(repository.root, name)) !== undefined);
  const [script] = (await uncommittedEdits(scripts, repository, ends)).changing;
  if (script === undefined) return;
  throw new InputError(
    `You have edited the script ${script}, and the commits to be tested may have other versions of it.`,
    `If it is your test, add \`--input ${join(repository.root, script)}\`, and every commit gets your copy. Otherwise stash the edits.`,
  );
}

/**
 * Under git, a script sees the user's uncommitted files at every commit, and those beside the repository. Of these we
 * take the ones that it names, and those of `--input`. What a build made is left out, since it would stand in for the commit's own.
 */
async function filesToCarry(
  command: Command,
  inputs: string[],
  repository: Repository,
  ends: string[],
  notes: string[],
): Promise<string[]> {
  const { root } = repository;
  const named = filesNamedBy(command, root).filter(
    (name) => !name.startsWith("../../") && !isProduct(join(root, name)),
  );
  const inside = named.filter((name) => !name.startsWith("../"));
  const given = inputs.filter((path) => isAbsolute(path) && within(root, path) !== null);
  const asked = [
    ...(await listFiles(repository, given, "--others")).filter((name) => isFile(join(root, name))),
    ...(await differingFiles(given, repository, "HEAD")),
  ];
  const untracked = await untrackedPaths(command, repository, ends, []);
  const others = inside.filter((name) => !asked.includes(name) && !untracked.includes(name));
  await refuseEditedScripts(others, repository, ends);
  const own = [
    ...(await listFiles(repository, inside, "--others", "--exclude-standard")),
    ...(await editedPaths(others, repository, ends, notes)),
    ...untracked,
  ];
  // The worktree's own neighbours are the sources and the build folder.
  return [...asked, ...named.filter((name) => own.includes(name) || /^\.\.\/(?!src\/|build\/)/.test(name))];
}

/** Without a recipe the script runs at the root of the commit's worktree. The paths that were typed keep their meaning. */
export async function atRepositoryRoot(
  typed: Command,
  conditions: Conditions,
  repository: Repository,
  ends: string[],
  notes: string[],
): Promise<{ command: Command; conditions: Conditions }> {
  const { root } = repository;
  const fromRoot = (word: string): string => {
    const path = resolve(typed.cwd, word);
    if (word.length > 4000 || !isFile(path) || resolve(root, word) === path) return word;
    return within(root, path) === null ? path : `./${relative(root, path)}`;
  };
  const program = typed.program.includes("/") ? fromRoot(typed.program) : typed.program;
  const command = { ...typed, program, args: typed.args.map(fromRoot), cwd: root };
  const names = await filesToCarry(command, conditions.inputs ?? [], repository, ends, notes);
  const digests = await Promise.all(
    names.map(async (name) => [name, await digestFile(join(root, name))] as const),
  );
  const reading = {
    ...conditions.reading,
    carried: Object.fromEntries(digests),
    madeExecutable: await madeExecutable(filesNamedBy(command, root), repository),
  };
  return { command, conditions: { ...conditions, reading } };
}

/** Whether a link on the way leads out of the slot. The path need not exist yet. */
function isOutsideSlot(path: string, worktree: string): boolean {
  if (!existsSync(path)) return isOutsideSlot(dirname(path), worktree);
  return within(dirname(realpathSync(worktree)), realpathSync(path)) === null;
}

/** Copies the user's files into a commit's worktree. Returns their paths from its root. */
export async function carryFiles({ library }: Toolchain, reading: Reading | undefined): Promise<string[]> {
  if (library === undefined || reading?.carried === undefined) return [];
  const names = Object.keys(reading.carried);
  for (const name of names) {
    const copy = join(library.worktree, name);
    // Behind such a link of the commit's, the copy would replace a file of the user's, maybe its own original.
    if (isOutsideSlot(dirname(copy), library.worktree)) continue;
    await mkdir(dirname(copy), { recursive: true });
    // A new time would make the script build again what depends on the file.
    if (isFile(copy) && (await digestFile(copy)) === reading.carried[name]) continue;
    await rm(copy, { force: true });
    await copyFile(join(library.repo, name), copy);
    // It may be a generated source, which make must take for older than the commit's files.
    await utimes(copy, LONG_AGO, LONG_AGO);
  }
  for (const copy of (reading.madeExecutable ?? []).map((name) => join(library.worktree, name)))
    if (isFile(copy) && !isOutsideSlot(copy, library.worktree))
      await chmod(copy, statSync(copy).mode | 0o111);
  return names;
}
