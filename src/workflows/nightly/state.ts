// What the nights have learnt. It names commits and relative paths only, so the folder can move to another machine.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { diagnosisSchema } from "../../jobs/journal-file.js";
import { InputError } from "../../model/errors.js";
import { type Night, type Row, STATES } from "../../model/night.js";
import { lookAt, writeJson } from "../../system/files.js";

const VERSION = 1;
/** Enough to find one that a force-push has left in the branch. */
const PASSES_KEPT = 20;
const NIGHTS_KEPT = 60;

const commitsSchema = z.array(
  z.object({ commit: z.string(), author: z.string(), date: z.string(), subject: z.string() }),
);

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
      /** A hash of the input that crashed. */
      input: z.string().optional(),
      isReported: z.boolean(),
      /** False if it was reported without a search, for want of a good commit. */
      wasSearched: z.boolean(),
      /** Passes in a row that show it to be gone. */
      passesRequired: z.number(),
      culprits: commitsSchema,
      reason: z.string().nullable(),
      report: z.string().nullable(),
    })
    .optional(),
  lastCrashedAt: z.string().optional(),
  /** A search saw it compile at an older commit. Unlike `hasCompiled`, this changes no state. */
  compiledInSearch: z.boolean().optional(),
  latest: z
    .object({ culprits: commitsSchema, fixes: commitsSchema, report: z.string().nullable() })
    .optional(),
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
      broken: z.array(z.string()).optional(),
    }),
  ),
});

export type Memory = z.infer<typeof memorySchema>;
export type NightlyState = z.infer<typeof stateSchema>;

/** A row, with what the state must remember beside it. */
export interface Outcome extends Row {
  /** Tonight's run failed in a way that could hide the crash. */
  provesNothing?: boolean;
  input?: string;
  /** The crash is known, and raises no alert. But its input or its branch has changed, so it is bisected again. */
  wasReported?: boolean;
  wasSearched?: boolean;
  passesRequired?: number;
  compiledInSearch?: boolean;
}

export function rowOf({
  name,
  state,
  kind,
  crash,
  culprits,
  candidates,
  reason,
  report,
  broken,
}: Outcome): Row {
  return { name, state, kind, crash, culprits, candidates, reason, report, ...(broken && { broken }) };
}

export const statePath = (folder: string): string => join(folder, "state.json");

export async function readState(folder: string): Promise<NightlyState> {
  const path = statePath(folder);
  if ((await lookAt(path)) === undefined) return { version: VERSION, reproducers: [], nights: [] };
  let data: unknown;
  try {
    data = JSON.parse(await readFile(path, "utf8"));
    return stateSchema.parse(data);
  } catch {
    const isNewer = z.object({ version: z.number().gt(VERSION) }).safeParse(data).success;
    if (isNewer)
      throw new InputError(
        `${path} was written by a newer crashbisect.`,
        "Upgrade, or name another folder with --state.",
      );
    throw new InputError(
      `${path} is damaged, or crashbisect did not write it.`,
      "Put back a copy, move it away to start afresh, or name another folder with --state.",
    );
  }
}

export async function writeState(folder: string, state: NightlyState): Promise<void> {
  // This refuses a file that the user has put there during the night.
  await readState(folder);
  await writeJson(statePath(folder), state, true);
}

function remember(before: Memory, outcome: Outcome, commit: string): Memory {
  const { state, crash, culprits, reason, report, wasSearched = false, passesRequired = 1 } = outcome;
  if (outcome.provesNothing) return before;
  if (state === "passing" || state === "fixed") {
    return {
      hasCompiled: outcome.kind === "pass",
      // The error may hide the crash, so a later search must not start from this commit.
      passedAt: outcome.broken
        ? before.passedAt
        : [...new Set([commit, ...before.passedAt])].slice(0, PASSES_KEPT),
      compiledInSearch: before.compiledInSearch,
      lastCrashedAt: before.lastCrashedAt,
    };
  }
  if (crash === null) return before;
  const fresh = {
    crash,
    input: outcome.input,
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
    crashing: { ...((state === "known" && !wasSearched && before.crashing) || fresh), at: commit },
  };
}

function latestCrash({ latest, crashing }: Memory, outcome: Outcome): Memory["latest"] {
  const { state, culprits, report, wasSearched } = outcome;
  if (state === "new" || (state === "known" && wasSearched)) return { culprits, fixes: [], report };
  // A state of release 0.1 has no `latest`.
  const before = latest ?? (crashing && { culprits: crashing.culprits, fixes: [], report: crashing.report });
  return state === "fixed" && before ? { ...before, fixes: culprits } : before;
}

/** A reproducer that has left the corpus keeps its memory, in case it comes back. */
export function afterNight(
  before: NightlyState,
  { commit: { commit } }: Night,
  outcomes: Outcome[],
  date: string,
): NightlyState {
  const memories = new Map<string, Memory>(before.reproducers.map((memory) => [memory.name, memory]));
  for (const outcome of outcomes) {
    const memory = memories.get(outcome.name) ?? { passedAt: [] };
    memories.set(outcome.name, {
      ...remember(memory, outcome, commit),
      compiledInSearch: outcome.compiledInSearch || memory.compiledInSearch,
      latest: latestCrash(memory, outcome),
    });
  }
  const broken = outcomes.filter((row) => row.broken).map(({ name }) => name);
  const states = Object.fromEntries(
    STATES.map((state) => [state, outcomes.filter((row) => row.state === state).map(({ name }) => name)]),
  );
  return {
    version: VERSION,
    reproducers: [...memories].map(([name, memory]) => ({ ...memory, name })),
    nights: [...before.nights, { date, commit, states, broken }].slice(-NIGHTS_KEPT),
  };
}
