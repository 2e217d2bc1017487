// Makes the source stand alone, and shrinks it with cvise.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { quote } from "../command/quote.js";
import { fileName, identifyTool, takesGccOptions } from "../command/tools.js";
import { argsOf, sourcesOf, toUnits, type Unit, withValue } from "../command/units.js";
import { runProcess } from "../exec/run-process.js";
import { bind } from "../oracle/on-toolchain.js";
import { runsAtOnce } from "../oracle/pool.js";
import { ourPrivate } from "../output/privacy.js";
import { redactor } from "../report/redact.js";
import type { Interest } from "./interesting.js";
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

/** Writes into `folder` one file that crashes without any other. Undefined if there is no way to. */
export async function makeStandalone(
  units: Unit[],
  trials: Trials,
  goal: Goal,
  folder: string,
): Promise<Standalone | undefined> {
  const { command } = trials.reproducer;
  const inputs = units.filter(({ role }) => role === "input");
  const [source = inputs[0]?.value] = sourcesOf(units);
  const bound = bind(
    { ...trials.reproducer, command: { ...command, args: argsOf(inputs) } },
    trials.toolchain,
  );
  if (source === undefined || inputs.length > 1 || typeof bound === "string") return undefined;
  const name = fileName(source).replace(/^-|^run\.sh$/, "_$&");
  const renamed = units.map((unit) => (unit.role === "input" ? withValue(unit, name) : unit));
  const alone = renamed.filter(({ role, name }) => role !== "include" && !/^-(include|imacros)$/.test(name));
  // The file holds the library now, so no path leads into it.
  const there = new Trials(
    { ...trials.toolchain, library: undefined },
    { ...trials.reproducer, command: { ...command, cwd: folder } },
    trials.signal,
  );
  there.repeats = trials.repeats;
  const canPreprocess = takesGccOptions(identifyTool(command.program)) && !/\.(ll|bc|s|i|ii)$/.test(name);
  const asItIs = (): Promise<Buffer | undefined> =>
    readFile(resolve(bound.cwd, toUnits(bound).findLast(({ role }) => role === "input")?.value ?? "")).catch(
      () => undefined,
    );
  await mkdir(folder, { recursive: true });
  const hide = redactor(ourPrivate());
  for (const read of [
    ...(canPreprocess ? PREPROCESSING : []).map((words) => () => preprocess(units, words, trials)),
    asItIs,
  ]) {
    const bytes = await read();
    if (bytes === undefined) continue;
    // As Latin-1, bytes that are no UTF-8 come through unchanged.
    await writeFile(
      join(folder, name),
      extname(name) === ".bc" ? bytes : hide.text(bytes.toString("latin1")),
      "latin1",
    );
    if (meets(await there.once(alone), goal) || (there.repeats > 1 && meets(await there.run(alone), goal)))
      return { name, units: alone, trials: there };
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
