import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished, test } from "vitest";
import which from "which";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli/main.js");

/** A folder that holds `files` and is removed when the test ends. Text that starts with `#!` is executable. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "crashbisect-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** `test`, skipped with the reason in its title if a program is missing. In CI it fails instead. */
export function testWith(...programs) {
  const missing = programs.filter((program) => which.sync(program, { nothrow: true }) === null).join(", ");
  if (missing === "") return test;
  return (title, ...rest) =>
    process.env.CI
      ? test(title, () => Promise.reject(new Error(`CI must install ${missing}`)))
      : test.skip(`${title} (needs ${missing})`, ...rest);
}

/**
 * Runs the built command. A non-zero exit is a result, not an error. Runs here are too short for V8's optimiser to
 * pay off, so it is turned off to save CPU time.
 */
export function crashbisect(args, options = {}) {
  return execa(process.execPath, ["--no-opt", CLI, ...args], { reject: false, ...options });
}

/** Runs the built command with `--json`, and adds the parsed document as `json`. */
export async function crashbisectJson([command, ...args], options = {}) {
  const result = await crashbisect([command, "--json", ...args], options);
  return { ...result, json: result.stdout === "" ? undefined : JSON.parse(result.stdout) };
}
