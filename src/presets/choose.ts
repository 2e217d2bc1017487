import { open } from "node:fs/promises";
import { machine } from "node:os";
import { resolve } from "node:path";
import { backendOf } from "../command/targets.js";
import type { Command } from "../command/types.js";
import { sourcesOf, toUnits } from "../command/units.js";
import type { Diagnosis } from "../crash/types.js";
import { capture } from "../exec/capture.js";
import { type Git, lines } from "../git/client.js";
import type { Settings } from "../settings/types.js";
import { gccRecipe } from "./gcc.js";
import { llvmRecipe } from "./llvm.js";
import type { PresetRecipe } from "./types.js";

const LANDMARKS = { llvm: "llvm/lib/IR/Module.cpp", gcc: "gcc/BASE-VER" } as const;

export async function recognise(git: Git, commit: string): Promise<Settings["preset"]> {
  const input = Object.values(LANDMARKS)
    .map((path) => `${commit}:${path}\n`)
    .join("");
  const kinds = lines(await git(["cat-file", "--batch-check=%(objecttype)"], { input }));
  return (["llvm", "gcc"] as const)[kinds.indexOf("blob")];
}

/** As in the compiler that failed, for an assertion can strike first and hide a crash. Where we cannot tell: yes. */
async function needsAssertions(
  [command, ...others]: Command[],
  expected: Diagnosis | undefined,
): Promise<boolean> {
  if (expected !== undefined) return expected.kind === "assertion" || expected.kind === "unreachable";
  if (command === undefined || others.length > 0) return true;
  const { stdout } = await capture(command.program, ["--version"], { cwd: command.cwd, timeoutMs: 10_000 });
  // Only from release 19 on does clang say that it has them, and the other tools always did.
  const major = Number(/clang version (\d+)/.exec(stdout)?.[1]);
  const isRelease = /LLVM version/.test(stdout) || major >= 19 || (major > 0 && !/\dgit\b/.test(stdout));
  return !isRelease || /\+assertions|with assertions/.test(stdout);
}

async function backendOfModule(path: string): Promise<string[]> {
  const file = await open(path).catch(() => undefined);
  if (file === undefined) return [];
  const { buffer } = await file.read().finally(() => file.close());
  return [backendOf(/^target triple = "(.*)"/m.exec(buffer.toString())?.[1] ?? "") ?? []].flat();
}

export async function presetRecipe(
  { preset, presetOptions }: Settings,
  commands: Command[],
  expected?: Diagnosis,
): Promise<PresetRecipe> {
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
    assertions: await needsAssertions(commands, expected),
    options: presetOptions,
  });
}
