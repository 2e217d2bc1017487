// Makes the source stand alone, and shrinks it with cvise.
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { dirname, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { quote } from "../command/quote.js";
import { fileName, identifyTool, takesGccOptions } from "../command/tools.js";
import { argsOf, type Unit, withValue } from "../command/units.js";
import { runProcess } from "../exec/run-process.js";
import { bind } from "../oracle/on-toolchain.js";
import { runsAtOnce } from "../oracle/pool.js";
import { ourPrivate } from "../output/privacy.js";
import { redactor } from "../report/redact.js";
import { topLevelPieces } from "./declarations.js";
import type { Interest } from "./interesting.js";
import { findNeeded } from "./minimise.js";
import { type Goal, meets, Trials } from "./trials.js";

export interface Standalone {
  name: string;
  units: Unit[];
  /** Runs in the folder that holds the file. */
  trials: Trials;
}

const option = (...words: string[]): Unit => ({ words, role: "option", name: words[0] ?? "" });
/** Line markers only lengthen the file, but some crashes need to know what is a system header, or need the macros. */
const PREPROCESSING = [["-E", "-P"], ["-E"], ["-E", "-frewrite-includes"]];

async function preprocess(units: Unit[], words: string[], trials: Trials): Promise<Buffer | undefined> {
  const kept = units.filter(
    ({ role, name }) => role !== "output" && (role !== "action" || /^-f?cc?1$/.test(name)),
  );
  let text: Buffer | undefined;
  const collect = async (scratch: string): Promise<void> =>
    void (text = await readFile(join(scratch, "whole")).catch(() => undefined));
  const { kind } = await trials.once([...kept, option(...words), option("-o", "whole")], {
    collect,
    wantsStack: () => false,
  });
  return kind === "pass" ? text : undefined;
}

/** Where the one input really is: for a library, in the commit under test. */
function inputPath(units: Unit[], { reproducer, toolchain }: Trials): string | undefined {
  const inputs = units.filter(({ role }) => role === "input");
  const bound = bind({ ...reproducer, command: { ...reproducer.command, args: argsOf(inputs) } }, toolchain);
  return inputs.length !== 1 || typeof bound === "string"
    ? undefined
    : resolve(bound.cwd, bound.args.at(-1) ?? "");
}

const withInput = (units: Unit[], path: string): Unit[] =>
  units.map((unit) => (unit.role === "input" ? withValue(unit, path) : unit));

const canPreprocess = (path: string, { reproducer }: Trials): boolean =>
  takesGccOptions(identifyTool(reproducer.command.program)) && !/\.(ll|bc|s|i|ii)$/.test(path);

/**
 * The command on a copy of its source, without the declarations and includes that the crash does not need. One
 * compile here can drop a header on which cvise would spend thousands.
 */
export async function trimSource(
  units: Unit[],
  trials: Trials,
  goal: Goal,
  folder: string,
  endsAt: number,
): Promise<Unit[] | undefined> {
  const path = inputPath(units, trials);
  if (path === undefined || !canPreprocess(path, trials)) return undefined;
  const pieces = topLevelPieces(await readFile(path, "latin1"));
  const commandFor = async (kept: string[]): Promise<Unit[]> => {
    const copy = join(await mkdtemp(join(folder, "trimmed-")), fileName(path));
    await writeFile(copy, kept.join(""), "latin1");
    return [{ ...option("-iquote", dirname(path)), role: "include" }, ...withInput(units, copy)];
  };
  return commandFor(
    await findNeeded(
      pieces,
      async (kept) => Date.now() < endsAt && meets(await trials.run(await commandFor(kept)), goal),
    ),
  );
}

/** Writes into `folder` one file that crashes without any other. Undefined if there is no way to. */
export async function makeStandalone(
  units: Unit[],
  trials: Trials,
  goal: Goal,
  folder: string,
): Promise<Standalone | undefined> {
  const { reproducer, toolchain, signal } = trials;
  const path = inputPath(units, trials);
  if (path === undefined) return undefined;
  const name = fileName(path).replace(/^-|^run\.sh$/, "_$&");
  const alone = withInput(units, name).filter(
    ({ role, name }) => role !== "include" && !/^-(include|imacros)$/.test(name),
  );
  // The file holds the library now, so no path leads into it.
  const there = new Trials(
    { ...toolchain, library: undefined },
    { ...reproducer, command: { ...reproducer.command, cwd: folder } },
    signal,
  );
  there.repeats = trials.repeats;
  const readers = [
    ...(canPreprocess(path, trials) ? PREPROCESSING : []).map(
      (words) => () => preprocess(units, words, trials),
    ),
    () => readFile(path).catch(() => undefined),
  ];
  const hide = redactor(ourPrivate());
  for (const read of readers) {
    const bytes = await read();
    if (bytes === undefined) continue;
    // As Latin-1, bytes that are no UTF-8 come through unchanged.
    await writeFile(
      join(folder, name),
      extname(name) === ".bc" ? bytes : hide.text(bytes.toString("latin1")),
      "latin1",
    );
    const crashes =
      meets(await there.once(alone), goal) || (there.repeats > 1 && meets(await there.run(alone), goal));
    if (crashes) return { name, units: alone, trials: there };
  }
  return undefined;
}

/** Shrinks the file in place. False if the time was up before cvise was done. */
export async function runCvise(
  { name, units, trials }: Standalone,
  interest: Pick<Interest, "goal" | "passing">,
  timeoutMs: number,
  runMs: number,
): Promise<boolean> {
  const { reproducer, toolchain, repeats, signal } = trials;
  const { cwd } = reproducer.command;
  // A variant that hangs is not worth waiting for, unless a hang is what we keep.
  const patience = interest.goal.target.like?.kind === "timeout" ? Infinity : Math.max(10_000, 10 * runMs);
  const conditions = {
    ...reproducer.conditions,
    timeoutMs: Math.min(reproducer.conditions.timeoutMs, patience),
  };
  const command = { ...reproducer.command, args: argsOf(units) };
  const facts: Interest = {
    ...interest,
    reproducer: { ...reproducer, command, conditions },
    repeats,
    crashing: toolchain,
  };
  const [factsFile, script] = [join(cwd, ".interest.json"), join(cwd, ".interesting.sh")];
  await writeFile(factsFile, JSON.stringify(facts));
  await writeFile(
    script,
    `#!/bin/sh\nexec ${quote([process.execPath, fileURLToPath(new URL("interesting.js", import.meta.url)), factsFile])}\n`,
    { mode: 0o755 },
  );
  const isC = /\.(c|cc|cp|cpp|cxx|c\+\+|cppm|i|ii|cu|hip|m|mm|h|hpp)$/i.test(name);
  const seconds = Math.ceil((conditions.timeoutMs * (repeats + 2)) / 1000);
  const args = [
    "--tidy",
    "--skip-key-off",
    "--n",
    `${runsAtOnce(conditions)}`,
    "--timeout",
    `${seconds}`,
    ...(isC ? [] : ["--not-c"]),
    script,
    name,
  ];
  const { timedOut, exitCode, output } = await runProcess({
    program: "cvise",
    args,
    cwd,
    env: { TMPDIR: cwd },
    timeoutMs,
    signal,
  });
  if (!timedOut && exitCode !== 0) throw new CviseError(output.trim().split("\n").at(-1));
  return !timedOut;
}

export class CviseError extends Error {}
