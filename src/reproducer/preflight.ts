// What is wrong with a command must show now, and not after an hour's build.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Recipe } from "../build/types.js";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { argsOf, sourcesOf, toUnits, type Unit } from "../command/units.js";
import { InputError } from "../errors.js";
import { howToGet } from "../exec/tools.js";
import { lines } from "../git/client.js";
import type { Repository } from "../git/repository.js";
import { submodulesOf } from "../git/submodules.js";
import { pathInRepository, pathsOf } from "../oracle/library-paths.js";
import { isRunnable } from "../oracle/on-toolchain.js";
import type { Conditions, Reproducer } from "../oracle/types.js";
import { within } from "../storage/files.js";
import { fingerprint } from "./fingerprint.js";

const MADE_BY_ONE_BUILD = /^-f(module-file|prebuilt-module-path|plugin|pass-plugin)=$|^-load$|^-B$/;
const isOurs = (word: string): boolean => /\$\{?CRASHBISECT_/.test(word);

/** A precompiled header loads only into the compiler that made it, so the header itself takes its place. */
export function withoutPrecompiledHeader(command: Command, notes: string[]): Command {
  const units = toUnits(command);
  const replace = (unit: Unit): Unit[] => {
    if (unit.name !== "-include-pch" || unit.value === undefined) return [unit];
    const header = unit.value.replace(/\.(pch|gch)$/, "");
    const isIncluded = units.some(({ name }) => name === "-include");
    if (!isIncluded && (header === unit.value || !existsSync(resolve(command.cwd, header)))) {
      throw new InputError(
        `${unit.value} is a precompiled header, which no other build of the compiler can load.`,
        "Write `-include HEADER` in its place.",
      );
    }
    notes.push(
      `The precompiled header \`${unit.value}\` fits only one build, so its source is included in its place.`,
    );
    return isIncluded
      ? []
      : [
          {
            ...unit,
            words: unit.words.map((word) =>
              word === unit.name ? "-include" : word === unit.value ? header : word,
            ),
          },
        ];
  };
  return { ...command, args: argsOf(units.flatMap(replace)) };
}

function noteTies(command: Command, notes: string[]): void {
  for (const { name, value = "", words } of toUnits(command)) {
    if (MADE_BY_ONE_BUILD.test(name) && !isOurs(value)) {
      notes.push(
        `\`${words.join(" ")}\` belongs to the installed compiler, and may not fit other builds. Build it in the recipe, and name it by \`$CRASHBISECT_PREFIX\`.`,
      );
    }
    if (name.startsWith("-resource-dir")) notes.push("`-resource-dir` is changed to that of each build.");
  }
}

export function requireRunnable(command: Command): void {
  if (isRunnable(command) || isOurs(command.program)) return;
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
    (path) => !isOurs(path) && !isElsewhere(path) && !existsSync(resolve(command.cwd, path)),
  );
  if (missing === undefined) return;
  throw new InputError(
    `The command reads ${missing}, and there is no such file from ${command.cwd}.`,
    "Stand in the folder where the command ran, or name it with --cwd.",
  );
}

/** The paths of the command that lie in the repository's folder but must not follow the commit under test. */
async function untrackedPaths(
  command: Command,
  { root, git }: Repository,
  ends: string[],
  notes: string[],
): Promise<string[]> {
  const [bad = ""] = ends;
  const inner = [
    ...new Set(pathsOf(command).flatMap((path) => pathInRepository(root, command.cwd, path) ?? [])),
  ];
  const submodules = (await submodulesOf(git, bad)).map(({ path }) => path);
  const asked = inner.filter(
    (path) => !path.includes("\n") && !submodules.some((folder) => within(folder, path) !== null),
  );
  const input = asked.flatMap((path) => ends.map((commit) => `${commit}:${path}\n`)).join("");
  const kinds =
    asked.length === 0 ? [] : lines(await git(["cat-file", "--batch-check=%(objecttype)"], { input }));
  return asked.filter((path, at) => {
    const [atBad, ...atGood] = kinds.slice(at * ends.length, (at + 1) * ends.length);
    const isAddedLater =
      atBad === "blob" && atGood.some((kind) => kind !== "blob") && existsSync(join(root, path));
    if (isAddedLater)
      notes.push(`The good ref has no \`${path}\`, so your copy of it is used at every commit.`);
    return isAddedLater || (atBad !== "blob" && atBad !== "tree");
  });
}

/** `ends` has the bad commit, and then the good ones. */
export async function prepareReproducer(
  typed: Command,
  conditions: Conditions,
  { repository, recipe }: { repository: Repository; recipe: Recipe },
  ends: string[],
  notes: string[],
): Promise<Reproducer> {
  const isLibrary = (recipe.build ?? recipe.fetch) === undefined;
  const command = isLibrary ? typed : withoutPrecompiledHeader(typed, notes);
  const ownPaths = isLibrary ? await untrackedPaths(command, repository, ends, notes) : [];
  const followsCommit = (path: string): boolean => {
    const inner = isLibrary ? pathInRepository(repository.root, command.cwd, path) : null;
    return inner !== null && !ownPaths.includes(inner);
  };
  if (
    isLibrary &&
    !pathsOf(command).some(followsCommit) &&
    !command.args.some(isOurs) &&
    identifyTool(command.program).family
  ) {
    throw new InputError(
      `Without a build, the repository is taken for a library, but no path in the command leads into ${repository.root}.`,
      "If it is the compiler, say how to build it: --preset llvm, --preset gcc, or --build 'SHELL COMMAND'.",
    );
  }
  if (!isLibrary) noteTies(command, notes);
  // Inside a chroot or a container, paths mean something else.
  if (conditions.wrap === undefined) {
    // A bare name may be that of the program which the build installs.
    const isBuilt =
      !isLibrary &&
      (identifyTool(command.program).family !== null ||
        recipe.compiler !== undefined ||
        (!existsSync(resolve(command.cwd, command.program)) && !command.program.includes("/")));
    if (!isBuilt && !(command.program.includes("/") && followsCommit(command.program)))
      requireRunnable(command);
    requireSources(command, followsCommit);
  } else requireRunnable({ ...command, program: conditions.wrap[0] ?? "" });
  return {
    key: await fingerprint(command, conditions, (path) => !followsCommit(path), isLibrary),
    command,
    conditions,
    ownPaths,
  };
}
