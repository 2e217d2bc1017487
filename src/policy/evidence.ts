import type { Run } from "../model/run.js";
import { type Snapshot, snapshotKey } from "../model/snapshot.js";
import type { BuildRecord, Way } from "../model/toolchain.js";

/** What one reproducer did on one build of a snapshot. */
export interface Observation {
  snapshot: Snapshot;
  build: BuildRecord;
  runs: Run[];
  /** Relative to the output folder. */
  logDir: string;
  /** The name of the reproducer's log in that folder. */
  runLog: string;
  version?: string;
  /** All of it was seen by an earlier run of crashbisect. */
  isEarlier?: boolean;
  /** It was made to replace an earlier run's failure. */
  isRetry?: boolean;
  /** It repeats a stored run, and `hasOverturned` if it ended otherwise: see recheck.ts. */
  isRecheck?: boolean;
  hasOverturned?: boolean;
}

/** Whether the compiler may not have been its commit's. That an edit conflicts is known without any build. */
export function isGuess({ build }: Observation): boolean {
  return build.trust === undefined && build.status !== "conflicts";
}

const keyOf = (snapshot: Snapshot, isPrebuilt: boolean): string => `${isPrebuilt} ${snapshotKey(snapshot)}`;

function merge(first: Observation | undefined, next: Observation): Observation {
  if (first === undefined) return next;
  return {
    ...next,
    // A later job finds the build in the cache. The first record is the one that says how it was made.
    build: first.build.status === next.build.status ? first.build : next.build,
    runs: [...first.runs, ...next.runs],
    version: next.version ?? first.version,
    isEarlier: next.isEarlier && first.isEarlier,
  };
}

/**
 * The journal as the policy reads it. All jobs on one compiler are merged into one observation, in the order of first
 * attempt. A snapshot can have several compilers, whose runs are kept apart: a prebuilt one may be configured otherwise
 * than our build, and a guess may be stale. Where there is a trusted one, the guess does not count.
 */
export class Evidence {
  private readonly compilers = new Map<string, { guess?: Observation; trusted?: Observation }>();
  /** False if only prebuilt compilers exist. Then no commit can be reverted or cherry-picked either. */
  readonly canBuild: boolean;

  constructor(
    private readonly observations: Observation[],
    private readonly ways: Way[],
    readonly usesGuesses = true,
  ) {
    this.canBuild = ways.length === 0 || ways.includes("build");
    for (const next of observations) {
      const key = keyOf(next.snapshot, next.build.source === "fetch");
      const known = next.isRetry ? undefined : this.compilers.get(key);
      const kind = isGuess(next) ? "guess" : "trusted";
      this.compilers.set(key, { ...known, [kind]: merge(known?.[kind], next) });
    }
  }

  /** Whether runs were dropped, because one of them ended otherwise when it was repeated. */
  get isOverturned(): boolean {
    return this.observations.some(({ hasOverturned }) => hasOverturned);
  }

  withoutGuesses(): Evidence {
    return new Evidence(this.observations, this.ways, false);
  }

  /** The same evidence, with each job's observation read otherwise. */
  mapped(read: (seen: Observation) => Observation): Evidence {
    return new Evidence(this.observations.map(read), this.ways, this.usesGuesses);
  }

  private counting(key: string): Observation | undefined {
    const known = this.compilers.get(key);
    return known?.trusted ?? (this.usesGuesses ? known?.guess : undefined);
  }

  /** The observations that count. */
  all(): Observation[] {
    return [...this.compilers.keys()].flatMap((key) => this.counting(key) ?? []);
  }

  /** What each job saw, whether it counts or not. */
  byJob(): Observation[] {
    return this.observations;
  }

  /** Every run, whether it counts or not, in the order in which their jobs ended. */
  runsInOrder(): { snapshot: Snapshot; run: Run }[] {
    return this.observations.flatMap(({ snapshot, runs }) => runs.map((run) => ({ snapshot, run })));
  }

  /** Every observation, whether it counts or not. */
  withGuesses(): Observation[] {
    return [...this.compilers.values()].flatMap(({ guess, trusted }) => [guess ?? [], trusted ?? []].flat());
  }

  /** The guesses that have been checked by a trusted compiler. */
  checkedGuesses(): { guess: Observation; trusted: Observation }[] {
    return [...this.compilers.values()].flatMap(({ guess, trusted }) =>
      guess && trusted ? [{ guess, trusted }] : [],
    );
  }

  built(snapshot: Snapshot): Observation | undefined {
    return this.counting(keyOf(snapshot, false));
  }

  prebuilt(snapshot: Snapshot): Observation | undefined {
    return this.counting(keyOf(snapshot, true));
  }

  /**
   * The observation that counts: that of our own build, or else of a prebuilt compiler. That there is no prebuilt
   * compiler is the last word on a commit only where we cannot build it. Otherwise it is still to be tested.
   */
  at(snapshot: Snapshot): Observation | undefined {
    const prebuilt = this.prebuilt(snapshot);
    return (
      this.built(snapshot) ?? (prebuilt?.build.status === "ready" || !this.canBuild ? prebuilt : undefined)
    );
  }
}
