// One job, on whichever machine runs it.
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { withToolchain } from "../build/toolchain.js";
import type { Toolchain } from "../build/types.js";
import { identifyTool } from "../command/tools.js";
import { FULL_DISK } from "../crash/rules.js";
import { diagnosisOf, shows } from "../crash/same-crash.js";
import type { Diagnosis } from "../crash/types.js";
import { capture } from "../exec/capture.js";
import { isEnough } from "../investigation/repeats.js";
import { bind, runOn } from "../oracle/on-toolchain.js";
import { runsAtOnce } from "../oracle/pool.js";
import { isSilentCrash } from "../oracle/run.js";
import type { Run } from "../oracle/types.js";
import type { Job, JobResult, Runner, Trial } from "./job.js";

/** A crash that comes and goes may stay away under a debugger. */
const DEBUGGER_TRIES = 3;

export const runLogName = ({ key }: { key: string }): string => `run-${key.slice(0, 8)}.log`;

async function observe(
  toolchain: Toolchain,
  trial: Trial,
  logDir: string,
  signal: AbortSignal,
): Promise<Run[]> {
  const runs: Run[] = [];
  const log = join(logDir, runLogName(trial));
  // A debugger is slow, so a silent crash that repeats on one build keeps the stack that it showed first.
  const stacks = new Map<string, { tries: number; found?: Diagnosis }>();
  let hasTellingLog = false;
  while (!isEnough(runs, trial)) {
    let known: { tries: number; found?: Diagnosis } | undefined;
    const wantsStack = ({ message }: Diagnosis): boolean => {
      known = stacks.get(message) ?? { tries: 0 };
      stacks.set(message, known);
      return known.found === undefined && known.tries++ < DEBUGGER_TRIES;
    };
    const { run, output } = await runOn(toolchain, trial, { signal, wantsStack });
    if (known && !isSilentCrash(run)) known.found = diagnosisOf(run);
    runs.push({ ...run, ...known?.found });
    const isTelling: boolean = trial.until ? shows(run, trial.until) : run.kind !== "pass" && !hasTellingLog;
    if (isTelling || !existsSync(log)) await writeFile(log, output);
    hasTellingLog ||= isTelling;
  }
  return runs;
}

async function versionOf(toolchain: Toolchain, trial: Trial | undefined): Promise<string | undefined> {
  const command = trial && identifyTool(trial.command.program).family !== null && bind(trial, toolchain);
  if (!command || typeof command === "string") return undefined;
  const [program = "", ...args] = [...(trial.conditions.wrap ?? []), command.program, "--version"];
  const { stdout, exitCode } = await capture(program, args, { cwd: command.cwd, timeoutMs: 10_000 });
  const lines = stdout.split("\n");
  return exitCode === 0
    ? (lines.find((line) => /\d/.test(line)) ?? lines[0])?.trim() || undefined
    : undefined;
}

/** What a run says of the machine, and not of the commit. */
function isMachineFault({ kind, message }: Run): boolean {
  return (
    kind === "infrastructure" && (FULL_DISK.test(message) || /^Ended by SIG(TERM|INT|HUP)/.test(message))
  );
}

export async function performJob(job: Job, signal: AbortSignal): Promise<JobResult> {
  const { trials, logDir } = job;
  const { record, value } = await withToolchain(
    { ...job, logFile: join(logDir, "build.log"), signal },
    async (toolchain) => {
      await mkdir(logDir, { recursive: true });
      const limit = pLimit(Math.min(...trials.map(({ conditions }) => runsAtOnce(conditions)), 1024));
      // Settled, so that no run is left going when the toolchain is given back.
      const settled = await Promise.allSettled(
        trials.map((trial) =>
          limit(async () => [trial.key, await observe(toolchain, trial, logDir, signal)] as const),
        ),
      );
      const runs = settled.map((each) => {
        if (each.status === "rejected") throw each.reason;
        return each.value;
      });
      return {
        runs: Object.fromEntries(runs),
        version: job.asksVersion ? await versionOf(toolchain, trials[0]) : undefined,
      };
    },
  );
  const fault = Object.values(value?.runs ?? {})
    .flat()
    .find(isMachineFault);
  if (fault !== undefined) return { build: { ...record, status: "stopped", error: fault.message }, runs: {} };
  return { build: record, runs: {}, ...value };
}

export const localRunner: Runner = { run: performJob, orphans: () => Promise.resolve([]) };
