import type { BuildRecord } from "../build/types.js";
import type { Edit, Snapshot } from "../git/types.js";
import type { Run } from "../oracle/types.js";

/** What one reproducer did on one build of a snapshot. */
export interface Observation {
  snapshot: Snapshot;
  build: BuildRecord;
  runs: Run[];
  /** Relative to the output folder. */
  logDir: string;
  version?: string;
}

export const plain = (commit: string): Snapshot => ({ commit, edits: [] });

export function snapshotKey({ commit, edits }: Snapshot): string {
  return [commit, ...edits.map((edit) => `${edit.op} ${edit.commit} ${edit.path}`)].join("\n");
}

/** Pins come first, from the outside in. Of two borrowed commits the later borrowed is the older, so it goes first. */
export function withEdit({ commit, edits }: Snapshot, edit: Edit): Snapshot {
  const rank = ({ op }: Edit): number => ["pin", "pick-partly", "pick", "revert"].indexOf(op);
  const all = edit.op.startsWith("pick") ? [edit, ...edits] : [...edits, edit];
  return { commit, edits: all.sort((a, b) => rank(a) - rank(b)) };
}

/** All observations, one for each snapshot and source of its compiler, in the order of first attempt. */
export class Evidence {
  private readonly merged = new Map<string, Observation>();

  constructor(observations: Observation[]) {
    for (const next of observations) {
      const key = `${next.build.source === "fetch"} ${snapshotKey(next.snapshot)}`;
      const first = this.merged.get(key);
      const build = first?.build.status === next.build.status ? first.build : next.build;
      this.merged.set(key, {
        ...next,
        build,
        runs: [...(first?.runs ?? []), ...next.runs],
        version: next.version ?? first?.version,
      });
    }
  }

  all(): Observation[] {
    return [...this.merged.values()];
  }

  built(snapshot: Snapshot): Observation | undefined {
    return this.merged.get(`false ${snapshotKey(snapshot)}`);
  }

  fetched(snapshot: Snapshot): Observation | undefined {
    return this.merged.get(`true ${snapshotKey(snapshot)}`);
  }

  /** Our own build if there is one, else a prebuilt one. */
  best(snapshot: Snapshot): Observation | undefined {
    const fetched = this.fetched(snapshot);
    return this.built(snapshot) ?? (fetched?.build.status === "ready" ? fetched : undefined);
  }
}
