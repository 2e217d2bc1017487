// Where snapshots are built and tried: one output folder with its journal and private clone, and one recipe.
import { join } from "node:path";
import pLimit from "p-limit";
import { listEntries } from "../build/entries.js";
import { withToolchain } from "../build/toolchain.js";
import type { BuildRecord, BuildSettings, Toolchain, Way } from "../build/types.js";
import type { Clone } from "../git/clone.js";
import { materialise, variantOf } from "../git/snapshots.js";
import { SubmoduleMissing } from "../git/submodules.js";
import type { Edit, Patch, Snapshot, Sources } from "../git/types.js";
import { Evidence, plain, snapshotKey } from "../investigation/evidence.js";
import { PATIENCE_MS } from "../investigation/judge.js";
import type { Want } from "../investigation/types.js";
import type { Limits, Reproducer, Run } from "../oracle/types.js";
import { digest } from "../storage/digest.js";
import type { Job, JobResult, Runner } from "./job.js";
import { appendToJournal, type JournalEntry } from "./journal.js";

/** The machine is at fault. That says nothing about a commit, and the same command goes on once it is mended. */
export class MachineFault extends Error {
  override readonly name = "MachineFault";
}

export interface LabParts {
  out: string;
  clone: Clone;
  settings: BuildSettings;
  patches: Patch[];
  runner: Runner;
  /** What the journal held at the start. */
  journal: JournalEntry[];
  /** Whether a failure that an earlier run saw at this snapshot is to be tried again. */
  retries: (snapshot: Snapshot) => boolean;
}

export const journalPath = (out: string): string => join(out, "journal.jsonl");

/** Whether the runs would have gone the same way under these limits. */
function holdUnder(
  limits: Limits,
  { runs, timeoutMs, memoryBytes }: JournalEntry["trials"][string],
): boolean {
  const fits = (run: Run): boolean =>
    (run.kind === "timeout" ? timeoutMs === limits.timeoutMs : run.durationMs < limits.timeoutMs) &&
    (run.kind === "oom" ? memoryBytes === limits.memoryBytes : run.peakMemoryBytes <= limits.memoryBytes);
  return (timeoutMs === limits.timeoutMs && memoryBytes === limits.memoryBytes) || runs.every(fits);
}

export class Lab {
  readonly ways: Way[];
  /** Builds that ran for this folder, and those of them that ran since it was opened. */
  builds: number;
  newBuilds = 0;
  private readonly entries: JournalEntry[];
  private readonly sources = new Map<string, Promise<Sources | null>>();
  /** Submodules are fetched into one clone, and lines go into one journal. */
  private readonly inTurn = pLimit(1);
  private cachedOrigins = new Map<string, string[]>();

  constructor(readonly parts: LabParts) {
    const { settings, journal, retries } = parts;
    this.ways = (["fetch", "build"] as const).filter((way) => settings.recipe[way] !== undefined);
    this.builds = journal.filter(({ build }) => wasBuilt(build)).length;
    // A missing tool may have been installed since, a limit raised, and a prebuilt compiler published.
    this.entries = journal.filter(({ recipe, build, snapshot, trials }) => {
      const isRetried =
        build.status === "failed" || build.status === "unavailable" ? retries(snapshot) : false;
      const couldNotRun = Object.values(trials).some(({ runs }) =>
        runs.some(({ kind }) => kind === "infrastructure"),
      );
      const hadLessTime = (build.timeoutMs ?? Infinity) < settings.timeoutMs;
      return (
        recipe === this.recipeKey(build) && !isRetried && !build.transient && !couldNotRun && !hadLessTime
      );
    });
  }

  private recipeKey({ source }: BuildRecord): string {
    return digest([this.parts.settings.keys[source === "fetch" ? "fetch" : "build"], this.parts.patches]);
  }

  /** Whether the journal was written with this recipe, and with this reproducer. */
  remembers({ key }: Reproducer): { recipe: boolean; reproducer: boolean } {
    const { journal } = this.parts;
    const withRuns = journal.filter(({ trials }) => Object.keys(trials).length > 0);
    return {
      recipe: journal.length === 0 || journal.some(({ recipe, build }) => recipe === this.recipeKey(build)),
      reproducer: withRuns.length === 0 || withRuns.some(({ trials }) => key in trials),
    };
  }

  evidence({ key, conditions }: Reproducer): Evidence {
    const observations = this.entries.flatMap(({ snapshot, build, trials, logDir, compilerVersion }) => {
      const trial = trials[key];
      const runs = trial && holdUnder(conditions, trial) ? trial.runs : [];
      return build.status === "ready" && runs.length === 0
        ? []
        : [{ snapshot, build, runs, logDir, version: compilerVersion }];
    });
    return new Evidence(observations);
  }

  notes(): string[] {
    return [...new Set(this.entries.flatMap(({ build }) => build.notes))];
  }

  async surveyCache(): Promise<void> {
    const { settings, retries } = this.parts;
    this.cachedOrigins = new Map();
    for (const { recipe, variant, origin, error } of await listEntries(settings.cacheDir)) {
      if (
        !this.ways.some((way) => settings.keys[way] === recipe) ||
        (error !== undefined && retries(plain(origin)))
      )
        continue;
      this.cachedOrigins.set(variant, [...(this.cachedOrigins.get(variant) ?? []), origin]);
    }
  }

  cached(edits: Edit[]): string[] {
    return this.cachedOrigins.get(variantOf(edits, this.parts.patches)) ?? [];
  }

  sourcesOf(snapshot: Snapshot): Promise<Sources | null> {
    const key = snapshotKey(snapshot);
    const made =
      this.sources.get(key) ?? this.inTurn(() => materialise(this.parts.clone, snapshot, this.parts.patches));
    this.sources.set(key, made);
    return made;
  }

  private logDir({ commit, edits }: Snapshot, ways: Way[]): string {
    const variant = edits.length > 0 ? `-${variantOf(edits, []).slice(0, 6)}` : "";
    return `logs/${commit.slice(0, 12)}${variant}${ways.join() === "fetch" ? "-prebuilt" : ""}`;
  }

  /** Builds the snapshot and runs the reproducer on it. Each companion that has not met this build runs once too. */
  async perform(
    { snapshot, ways, repeats }: Want,
    reproducer: Reproducer,
    companions: Reproducer[],
    signal: AbortSignal,
  ): Promise<void> {
    const { settings, out, retries } = this.parts;
    const unbuilt = (status: "conflicts" | "failed", error: string): Promise<void> =>
      this.record(
        { snapshot, ways, trials: [] },
        {
          build: {
            status,
            error,
            transient: status === "failed",
            source: ways.at(-1) ?? "checkout",
            cached: true,
            durationMs: 0,
            notes: [],
          },
          runs: {},
        },
      );
    let sources: Sources | null;
    try {
      sources = await this.sourcesOf(snapshot);
    } catch (error) {
      if (error instanceof SubmoduleMissing) return unbuilt("failed", error.message);
      throw error;
    }
    if (sources === null) return unbuilt("conflicts", "");
    const earlier = this.entries.filter((entry) => snapshotKey(entry.snapshot) === snapshotKey(snapshot));
    const others = companions.filter(
      ({ key }) => key !== reproducer.key && !earlier.some(({ trials }) => key in trials),
    );
    const job = {
      snapshot,
      sources,
      settings,
      ways,
      retryFailed: retries(snapshot),
      logDir: join(out, this.logDir(snapshot, ways)),
      trials: [
        { ...reproducer, ...repeats },
        ...others.map((other) => ({ ...other, runs: 1, patienceMs: PATIENCE_MS })),
      ],
      asksVersion: repeats.until === undefined && !earlier.some(({ compilerVersion }) => compilerVersion),
    };
    await this.run({ id: digest([job, earlier.length]), ...job }, signal);
  }

  async run(job: Job, signal: AbortSignal): Promise<void> {
    const result = await this.parts.runner.run(job, signal);
    if (result.build.status === "stopped") throw new MachineFault(result.build.error);
    await this.record(job, result);
  }

  private async record(
    job: Pick<Job, "snapshot" | "ways" | "trials">,
    { build, runs, version }: JobResult,
  ): Promise<void> {
    const trials = job.trials.flatMap(({ key, conditions: { timeoutMs, memoryBytes } }) =>
      runs[key] ? [[key, { timeoutMs, memoryBytes, runs: runs[key] }] as const] : [],
    );
    const entry = {
      recipe: this.recipeKey(build),
      snapshot: job.snapshot,
      build,
      trials: Object.fromEntries(trials),
      logDir: this.logDir(job.snapshot, job.ways),
      compilerVersion: version,
    };
    this.entries.push(await this.inTurn(() => appendToJournal(journalPath(this.parts.out), entry)));
    this.builds += Number(wasBuilt(build));
    this.newBuilds += Number(wasBuilt(build));
  }

  /** Lends a snapshot's toolchain on this machine. Undefined if it cannot be had. */
  async lend<T>(
    snapshot: Snapshot,
    signal: AbortSignal,
    use: (toolchain: Toolchain) => Promise<T>,
  ): Promise<T | undefined> {
    const sources = await this.sourcesOf(snapshot);
    if (sources === null) return undefined;
    const logFile = join(this.parts.out, this.logDir(snapshot, this.ways), "build.log");
    return (
      await withToolchain(
        { sources, settings: this.parts.settings, ways: this.ways, retryFailed: false, logFile, signal },
        use,
      )
    ).value;
  }
}

function wasBuilt({ source, cached }: BuildRecord): boolean {
  return source === "build" && !cached;
}
