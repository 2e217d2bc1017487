// When the repository is a library, the command's paths into it must lead into the commit under test.
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { argsOf, toUnits, type Unit, withValue } from "../command/units.js";
import { within } from "../storage/files.js";

const READS_PATH = /^(-include|-imacros|-L|-F|-B|-isysroot|--sysroot=?|[-/]FI)$/;

/** The file or folder that a unit reads, as written. */
export function pathReadBy({ role, name, value }: Unit): string | undefined {
  if (value === undefined || role === "output" || role === "dependencies") return undefined;
  return role === "input" || role === "include" || READS_PATH.test(name) || isAbsolute(value)
    ? value
    : undefined;
}

/** Relative to the repository; null if it lies elsewhere. */
export function pathInRepository(repo: string, cwd: string, path: string): string | null {
  const absolute = resolve(cwd, path);
  return within(repo, absolute) ?? (existsSync(absolute) ? within(repo, realpathSync(absolute)) : null);
}

/** A script finds the library by where it stands, so its folder counts too. */
export function pathsOf(command: Command): string[] {
  const isScript = identifyTool(command.program).family === null;
  const own = [...(command.program.includes("/") ? [command.program] : []), ...(isScript ? ["."] : [])];
  return [...own, ...toUnits(command).flatMap((unit) => pathReadBy(unit) ?? [])];
}

export function intoWorktree(
  command: Command,
  { repo, worktree }: { repo: string; worktree: string },
  ownPaths: string[],
): Command {
  const moved = (path: string): string | undefined => {
    const inner = pathInRepository(repo, command.cwd, path);
    return inner === null || ownPaths.includes(inner) ? undefined : join(worktree, inner);
  };
  const cwd = identifyTool(command.program).family === null ? moved(".") : undefined;
  // From another folder, what stays the user's must be named in full.
  const placed = (path: string): string =>
    moved(path) ??
    (cwd !== undefined && existsSync(resolve(command.cwd, path)) ? resolve(command.cwd, path) : path);
  const units = toUnits(command).map((unit) => {
    const path = pathReadBy(unit);
    return path === undefined ? unit : withValue(unit, placed(path));
  });
  const program = command.program.includes("/") ? placed(command.program) : command.program;
  return { program, args: argsOf(units), cwd: cwd ?? command.cwd, env: command.env };
}
