// Runs jobs on a Slurm cluster, over a folder that its nodes share. A job has a folder until its result is collected.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { Job, JobResult, Runner } from "../bisect/job.js";
import { quote } from "../command/quote.js";
import { InputError } from "../errors.js";
import { shortId } from "../report/format.js";
import type { SlurmSettings } from "../settings/types.js";
import { digest } from "../storage/digest.js";
import { namesIn, readJson, remove, writeJson } from "../storage/files.js";
import { type QueuedJob, sbatch, sbatchOptions, scancel, squeue } from "./client.js";

const MOST_SUBMISSIONS = 4;
/** The folder is looked at often. The controller is asked ever more seldom, as its manual begs. */
const LOOK_MS = 100;
const ASK_MS = { first: 1000, last: 30_000 };
/** How long the result of a job that ended well may take to show on a network file system. */
const FILE_LAG_MS = 60_000;

const storedSchema = z.object({ version: z.literal(1), name: z.string(), job: z.custom<Job>() });
const WORKER = fileURLToPath(new URL("worker.js", import.meta.url));

function stopped({ ways }: Job, error: string): JobResult {
  return {
    build: {
      status: "stopped",
      source: ways.at(-1) ?? "checkout",
      cached: false,
      durationMs: 0,
      error,
      notes: [],
    },
    runs: {},
  };
}

class SlurmRunner implements Runner {
  constructor(
    private readonly settings: SlurmSettings,
    private readonly root: string,
    private readonly notify: (text: string) => void,
  ) {}

  async orphans(): Promise<Job[]> {
    const stored = await Promise.all(
      (await namesIn(this.root)).map((id) => readJson(join(this.root, id, "job.json"), storedSchema)),
    );
    return stored.flatMap((each) => each?.job ?? []);
  }

  async run(job: Job, signal: AbortSignal): Promise<JobResult> {
    const folder = join(this.root, job.id);
    // The name is stored before the job is submitted, so a job can be found again whenever we die.
    const earlier = await readJson(join(folder, "job.json"), storedSchema);
    const name = earlier?.name ?? `crashbisect-${digest([folder, Date.now()]).slice(0, 16)}`;
    try {
      if (earlier === undefined) await writeJson(join(folder, "job.json"), { version: 1, name, job }, true);
      else if (!signal.aborted)
        this.notify(`Took over the Slurm job for ${shortId(job.snapshot.commit)} from an earlier run.`);
      return await this.submitUntilDone(job, folder, name, earlier !== undefined, signal);
    } catch (error) {
      await scancel(name);
      throw signal.aborted ? signal.reason : error;
    } finally {
      await remove(folder);
    }
  }

  private async submitUntilDone(
    job: Job,
    folder: string,
    name: string,
    isSubmitted: boolean,
    signal: AbortSignal,
  ): Promise<JobResult> {
    const options = [
      ...sbatchOptions(this.settings),
      `--job-name=${name}`,
      `--chdir=${folder}`,
      "--output=output.log",
    ];
    for (let submission = 1; ; submission++) {
      signal.throwIfAborted();
      const answer =
        submission === 1 && isSubmitted
          ? undefined
          : await sbatch(options, `exec ${quote([process.execPath, WORKER, folder])}`);
      if (answer && "refusal" in answer) return stopped(job, `Slurm refused a job: ${answer.refusal}`);
      const ending = await this.outcome(folder, name, signal);
      if (typeof ending !== "string") return ending;
      const last = (await readFile(join(folder, "output.log"), "utf8").catch(() => ""))
        .trim()
        .split("\n")
        .findLast((line) => /error|not found/i.test(line));
      const what = `The Slurm job for ${shortId(job.snapshot.commit)} ended without a result (${ending})`;
      if (submission >= MOST_SUBMISSIONS) {
        const cure =
          ending === "TIMEOUT"
            ? "Raise `--slurm-time`."
            : "Node, crashbisect and all folders must have the same paths on every node.";
        return stopped(job, `${what}, ${MOST_SUBMISSIONS} times in a row. ${last ?? ""}\n${cure}`);
      }
      this.notify(`${what}, and is submitted again (${submission} of ${MOST_SUBMISSIONS - 1}).`);
      await writeFile(join(folder, "output.log"), "");
    }
  }

  /** The result, or the state in which the job ended without one. */
  private async outcome(folder: string, name: string, signal: AbortSignal): Promise<JobResult | string> {
    const started = Date.now();
    let askAt = started + ASK_MS.first;
    let ended: { state: string; giveUpAt: number } | undefined;
    for (; ; await sleep(LOOK_MS, undefined, { signal })) {
      // Listing the folder makes an NFS client look again.
      if ((await namesIn(folder)).includes("result.json"))
        return JSON.parse(await readFile(join(folder, "result.json"), "utf8")) as JobResult;
      if (ended !== undefined && Date.now() >= ended.giveUpAt) return ended.state;
      if (ended !== undefined || Date.now() < askAt) continue;
      const jobs: QueuedJob[] | null = await squeue([name]);
      askAt = Date.now() + Math.min(ASK_MS.last, Math.max(ASK_MS.first, (Date.now() - started) / 10));
      if (jobs === null) this.notify("Slurm's controller does not answer. Waiting for it.");
      if (jobs === null || jobs.some(({ hasEnded }) => !hasEnded)) continue;
      const state = jobs.at(-1)?.state ?? "lost";
      ended = { state, giveUpAt: Date.now() + (state === "COMPLETED" ? FILE_LAG_MS : 0) };
    }
  }
}

/** Refuses settings with which Slurm would take no job. */
export async function slurmRunner(
  settings: SlurmSettings,
  root: string,
  notify: (text: string) => void,
): Promise<Runner> {
  const answer = await sbatch([...sbatchOptions(settings), "--test-only"], "true");
  if ("refusal" in answer)
    throw new InputError(
      `Slurm would refuse our jobs: ${answer.refusal}`,
      "Check the --slurm-… options against `sinfo`.",
    );
  return new SlurmRunner(settings, root, notify);
}
