// After `pip install -e`, Python imports the package from the user's checkout, wherever the script that it runs is.
// `PYTHONPATH` comes before that, and follows the commit under test.
import { basename, delimiter, resolve } from "node:path";
import type { Command } from "../model/command.js";
import { capture } from "../system/capture.js";
import { pathInRepository } from "./library-paths.js";

/** A `.pth` file adds a folder to `sys.path`. Newer installs hook the import instead, and record the project's folder. */
const LIST_FOLDERS = `
import importlib.metadata, json, sys, urllib.parse
print(*[folder for folder in sys.path if folder and not folder.startswith(sys.prefix + "/lib")], sep="\\n")
for package in importlib.metadata.distributions():
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        print(urllib.parse.unquote(urllib.parse.urlparse(origin["url"]).path))
`;

/** The command with those folders of the checkout in its `PYTHONPATH`, if it may run Python. */
export async function withEditablePackages(command: Command, root: string): Promise<Command> {
  const { program, cwd, env } = command;
  const { VIRTUAL_ENV, CONDA_PREFIX, PYTHONPATH } = { ...process.env, ...env };
  const isPython = /^python[\d.]*$/.test(basename(program));
  if (!isPython && VIRTUAL_ENV === undefined && CONDA_PREFIX === undefined) return command;
  const python = !isPython ? "python3" : program.includes("/") ? resolve(cwd, program) : program;
  const { stdout } = await capture(python, ["-c", LIST_FOLDERS], {
    env: { ...env, PYTHONPATH: "" },
    timeoutMs: 30_000,
  });
  const folders = stdout
    .split("\n")
    .filter((path) => path !== "" && pathInRepository(root, cwd, path) !== null);
  if (folders.length === 0) return command;
  return {
    ...command,
    env: { ...env, PYTHONPATH: [PYTHONPATH || [], ...new Set(folders)].flat().join(delimiter) },
  };
}
