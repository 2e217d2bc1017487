// sbatch, squeue and scancel.
import { capture, type Captured } from "../exec/capture.js";
import type { SlurmSettings } from "../settings/types.js";

/** A job in any other state may still run. */
const ENDED =
  /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|REVOKED|TIMEOUT)/;

export interface QueuedJob {
  id: string;
  name: string;
  state: string;
  hasEnded: boolean;
}

function slurm(program: string, args: string[], input?: string): Promise<Captured> {
  // These variables are filters, which would hide our jobs. Those of sbatch are the user's defaults, and stay.
  const filters = Object.keys(process.env).filter((name) => /^(SQUEUE|SCANCEL)_/.test(name));
  return capture(program, args, {
    input,
    timeoutMs: 120_000,
    env: Object.fromEntries(filters.map((name) => [name, undefined])),
  });
}

export function sbatchOptions({ partition, cpus, memoryBytes, timeMs }: SlurmSettings): string[] {
  const given = {
    partition,
    "cpus-per-task": cpus,
    mem: memoryBytes && `${Math.ceil(memoryBytes / 2 ** 20)}M`,
    time: timeMs && Math.ceil(timeMs / 60_000),
  };
  // We submit a lost job again ourselves. If Slurm did so too, it could run twice.
  const always = ["--parsable", "--no-requeue", "--nodes=1", "--ntasks=1", "--export=ALL"];
  return [
    ...always,
    ...Object.entries(given).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`])),
  ];
}

/** The job's id, or why Slurm refused it. */
export async function sbatch(
  options: string[],
  script: string,
): Promise<{ id: string } | { refusal: string }> {
  const { exitCode, stdout, stderr } = await slurm("sbatch", options, `#!/bin/sh\n${script}\n`);
  // With several clusters, the cluster's name follows the id.
  return exitCode === 0 ? { id: stdout.split(";")[0]?.trim() ?? "" } : { refusal: stderr.trim() };
}

/** The jobs with these names that Slurm still remembers, oldest first. Null if it does not answer. */
export async function squeue(names: string[]): Promise<QueuedJob[] | null> {
  const { exitCode, stdout } = await slurm("squeue", [
    "--noheader",
    "--all",
    "--states=all",
    "--sort=i",
    `--name=${names.join(",")}`,
    "--format=%i %T %j",
  ]);
  if (exitCode !== 0) return null;
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [id = "", state = "", name = ""] = line.trim().split(" ");
      return { id, state, name, hasEnded: ENDED.test(state) };
    });
}

/** By name, which only the submissions of one probe have. */
export async function scancel(name: string): Promise<void> {
  await slurm("scancel", ["--quiet", `--name=${name}`, `--user=${process.getuid?.() ?? ""}`]);
}
