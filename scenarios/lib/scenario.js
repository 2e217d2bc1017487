import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const SCENARIOS = fileURLToPath(new URL("..", import.meta.url));

export const CLI = join(SCENARIOS, "../dist/cli/main.js");

export const scenarioNames = () =>
  readdirSync(SCENARIOS).filter((name) => existsSync(join(SCENARIOS, name, "create.js")));

/** The module has `needs`, the programs that it takes, and `create(folder)`. */
export const loadScenario = (name) => import(pathToFileURL(join(SCENARIOS, name, "create.js")).href);

/**
 * Copies a scenario into `folder`, and creates its repository there. Returns the runs to make in that folder: for
 * each, the words after `crashbisect`, and what it should find.
 */
export async function setUp(name, folder) {
  rmSync(folder, { recursive: true, force: true });
  cpSync(join(SCENARIOS, name), folder, { recursive: true, filter: (path) => !path.endsWith("create.js") });
  const runs = [(await loadScenario(name)).create(join(folder, "repo"))].flat();
  return runs.map(({ args = ["run", "--scenario", "scenario.toml"], ...expected }) => ({
    args: [...args, "--cache", "cache"],
    expected,
  }));
}
