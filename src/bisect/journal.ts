// All that was observed, one JSON line for each job. It is only appended to, and it is a bisection's only state.
import { appendFile, readFile } from "node:fs/promises";
import { z } from "zod";
import { KINDS } from "../crash/types.js";
import { InputError } from "../errors.js";

const VERSION = 1;

const commit = z.string().regex(/^[0-9a-f]{40,64}$/);
const place = { function: z.string().optional(), line: z.number().optional() };

export const diagnosisSchema = z.object({
  kind: z.enum(KINDS),
  message: z.string(),
  frames: z.array(z.object({ ...place, file: z.string().optional(), module: z.string().optional() })),
  site: z.object({ ...place, file: z.string() }).optional(),
  pass: z.string().optional(),
});

const runSchema = diagnosisSchema.extend({
  exitCode: z.number().nullable(),
  signal: z.string().nullable(),
  durationMs: z.number(),
  peakMemoryBytes: z.number(),
  matched: z.boolean().optional(),
  missingCompiler: z.boolean().optional(),
});

const entrySchema = z.object({
  version: z.literal(VERSION),
  /** Identifies how the toolchain was made, with the user's patches. */
  recipe: z.string(),
  snapshot: z.object({
    commit,
    edits: z.array(
      z.object({ op: z.enum(["pin", "revert", "pick", "pick-partly"]), commit, path: z.string() }),
    ),
  }),
  build: z.object({
    status: z.enum(["ready", "failed", "unavailable", "stopped", "conflicts"]),
    source: z.enum(["fetch", "build", "checkout"]),
    cached: z.boolean(),
    durationMs: z.number(),
    error: z.string().optional(),
    transient: z.boolean().optional(),
    timeoutMs: z.number().optional(),
    notes: z.array(z.string()),
  }),
  /** By the key of the reproducer. */
  trials: z.record(
    z.string(),
    z.object({ timeoutMs: z.number(), memoryBytes: z.number(), runs: z.array(runSchema) }),
  ),
  logDir: z.string().regex(/^logs\/[\w-]+$/),
  compilerVersion: z.string().optional(),
});

export type JournalEntry = z.infer<typeof entrySchema>;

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
    if ((z.object({ version: z.number() }).safeParse(data).data?.version ?? 0) > VERSION) {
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
