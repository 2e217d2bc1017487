// What a Slurm job runs: the same `performJob` as on one machine. Its argument is the job's folder.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import type { Job } from "../bisect/job.js";
import { performJob } from "../bisect/perform.js";

/** Slurm signals every process of a job. If a compiler got its signal first, ours comes within this time. */
const SIGNAL_LAG_MS = 200;

const folder = process.argv[2] ?? "";
const controller = new AbortController();
for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(name, () => controller.abort());
try {
  const { job } = JSON.parse(await readFile(join(folder, "job.json"), "utf8")) as { job: Job };
  const result = await performJob(job, controller.signal);
  await sleep(SIGNAL_LAG_MS);
  controller.signal.throwIfAborted();
  await writeFileAtomic(join(folder, "result.json"), JSON.stringify(result));
} catch (error) {
  if (!controller.signal.aborted) throw error;
  process.exitCode = 143;
}
