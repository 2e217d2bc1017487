// What `crashbisect status` shows. It is only a view of the journal, and nothing is decided from it.
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.js";
import type { Result, Step } from "../investigation/result.js";
import { readJson, writeJson } from "../storage/files.js";
import { isLocked } from "../storage/lock.js";
import { lockPath } from "./open-lab.js";
import type { OnProgress, Standing } from "./progress.js";

export interface Status {
  /** `interrupted`: the run ended without a result. Else the result's own status. */
  state: "running" | "interrupted" | Result["status"];
  updatedAt: string;
  standing: Standing | null;
  steps: Step[];
  culprits: { commit: string; subject: string }[];
  /** The command that goes on with it. */
  replay: string[];
}

const statusPath = (out: string): string => join(out, "status.json");
const storedSchema = z.looseObject({ version: z.literal(1), state: z.string(), steps: z.array(z.unknown()) });

export function statusWriter(
  out: string,
  replay: string[],
): { onProgress: OnProgress; finish: (result?: Result) => Promise<void> } {
  const status: Status = { state: "running", updatedAt: "", standing: null, steps: [], culprits: [], replay };
  let written = Promise.resolve();
  const save = (): void => {
    written = written
      .then(() => writeJson(statusPath(out), { version: 1, ...status, updatedAt: new Date().toISOString() }))
      .catch(() => undefined);
  };
  return {
    onProgress(event) {
      if (event.type === "step") status.steps.push(event.step);
      if (event.type !== "standing") return;
      const { phase, testing, candidates, stepsLeft, msLeft } = event;
      status.standing = { phase, testing, candidates, stepsLeft, msLeft };
      save();
    },
    finish(result) {
      if (result !== undefined)
        Object.assign(status, { state: result.status, steps: result.steps, culprits: result.culprits });
      save();
      return written;
    },
  };
}

export async function readStatus(out: string): Promise<Status> {
  const stored = (await readJson(statusPath(out), storedSchema)) as Status | undefined;
  if (stored === undefined)
    throw new InputError(`No bisection has run in ${out}.`, "Name its output folder with --out.");
  const { updatedAt, steps, culprits, replay } = stored;
  const state = stored.state === "running" && !(await isLocked(lockPath(out))) ? "interrupted" : stored.state;
  const standing = stored.standing && {
    ...stored.standing,
    testing: state === "running" ? stored.standing.testing : [],
  };
  return { state, updatedAt, standing, steps, culprits, replay };
}
