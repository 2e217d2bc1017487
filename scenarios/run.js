// Usage: npm run scenario -- NAME [OPTION...]
import { resolve } from "node:path";
import { execa } from "execa";
import which from "which";
import { CLI, loadScenario, scenarioNames, setUp } from "./lib/scenario.js";

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const [name, ...options] = process.argv.slice(2);
if (!scenarioNames().includes(name))
  refuse(`Name one of these scenarios:\n  ${scenarioNames().join("\n  ")}`);
const missing = (await loadScenario(name)).needs.filter((program) => !which.sync(program, { nothrow: true }));
if (missing.length > 0) refuse(`This scenario needs ${missing.join(" and ")} on PATH.`);

const folder = resolve("crashbisect-out", name);
for (const { args } of await setUp(name, folder)) {
  const words = [...args, ...options].map((word) => (/\s/.test(word) ? `'${word}'` : word));
  console.error(`\n$ cd crashbisect-out/${name} && crashbisect ${words.join(" ")}`);
  const { exitCode } = await execa(process.execPath, [CLI, ...args, ...options], {
    cwd: folder,
    stdio: "inherit",
    reject: false,
  });
  process.exitCode = exitCode;
}
