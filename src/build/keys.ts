import { arch, platform } from "node:os";
import { isAbsolute } from "node:path";
import { commandsIn } from "../command/parse.js";
import { capture } from "../exec/capture.js";
import { digest, digestFile } from "../storage/digest.js";
import type { Recipe, Way } from "./types.js";

const BUILD_VARIABLES = ["CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"];
const INTERPRETER = /(^|\/)(\.|source|\w*sh|python[\d.]*|perl|node)$/;

async function hostCompiler(): Promise<unknown> {
  const version = async (command: string): Promise<string | undefined> =>
    (await capture("/bin/sh", ["-c", `${command} --version`], { env: { LC_ALL: "C" } })).stdout.split(
      "\n",
    )[0];
  const versions = await Promise.all([version("${CC:-cc}"), version("${CXX:-c++}")]);
  return [versions, BUILD_VARIABLES.map((name) => process.env[name] ?? "")];
}

/** The scripts outside the repository that a recipe runs. Editing one changes the recipe. */
async function calledScripts(script: string): Promise<string[]> {
  let paths: string[];
  try {
    const home = process.env.HOME ?? "";
    paths = commandsIn(
      script.replace(/\$HOME\b|\$\{HOME\}|(?<=^|\s)~(?=\/)/g, () => home),
      "/",
    ).map(({ program, args }) =>
      INTERPRETER.test(program) ? (args.find((word) => !word.startsWith("-")) ?? "") : program,
    );
  } catch {
    // The shell knows more syntax than we do.
    return [];
  }
  const own = paths.filter((path) => isAbsolute(path) && !/^\/(usr|bin|dev|proc)\//.test(path));
  return Promise.all(own.map((path) => digestFile(path).catch(() => "")));
}

export async function recipeKeys({ build, fetch, compiler }: Recipe): Promise<Record<Way, string>> {
  const keyOf = async (way: Way, script = "", host?: unknown): Promise<string> =>
    digest([way, script, await calledScripts(script), compiler ?? "", platform(), arch(), host]);
  return {
    build: await keyOf("build", build, build === undefined ? undefined : await hostCompiler()),
    fetch: await keyOf("fetch", fetch),
  };
}
