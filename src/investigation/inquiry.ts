import type { Way } from "../build/types.js";
import type { Diagnosis } from "../crash/types.js";
import type { Snapshot } from "../git/types.js";
import type { Graph } from "../search/graph.js";
import type { Mark, Marks } from "../search/position.js";
import { type Observation, snapshotKey } from "./evidence.js";
import { judge, type Standard, type Verdict } from "./judge.js";
import { EvidenceNeeded, type Line, type Want, type World } from "./types.js";

interface Asking {
  phase: string;
  isProof?: boolean;
  /** Worth starting if jobs are idle. */
  spare?: Snapshot[];
  /** Set in the middle of a search, whose probes should go on. */
  isAside?: boolean;
}

export function markOf(verdict: Verdict, { seeks }: Pick<Line, "seeks">): Mark {
  if (verdict === "untestable") return verdict;
  return (verdict === "bad") === (seeks === "crash") ? "new" : "old";
}

/** The evidence, read by the standard that the bad ref has set. It lasts for one decision. */
export class Inquiry {
  readonly notes: string[] = [];
  /** Where the culprit is, as far as this decision has come. */
  candidates: string[] = [];
  /** The good ref's error, if a culprit's parent rejects the input with another. */
  expectedError?: Diagnosis;
  /** False once a prebuilt compiler has behaved unlike our build of the same commit. */
  readonly trustsPrebuilt: boolean;

  constructor(
    readonly world: World,
    readonly standard: Standard,
    readonly crash: Diagnosis,
  ) {
    const { evidence } = world;
    this.trustsPrebuilt = !evidence.all().some(({ snapshot }) => {
      const verdicts = [evidence.built(snapshot), evidence.fetched(snapshot)].map(
        (seen) => seen && judge(seen, standard),
      );
      return verdicts.includes("good") && verdicts.includes("bad");
    });
  }

  /** With only prebuilt compilers, nothing can be reverted or applied. */
  get canEdit(): boolean {
    return this.world.question.ways.at(-1) !== "fetch";
  }

  /** Slow runs may have been repeated less than the rate asks, and the stated chance allows for that. */
  flakiness(): Standard["flakiness"] {
    const { flakiness } = this.standard;
    if (flakiness === null) return null;
    const goods = this.world.evidence.all().filter((seen) => judge(seen, this.standard, true) === "good");
    const passes = Math.min(flakiness.passesRequired, ...goods.map(({ runs }) => runs.length));
    return {
      ...flakiness,
      passesRequired: passes,
      missChance: flakiness.missChance ** (passes / flakiness.passesRequired),
    };
  }

  seen(snapshot: Snapshot): Observation | undefined {
    const { evidence } = this.world;
    if (!this.canEdit) return evidence.fetched(snapshot);
    return this.trustsPrebuilt ? evidence.best(snapshot) : evidence.built(snapshot);
  }

  /** What is still to be run for a verdict: one job, or none. */
  want(snapshot: Snapshot, isProof = false, only?: Way): Want[] {
    const seen = only === "build" ? this.world.evidence.built(snapshot) : this.seen(snapshot);
    const repeats = judge(seen, this.standard, isProof);
    if (typeof repeats === "string") return [];
    const source =
      seen?.build.source ?? only ?? (snapshot.edits.length > 0 || !this.trustsPrebuilt ? "build" : undefined);
    return [{ snapshot, repeats, ways: this.world.question.ways.filter((way) => way === (source ?? way)) }];
  }

  ask(wanted: Want[], phase: string, cancelsOthers: boolean, roundsLeft: number | null = null): never {
    throw new EvidenceNeeded({ wanted, phase, cancelsOthers, roundsLeft, candidates: this.candidates });
  }

  /** The verdict on each snapshot. It asks for those that are not known. */
  verdicts(snapshots: Snapshot[], { phase, isProof, spare = [], isAside }: Asking): Verdict[] {
    const wanted = snapshots.flatMap((snapshot) => this.want(snapshot, isProof));
    if (wanted.length > 0)
      this.ask([...wanted, ...spare.flatMap((snapshot) => this.want(snapshot, true))], phase, !isAside);
    return snapshots.map((snapshot) => judge(this.seen(snapshot), this.standard, isProof) as Verdict);
  }

  verdict(snapshot: Snapshot, asking: Asking): Verdict {
    return this.verdicts([snapshot], asking)[0] ?? "untestable";
  }

  /** The index of the commit that a snapshot tests, if it is a snapshot of this line. */
  placeOf(snapshot: Snapshot, line: Line, graph: Graph): number[] {
    const key = snapshotKey(snapshot);
    const commit = [snapshot.commit, ...snapshot.edits.map((edit) => edit.commit), line.tip].find(
      (each) => graph.index.has(each) && snapshotKey(line.snapshot(each)) === key,
    );
    return [graph.index.get(commit ?? "") ?? []].flat();
  }

  /** The verdicts along a line, and the commits that have a build but need more runs. */
  marks(line: Line, graph: Graph): { marks: Marks; unsure: number[] } {
    const marks: Marks = new Map();
    const unsure: number[] = [];
    for (const observation of this.world.evidence.all()) {
      if (observation !== this.seen(observation.snapshot) || observation.build.status === "unavailable")
        continue;
      const verdict = judge(observation, this.standard);
      for (const at of this.placeOf(observation.snapshot, line, graph)) {
        if (typeof verdict === "string") marks.set(at, markOf(verdict, line));
        else unsure.push(at);
      }
    }
    return { marks, unsure };
  }
}
