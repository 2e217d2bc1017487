import { open } from "node:fs/promises";
import { machine } from "node:os";
import { resolve } from "node:path";
import { backendOf } from "../command/targets.js";
import type { Command } from "../command/types.js";
import { sourcesOf, toUnits } from "../command/units.js";
import { type Diagnosis, isCrash } from "../crash/types.js";
import { type Git, lines } from "../git/client.js";
import { isRunnable } from "../oracle/on-toolchain.js";
import { runOnce } from "../oracle/run.js";
import { conditionsOf } from "../settings/resolve.js";
import type { Settings } from "../settings/types.js";
import { gccRecipe } from "./gcc.js";
import { llvmRecipe } from "./llvm.js";
import type { PresetRecipe } from "./types.js";

const INSTALLED_TRIES = 5;
const LANDMARKS = { llvm: "llvm/lib/IR/Module.cpp", gcc: "gcc/BASE-VER" } as const;

export async function recognise(git: Git, commit: string): Promise<Settings["preset"]> {
  const input = Object.values(LANDMARKS)
    .map((path) => `${commit}:${path}\n`)
    .join("");
  const kinds = lines(await git(["cat-file", "--batch-check=%(objecttype)"], { input }));
  return (["llvm", "gcc"] as const)[kinds.indexOf("blob")];
}

/** What the command does on the installed compiler, if that is the one that crashes. */
async function installedCrash(command: Command, settings: Settings): Promise<Diagnosis | undefined> {
  for (let tries = isRunnable(command) ? INSTALLED_TRIES : 0; tries > 0; tries--) {
    const { run } = await runOnce(command, conditionsOf(settings), { wantsStack: () => false });
    if (run.kind !== "pass") return isCrash(run.kind) ? run : undefined;
  }
  return undefined;
}

/**
 * Without assertions an UNREACHABLE may not crash at all. With them, one may strike first and hide the crash that
 * the user saw. So they follow the crash, and where none is known they are on.
 */
async function needsAssertions(
  [command, ...others]: Command[],
  settings: Settings,
  expected?: Diagnosis,
): Promise<boolean> {
  const crash =
    expected ?? (command && others.length === 0 ? await installedCrash(command, settings) : undefined);
  return crash === undefined || crash.kind === "assertion" || crash.kind === "unreachable";
}

async function backendOfModule(path: string): Promise<string[]> {
  const file = await open(path).catch(() => undefined);
  if (file === undefined) return [];
  const { buffer } = await file.read().finally(() => file.close());
  return [backendOf(/^target triple = "(.*)"/m.exec(buffer.toString())?.[1] ?? "") ?? []].flat();
}

export async function presetRecipe(
  settings: Settings,
  commands: Command[],
  expected?: Diagnosis,
): Promise<PresetRecipe> {
  const { preset, presetOptions } = settings;
  const host = backendOf(machine()) ?? "host";
  if (preset === "gcc") return gccRecipe(commands, host, presetOptions);
  const modules = commands.flatMap((command) =>
    sourcesOf(toUnits(command))
      .filter((path) => path.endsWith(".ll"))
      .map((path) => resolve(command.cwd, path)),
  );
  const inputBackends = (await Promise.all(modules.map(backendOfModule))).flat();
  return llvmRecipe({
    commands,
    host,
    inputBackends,
    assertions: await needsAssertions(commands, settings, expected),
    options: presetOptions,
  });
}
