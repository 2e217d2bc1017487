// What the nights have learnt. It names commits and relative paths only, so the folder can move to another machine.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { diagnosisSchema } from "../bisect/journal.js";
import { InputError } from "../errors.js";
import { writeJson } from "../storage/files.js";
import { type Night, type Row, STATES } from "./types.js";

const VERSION = 1;
/** Enough to find one that a force-push has left in the branch. */
const PASSES_KEPT = 20;
const NIGHTS_KEPT = 60;

const memorySchema = z.object({
  /** Newest first. */
  passedAt: z.array(z.string()),
  /** It has compiled before, so an error is no sign of health. */
  hasCompiled: z.boolean().optional(),
  /** Set while it crashes. */
  crashing: z
    .object({
      at: z.string(),
      crash: diagnosisSchema,
      isReported: z.boolean(),
      /** False if it was reported without a search, for want of a good commit. */
      wasSearched: z.boolean(),
      /** Passes in a row that show it to be gone. */
      passesRequired: z.number(),
      culprits: z.array(
        z.object({ commit: z.string(), author: z.string(), date: z.string(), subject: z.string() }),
      ),
      reason: z.string().nullable(),
      report: z.string().nullable(),
    })
    .optional(),
  lastCrashedAt: z.string().optional(),
});

const stateSchema = z.object({
  version: z.literal(VERSION),
  /** A list, since a file's name may be any key. */
  reproducers: z.array(memorySchema.extend({ name: z.string() })),
  nights: z.array(
    z.object({
      date: z.string(),
      commit: z.string(),
      states: z.partialRecord(z.enum(STATES), z.array(z.string())),
    }),
  ),
});

export type Memory = z.infer<typeof memorySchema>;
export type NightlyState = z.infer<typeof stateSchema>;

/** A row, with what the state must remember beside it. */
export interface Outcome extends Row {
  /** Tonight's run failed in a way that could hide the crash. */
  provesNothing?: boolean;
  wasSearched?: boolean;
  passesRequired?: number;
}

export function rowOf({ name, state, kind, crash, culprits, candidates, reason, report }: Outcome): Row {
  return { name, state, kind, crash, culprits, candidates, reason, report };
}

const statePath = (folder: string): string => join(folder, "state.json");

export async function readState(folder: string): Promise<NightlyState> {
  const path = statePath(folder);
  if (!existsSync(path)) return { version: VERSION, reproducers: [], nights: [] };
  let data: unknown;
  try {
    data = JSON.parse(await readFile(path, "utf8"));
    return stateSchema.parse(data);
  } catch {
    const isNewer = (z.object({ version: z.number() }).safeParse(data).data?.version ?? 0) > VERSION;
    if (isNewer)
      throw new InputError(
        `${path} was written by a newer crashbisect.`,
        "Upgrade, or name another folder with --state.",
      );
    throw new InputError(`${path} is damaged.`, "Put back a copy, or remove it to start afresh.");
  }
}

export function writeState(folder: string, state: NightlyState): Promise<void> {
  return writeJson(statePath(folder), state, true);
}

function remember(before: Memory, outcome: Outcome, commit: string): Memory {
  const { state, crash, culprits, reason, report, wasSearched = false, passesRequired = 1 } = outcome;
  if (outcome.provesNothing) return before;
  if (state === "passing" || state === "fixed") {
    return {
      hasCompiled: outcome.kind === "pass",
      passedAt: [...new Set([commit, ...before.passedAt])].slice(0, PASSES_KEPT),
      lastCrashedAt: before.lastCrashedAt,
    };
  }
  if (crash === null) return before;
  const fresh = {
    crash,
    culprits,
    reason,
    report,
    wasSearched,
    passesRequired,
    isReported: state !== "pending",
  };
  return {
    ...before,
    lastCrashedAt: commit,
    crashing: { ...((state === "known" && before.crashing) || fresh), at: commit },
  };
}

/** A reproducer that has left the corpus keeps its memory, in case it comes back. */
export function afterNight(
  before: NightlyState,
  { commit: { commit } }: Night,
  outcomes: Outcome[],
  date: string,
): NightlyState {
  const memories = new Map<string, Memory>(before.reproducers.map((memory) => [memory.name, memory]));
  for (const outcome of outcomes)
    memories.set(outcome.name, remember(memories.get(outcome.name) ?? { passedAt: [] }, outcome, commit));
  const states = Object.fromEntries(
    STATES.map((state) => [state, outcomes.filter((row) => row.state === state).map(({ name }) => name)]),
  );
  return {
    version: VERSION,
    reproducers: [...memories].map(([name, memory]) => ({ ...memory, name })),
    nights: [...before.nights, { date, commit, states }].slice(-NIGHTS_KEPT),
  };
}
