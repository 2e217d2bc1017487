// What is observed of a run beyond its own output: see `Reading`.
import { delimiter, dirname, isAbsolute } from "node:path";
import { diagnose, type Ending } from "../diagnosis/diagnose.js";
import { diagnoseTest } from "../diagnosis/test-result.js";
import { unknownOptionsIn } from "../diagnosis/unknown-options.js";
import type { Command } from "../model/command.js";
import { type Diagnosis, isCrash } from "../model/diagnosis.js";
import type { Conditions, Run } from "../model/run.js";
import { contrasted } from "../symptoms/contrast.js";
import { cpuTimeIn } from "./cpu-time.js";
import type { Mirror } from "./mirror.js";
import { programFolder } from "./program-folder.js";
import { runProgram } from "./program.js";
import { knowledgeOf } from "./script-files.js";

export interface Observed {
  run: Run;
  output: string;
}

/** One compile that has ended, and whose files are still there. */
export interface Compile {
  typed: Command;
  /** As it really ran. */
  ran: Command;
  conditions: Conditions;
  scratch: string;
  /** Holds what it wrote outside `scratch`. */
  mirror: Mirror;
  /** The words that start another command in the same way, as inside the same container. */
  launch: (command: Command) => string[];
  signal?: AbortSignal;
}

export function diagnoseRun(
  output: string,
  ending: Ending,
  typed: Command,
  conditions: Conditions,
): Diagnosis & Pick<Run, "unknownOptions" | "printed"> {
  const read = conditions.reading?.isTest ? diagnoseTest : diagnose;
  const diagnosis = read(output, ending, knowledgeOf(typed, conditions));
  if (diagnosis.kind === "pass" && read === diagnose && output !== "") {
    const printed = diagnose(output, { exitCode: 1 }, knowledgeOf(typed, conditions));
    if (isCrash(printed.kind)) return { ...diagnosis, printed };
  }
  const unknownOptions = unknownOptionsIn(output, diagnosis);
  return unknownOptions.length > 0 ? { ...diagnosis, unknownOptions } : diagnosis;
}

async function withProgram({ run, output }: Observed, shell: string, compile: Compile): Promise<Observed> {
  const { typed, conditions, scratch, mirror, launch, signal } = compile;
  const { cwd, shell: placed } = await programFolder(compile, shell);
  const { CRASHBISECT_PREFIX: prefix } = typed.env;
  // The build's other programs, such as its assembler or `lli`, come first, as they do for a script.
  const tools = prefix !== undefined && isAbsolute(typed.program) ? [dirname(typed.program)] : [];
  const PATH = [...tools, typed.env.PATH ?? process.env.PATH].join(delimiter);
  const env = { ...typed.env, TMPDIR: scratch, ...(tools.length > 0 && { PATH }) };
  // With two pipes, the order in which the streams' lines come would be chance.
  const words = launch({ program: "/bin/sh", args: ["-c", `exec 2>&1\n${placed}`], cwd, env });
  const unsteady = [mirror.root, scratch, ...(prefix === undefined ? [] : [prefix])];
  const { program, ended } = await runProgram(words, { cwd, env }, conditions, unsteady, signal);
  return {
    run: {
      ...run,
      program,
      durationMs: run.durationMs + ended.durationMs,
      peakMemoryBytes: Math.max(run.peakMemoryBytes, ended.peakMemoryBytes),
    },
    output: `${output}$ ${shell}\n${ended.output}`,
  };
}

/** Adds the CPU time and the program's behaviour, where they are asked for. */
export async function withReadings(compiled: Observed, compile: Compile): Promise<Observed> {
  const { reading, contrast } = compile.conditions;
  const { run, output } =
    reading?.shell !== undefined && compiled.run.kind === "pass"
      ? await withProgram(compiled, reading.shell, compile)
      : compiled;
  const timed =
    reading?.measuresCpu && run.kind === "pass" ? { ...run, cpuMs: await cpuTimeIn(compile.scratch) } : run;
  return { run: contrasted(timed, contrast), output };
}
