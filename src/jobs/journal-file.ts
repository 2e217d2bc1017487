// All that was observed, one JSON line for each job. It is only appended to, and it is a bisection's only state.
import { appendFile, readFile } from "node:fs/promises";
import { z } from "zod";
import { KINDS } from "../model/diagnosis.js";
import { InputError } from "../model/errors.js";
import { coverageSchema, traceSchema } from "./coverage-schema.js";
import { TRUSTS } from "../model/toolchain.js";

const VERSION = 1;

const commit = z.string().regex(/^[0-9a-f]{40,64}$/);
const place = { function: z.string().optional(), line: z.number().optional() };

export const diagnosisSchema = z.object({
  kind: z.enum(KINDS),
  message: z.string(),
  frames: z.array(z.object({ ...place, file: z.string().optional(), module: z.string().optional() })),
  site: z.object({ ...place, file: z.string() }).optional(),
  pass: z.string().optional(),
  cause: z.string().optional(),
  inputPlace: z.string().optional(),
});

const runSchema = diagnosisSchema.extend({
  exitCode: z.number().nullable(),
  signal: z.string().nullable(),
  durationMs: z.number(),
  peakMemoryBytes: z.number(),
  matched: z.boolean().optional(),
  errorPlaces: z.array(z.string()).optional(),
  missingCompiler: z.boolean().optional(),
  program: z.object({ ending: z.string(), output: z.string(), digest: z.string() }).optional(),
  unknownOptions: z.array(z.string()).optional(),
  printed: diagnosisSchema.optional(),
  cpuMs: z.number().optional(),
});

const entrySchema = z.object({
  version: z.literal(VERSION),
  /** Identifies how the toolchain was made, with the user's patches. */
  recipe: z.string(),
  /** The build's `trust` holds only in this context: see `ProviderIdentity`. */
  context: z.string().optional(),
  /** It replaces the lines before it on this snapshot, for the reproducers that it ran or, if it ran none, for all. */
  isRetry: z.boolean().optional(),
  isRecheck: z.boolean().optional(),
  /** See `Job.notBefore`. The latest of these holds for every line. */
  notBefore: z.number().optional(),
  snapshot: z.object({
    commit,
    edits: z.array(
      z.object({ op: z.enum(["pin", "revert", "pick", "pick-partly", "unpatch"]), commit, path: z.string() }),
    ),
  }),
  build: z.object({
    status: z.enum(["ready", "failed", "unavailable", "stopped", "conflicts"]),
    source: z.enum(["fetch", "build", "checkout"]),
    cached: z.boolean(),
    trust: z.enum(TRUSTS).optional(),
    startedAt: z.number().optional(),
    durationMs: z.number(),
    error: z.string().optional(),
    transient: z.boolean().optional(),
    missingSubmodules: z.array(z.string()).optional(),
    timeoutMs: z.number().optional(),
    notes: z.array(z.string()),
  }),
  /** By the key of the reproducer. */
  trials: z.record(
    z.string(),
    z.object({
      timeoutMs: z.number(),
      memoryBytes: z.number(),
      runs: z.array(runSchema),
      uses: z.array(z.string()).optional(),
    }),
  ),
  logDir: z.string().regex(/^logs\/[\w-]+$/),
  compilerVersion: z.string().optional(),
  isNative: z.boolean().optional(),
  trace: traceSchema.optional(),
  coverage: coverageSchema.optional(),
});

export type JournalEntry = z.infer<typeof entrySchema>;

const newerSchema = z.object({ version: z.number().gt(VERSION) });

/** A line that a kill cut short, or that is damaged, is left out: its job is done again, from the cache. */
export function parseJournal(text: string, path: string): { entries: JournalEntry[]; damaged: number } {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const entries = lines.flatMap((line) => {
    let data: unknown;
    try {
      data = JSON.parse(line);
    } catch {
      return [];
    }
    if (newerSchema.safeParse(data).success) {
      throw new InputError(`${path} was written by a newer crashbisect.`, "Upgrade, or name another folder.");
    }
    return entrySchema.safeParse(data).data ?? [];
  });
  return { entries, damaged: lines.length - entries.length };
}

export async function readJournal(path: string): Promise<ReturnType<typeof parseJournal>> {
  return parseJournal(await readFile(path, "utf8").catch(() => ""), path);
}

export async function appendToJournal(
  path: string,
  entry: Omit<JournalEntry, "version">,
): Promise<JournalEntry> {
  const whole = { version: VERSION, ...entry } as const;
  // The leading line break parts it from what a kill may have left unfinished.
  await appendFile(path, `\n${JSON.stringify(whole)}`);
  return whole;
}
