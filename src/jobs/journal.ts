// What a run knows: the entries of the journal file that still hold, and those that its own jobs add.
import { basename } from "node:path";
import pLimit from "p-limit";
import { itemAt } from "../model/invariant.js";
import type { Job, JobResult } from "../model/job.js";
import type { Limits, Reproducer, Run } from "../model/run.js";
import { type Patch, type Snapshot, snapshotKey } from "../model/snapshot.js";
import { type BuildRecord, type BuildSettings, trustSince, waysOf } from "../model/toolchain.js";
import { Evidence } from "../policy/evidence.js";
import { withoutOverturned } from "../policy/recheck.js";
import { digest } from "../system/digest.js";
import { appendToJournal, type JournalEntry } from "./journal-file.js";
import { runLogName } from "./log-names.js";

type Trial = JournalEntry["trials"][string];

/** What an entry must have been made with to count. */
export interface JournalScope {
  settings: Pick<BuildSettings, "providers" | "timeoutMs" | "clean">;
  patches: Patch[];
  /** Whether a failure that an earlier run saw at this snapshot is to be tried again. */
  retries: (snapshot: Snapshot) => boolean;
}

/** Whether the runs would have gone the same way under these limits. */
function holdsUnder(limits: Limits, { runs, timeoutMs, memoryBytes }: Trial): boolean {
  const fits = (run: Run): boolean =>
    (run.kind === "timeout" ? timeoutMs === limits.timeoutMs : run.durationMs < limits.timeoutMs) &&
    (run.kind === "oom" ? memoryBytes === limits.memoryBytes : run.peakMemoryBytes <= limits.memoryBytes);
  return (timeoutMs === limits.timeoutMs && memoryBytes === limits.memoryBytes) || runs.every(fits);
}

const countBuilds = (entries: JournalEntry[]): number =>
  entries.filter(({ build }) => build.source === "build" && !build.cached).length;

export class Journal {
  private readonly kept: JournalEntry[];
  private readonly added: JournalEntry[] = [];
  /** Jobs end at the same time, and their lines must not mix. */
  private readonly inTurn = pLimit(1);

  /** `stored` is what the file held at the start. */
  constructor(
    private readonly path: string,
    private readonly stored: JournalEntry[],
    private readonly scope: JournalScope,
  ) {
    this.kept = stored
      .filter((entry) => this.isOfThisRecipe(entry) && !this.mayHaveChanged(entry))
      .map((entry) => this.inThisContext(entry));
  }

  /** A build that was made in another context is only a guess. */
  private inThisContext(entry: JournalEntry): JournalEntry {
    const isTrusted = entry.context === this.identity(entry.build, "context");
    return isTrusted ? entry : { ...entry, build: { ...entry.build, trust: undefined } };
  }

  private get entries(): JournalEntry[] {
    return [...this.kept, ...this.added];
  }

  private identity(
    { source }: BuildRecord,
    part: "key" | "releasedKey" | "context",
    providers = this.scope.settings.providers,
  ): string {
    const keys = providers.filter((provider) => provider.source === source).map((each) => each[part]);
    return digest([keys.join(" "), this.scope.patches]);
  }

  private isReleased({ recipe, build }: JournalEntry): boolean {
    return recipe === this.identity(build, "releasedKey");
  }

  private isOfThisRecipe(entry: JournalEntry): boolean {
    return entry.recipe === this.identity(entry.build, "key") || this.isReleased(entry);
  }

  private keyIn(entry: JournalEntry, { key, releasedKey = key }: Reproducer): string {
    return this.isReleased(entry) ? releasedKey : key;
  }

  /** Since an earlier run, a missing tool may have been installed, a limit raised, or a prebuilt compiler published. */
  private mayHaveChanged({ build, snapshot, trials }: JournalEntry): boolean {
    const { settings, retries } = this.scope;
    const hasNoCompiler = build.status === "failed" || build.status === "unavailable";
    const couldNotRun = Object.values(trials).some(({ runs }) =>
      runs.some(({ kind }) => kind === "infrastructure"),
    );
    const hadLessTime = build.timeoutMs !== undefined && build.timeoutMs < settings.timeoutMs;
    return (hasNoCompiler && retries(snapshot)) || build.transient === true || couldNotRun || hadLessTime;
  }

  /** See `Job.notBefore`. */
  get notBefore(): number | undefined {
    return this.entries.reduce((latest, { notBefore = 0 }) => Math.max(latest, notBefore), 0) || undefined;
  }

  /** Builds that ran for this output folder, in any run. */
  get builds(): number {
    return countBuilds(this.stored) + this.newBuilds;
  }

  get newBuilds(): number {
    return countBuilds(this.added);
  }

  /** Why nothing of the earlier runs in this folder counts, if that is so. */
  changedSinceLastRun(reproducer: Reproducer): "recipe" | "reproducer" | undefined {
    if (this.stored.length > 0 && !this.stored.some((entry) => this.isOfThisRecipe(entry))) return "recipe";
    const withRuns = this.stored.filter(({ trials }) => Object.keys(trials).length > 0);
    return withRuns.length > 0 && !withRuns.some((entry) => this.keyIn(entry, reproducer) in entry.trials)
      ? "reproducer"
      : undefined;
  }

  evidence(reproducer: Reproducer): Evidence {
    const { settings } = this.scope;
    const { notBefore } = this;
    const observations = this.entries.flatMap((entry, at) => {
      const { snapshot, build, trials, logDir, compilerVersion, isRetry, isRecheck } = entry;
      const key = this.keyIn(entry, reproducer);
      const trial = trials[key];
      const runs = trial && holdsUnder(reproducer.conditions, trial) ? trial.runs : [];
      // A build that failed holds for every reproducer. One that worked says nothing until this one has run on it.
      if (build.status === "ready" && runs.length === 0) return [];
      const isEarlier =
        at < this.kept.length ||
        (build.status === "failed" && build.cached && !build.transient && !isRetry && !isRecheck);
      return [
        {
          snapshot,
          build: { ...build, trust: trustSince(build, notBefore) },
          runs,
          logDir,
          runLog: runLogName({ key }),
          version: compilerVersion,
          isEarlier,
          isRetry,
          isRecheck,
        },
      ];
    });
    return new Evidence(withoutOverturned(observations), waysOf(settings), settings.clean !== "always");
  }

  /** What the reproducer was first seen to take from a toolchain: see reproducer/uses-build.ts. */
  usesOf({ key }: Reproducer): string[] | undefined {
    const found = this.entries.flatMap(({ trials }) => (trials[key]?.uses ? [trials[key].uses] : []));
    return found.find(({ length }) => length > 0) ?? found[0];
  }

  entriesFor(snapshot: Snapshot): JournalEntry[] {
    return this.entries.filter((entry) => snapshotKey(entry.snapshot) === snapshotKey(snapshot));
  }

  /** What the builds had to tell the user. */
  notes(): string[] {
    return [...new Set(this.entries.flatMap(({ build }) => build.notes))];
  }

  /** `providers` are those of the job, if an earlier run started it. */
  async record(
    job: Pick<Job, "snapshot" | "trials" | "logDir" | "isRetry" | "isRecheck" | "notBefore">,
    { build, runs, uses, version, isNative, trace }: JobResult,
    providers = this.scope.settings.providers,
  ): Promise<void> {
    const trials = job.trials.flatMap(({ key, conditions: { timeoutMs, memoryBytes } }) =>
      runs[key] ? [[key, { timeoutMs, memoryBytes, runs: runs[key], uses: uses?.[key] }] as const] : [],
    );
    const entry = {
      recipe: this.identity(build, "key", providers),
      context: this.identity(build, "context", providers),
      isRetry: job.isRetry,
      isRecheck: job.isRecheck,
      notBefore: job.notBefore,
      snapshot: job.snapshot,
      build,
      trials: Object.fromEntries(trials),
      logDir: `logs/${basename(job.logDir)}`,
      compilerVersion: version,
      isNative,
      trace: trace && { ...trace, key: itemAt(job.trials, 0).key },
    };
    await this.append(entry);
  }

  async append(entry: Omit<JournalEntry, "version">): Promise<void> {
    this.added.push(this.inThisContext(await this.inTurn(() => appendToJournal(this.path, entry))));
  }
}
