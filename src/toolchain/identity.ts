// What the toolchains of a script depend on: see `ProviderIdentity`.
import { randomUUID } from "node:crypto";
import { stat } from "node:fs/promises";
import { arch, platform } from "node:os";
import { basename, delimiter, join } from "node:path";
import { OURS } from "../command/script-paths.js";
import { BUILD_TOOL_VARIABLE, BUILD_VARIABLES, valuesOf } from "../command/variables.js";
import type { ProviderIdentity, Recipe, Way } from "../model/toolchain.js";
import { capture } from "../system/capture.js";
import { digest } from "../system/digest.js";
import { namesIn } from "../system/files.js";
import { inputsOfScript, type ScriptInputs } from "../system/script-inputs.js";
import { hashesOf, namedInputs } from "../system/watched.js";
import { quote } from "../text/quote.js";
import { stampOfTree } from "./references.js";
import { releasedKey } from "./released-key.js";

/** A project's build files call these, though no recipe names them. */
const HOST_TOOLS =
  "as ld bison yacc flex lex m4 gperf re2c python3 perl rustc go ocamlopt ghc zig llvm-config";
const DEPENDENCY_FOLDER = /^(?:inc|include|lib|lib64|share)$/;
const GIVEN_TO_SCRIPTS = ["COMMIT", "PREFIX", "BUILD_DIR", "JOBS", "MEMORY_GB"];

/** What a build depends on beside its sources and its script. */
async function hostCompiler(): Promise<unknown> {
  const version = async (command: string): Promise<string | undefined> =>
    (await capture("/bin/sh", ["-c", `${command} --version`], { env: { LC_ALL: "C" } })).stdout.split(
      "\n",
    )[0];
  const versions = await Promise.all([version("${CC:-cc}"), version("${CXX:-c++}")]);
  return [versions, BUILD_VARIABLES.map((name) => process.env[name] ?? "")];
}

/**
 * Changes when the file does, a file directly in the folder, or one at any depth among its headers and libraries. Such
 * files may be too large to hash on every run. Other subfolders may hold what the builds themselves write.
 */
async function stampOf(path: string, inFolder = false): Promise<unknown> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return [stats?.size, stats?.mtimeMs];
  if (inFolder) return null;
  const names = (await namesIn(path)).sort();
  const nested = DEPENDENCY_FOLDER.test(basename(path))
    ? [path]
    : names.filter((name) => DEPENDENCY_FOLDER.test(name)).map((name) => join(path, name));
  return Promise.all([...names.map((name) => stampOf(join(path, name), true)), ...nested.map(stampOfTree)]);
}

/** A folder that is copied, such as a packager's overlay, is read to any depth. */
function stampsOfNamed({ files, folders, copied }: ScriptInputs): Promise<unknown> {
  return Promise.all([
    ...files.map((path) => stampOf(path)),
    ...folders.map((path) => (copied.includes(path) ? stampOfTree(path) : stampOf(path))),
  ]);
}

/** For the files among the words of a value, as in `CFLAGS="-O2 -include /opt/site.h"`. */
async function stampsInValues({ variables, written }: ScriptInputs): Promise<unknown> {
  // A value of one word was followed where the script uses it.
  const names = [...BUILD_VARIABLES, ...variables.filter((name) => process.env[name]?.includes(" "))];
  const words = names.flatMap((name) => process.env[name]?.split(" ") ?? []);
  const read = await inputsOfScript(quote([":", ...words]), { variables: {} });
  const files = [...read.scripts, ...read.files].filter((path) => !written.includes(path));
  return stampsOfNamed({ ...read, files });
}

/** Changes when a program is upgraded that the scripts name. Any word counts, as for their variables. */
async function stampsOfTools(text: string): Promise<unknown> {
  const wanted = new Set(`${HOST_TOOLS} ${text}`.match(/[\w.+-]+/g));
  const stamps: Record<string, unknown> = {};
  for (const folder of process.env.PATH?.split(delimiter) ?? [])
    for (const name of await namesIn(folder).catch(() => []))
      if (wanted.delete(name)) stamps[name] = await stampOf(join(folder, name), true);
  return Object.entries(stamps).sort(([a], [b]) => (a < b ? -1 : 1));
}

export async function identifyScript(
  way: Way,
  script: string,
  { compiler, inputs = [], preset, surroundings, checkoutVariables = [] }: Recipe,
  repo: string,
): Promise<ProviderIdentity> {
  const given = Object.fromEntries(GIVEN_TO_SCRIPTS.map((name) => [`CRASHBISECT_${name}`, OURS]));
  const variables = { ...process.env, ...given, PWD: OURS, CRASHBISECT_REPO: repo };
  const [read, host] = await Promise.all([
    inputsOfScript(script, { variables }),
    way === "build" ? hostCompiler() : undefined,
  ]);
  const named = namedInputs(inputs, "--build-input");
  const watched = await hashesOf([...read.scripts, ...named.paths]);
  const values = valuesOf([...read.variables, ...named.variables], process.env);
  const isPreset = way === "build" && preset !== undefined;
  const mayRead = [
    await stampsOfNamed(read),
    way === "build" && [
      valuesOf(
        Object.keys(process.env).filter((name) => BUILD_TOOL_VARIABLE.test(name)),
        process.env,
      ),
      surroundings,
      ...checkoutVariables,
      await stampsInValues(read),
      // A preset's tools are CMake and make, whose versions do not change the compiler.
      ...(isPreset ? [] : [await stampsOfTools(read.text)]),
    ],
  ];
  return {
    key: digest([2, way, script, Object.values(watched), values, compiler, platform(), arch(), host]),
    releasedKey: await releasedKey(way, {
      script: isPreset ? preset.releasedScript : script,
      compiler,
      host,
    }),
    // Where we cannot tell what the recipe reads, no other run has the same context.
    context: read.unknown === undefined || isPreset ? digest(mayRead) : randomUUID(),
    watched,
    outside: [...read.files, ...read.folders, ...read.written],
    fixedCompiler: compiler?.startsWith("/") && !compiler.includes("$") ? compiler : undefined,
  };
}
