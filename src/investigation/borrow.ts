// Gets past untestable commits by applying to them the commit that ends their stretch, the mend.
import { diagnosisOf } from "../crash/same-crash.js";
import { isCrash } from "../crash/types.js";
import type { Edit, Snapshot } from "../git/types.js";
import { shortId } from "../report/format.js";
import { boundaryOf, commitAt, parentsOf } from "../search/graph.js";
import { withEdit } from "./evidence.js";
import { type Inquiry, markOf } from "./inquiry.js";
import { narrow } from "./narrow.js";
import type { Found, Outcome, Stuck } from "./outcome.js";
import { sampleStretch } from "./probing.js";
import type { Line, SearchRecord } from "./types.js";

/** Two breakages may overlap. Each further one costs another search for its edges. */
const MOST_BORROWED = 2;

class Stretch {
  readonly mend: string;
  /** The last commits before it. */
  readonly bases: string[];
  readonly patched: Line;
  private readonly phase: string;

  constructor(
    private readonly inquiry: Inquiry,
    readonly stuck: Stuck,
  ) {
    const { line, situation } = stuck;
    const mend = (this.mend = commitAt(situation.graph, situation.position.top));
    this.bases = boundaryOf(situation.graph, situation.position.candidates);
    this.phase = `searching with ${shortId(mend)} applied`;
    const snapshot = (commit: string): Snapshot =>
      commit === mend ? line.snapshot(mend) : this.edited(commit, "pick");
    this.patched = { ...line, tip: mend, bases: this.bases, presumedOld: [], phase: this.phase, snapshot };
  }

  private edited(commit: string, op: Edit["op"], other = this.mend): Snapshot {
    const { line } = this.stuck;
    return withEdit(line.snapshot(commit), { op, commit: other, path: line.path });
  }

  marks(snapshots: Snapshot[], isProof = false): string[] {
    return this.inquiry
      .verdicts(snapshots, { phase: this.phase, isProof })
      .map((verdict) => markOf(verdict, this.patched));
  }

  /** The mend on the commits before the stretch: where that is new, the mend itself brings the change. */
  control(op: "pick" | "pick-partly"): string[] {
    return this.marks(this.bases.map((base) => this.edited(base, op)));
  }

  /** The commit that began the stretch, and its crash, if it began with another crash. */
  otherCrash(): { first: string; parents: string[]; crash: ReturnType<typeof diagnosisOf> } | undefined {
    const { line, situation } = this.stuck;
    const { graph, position } = situation;
    const crashOf = (at: number): ReturnType<typeof diagnosisOf> | undefined =>
      this.inquiry.seen(line.snapshot(commitAt(graph, at)))?.runs.find(({ kind }) => isCrash(kind));
    const [first = 0] = position.candidates;
    const parents = parentsOf(graph, first);
    const crash = crashOf(first);
    if (line.seeks !== "crash" || !crash || parents.length !== this.bases.length) return undefined;
    return { first: commitAt(graph, first), parents, crash: diagnosisOf(crash) };
  }

  revertCures(commit: string): boolean {
    return this.marks([this.edited(this.stuck.line.tip, "revert", commit)], true)[0] === "old";
  }

  giveUp(likeliest: string[], remark: string): Stuck {
    return { ...this.stuck, ranked: [...new Set([...likeliest, ...this.stuck.ranked])], remarks: [remark] };
  }

  mendIsSuspect(): Stuck {
    const name = shortId(this.mend);
    return this.giveUp(
      [this.mend],
      `Applied before them, ${name} makes the difference by itself, so it cannot be used to test them. It is the likeliest.`,
    );
  }

  recordWith({ olds, news, candidates }: Pick<SearchRecord, "olds" | "news" | "candidates">): SearchRecord {
    const outer = this.stuck.record;
    return {
      ...outer,
      olds: [...new Set([...outer.olds, ...olds])],
      news: [...new Set([...outer.news, ...news])],
      candidates,
    };
  }
}

/** The first of a stretch of other crashes is the culprit only on evidence that its crash is ours in another form. */
function followChangeOfForm(
  inquiry: Inquiry,
  stretch: Stretch,
  other: NonNullable<ReturnType<Stretch["otherCrash"]>>,
): Found | Stuck | undefined {
  const { first, parents, crash } = other;
  const { line, reasons } = stretch.stuck;
  const [patched] = stretch.marks([stretch.patched.snapshot(first)]);
  if (patched === "old") return undefined;
  let control = stretch.control("pick");
  if (control.includes("untestable")) control = stretch.control("pick-partly");
  if (control.includes("new")) return stretch.mendIsSuspect();
  const showsOurs = patched === "new" && !control.includes("untestable");
  if (!showsOurs && !stretch.revertCures(first)) return undefined;
  if (
    stretch
      .marks(
        parents.map((parent) => line.snapshot(parent)),
        true,
      )
      .some((mark) => mark !== "old")
  )
    return undefined;
  const record = stretch.recordWith({ olds: parents, news: [first], candidates: [first] });
  inquiry.candidates = [first];
  return {
    type: "found",
    line,
    commit: first,
    parents,
    borrowed: [],
    earlierForm: { crash, changedAt: stretch.mend },
    reasons,
    record,
  };
}

async function borrow(inquiry: Inquiry, stuck: Stuck, depth: number): Promise<Found | Stuck> {
  const stretch = new Stretch(inquiry, stuck);
  const other = stretch.otherCrash();
  const decided = other && followChangeOfForm(inquiry, stretch, other);
  if (decided !== undefined) return decided;
  if (other === undefined && stretch.control("pick").includes("new")) return stretch.mendIsSuspect();
  const inner = await search(inquiry, stretch.patched, depth + 1);
  if (inner.type === "new-base") return stretch.mendIsSuspect();
  if (inner.type === "found") {
    const borrowed = inner.commit === stretch.mend ? inner.borrowed : [...inner.borrowed, stretch.mend];
    return { ...inner, borrowed, reasons: stuck.reasons, record: stretch.recordWith(inner.record) };
  }
  const name = shortId(stretch.mend);
  const isNarrower = inner.sawOld && inner.ranked.length < stuck.ranked.length;
  if (isNarrower)
    return stretch.giveUp(
      inner.ranked,
      `With ${name} applied, the first ${inner.ranked.length} of the list remain.`,
    );
  return stretch.giveUp(
    other ? [other.first] : [],
    `${name} ends that stretch, but applying it to the others did not decide it.`,
  );
}

/** One search along one line, with all that can be done about untestable commits. */
export async function search(inquiry: Inquiry, line: Line, depth = 0): Promise<Outcome> {
  const outcome = await narrow(inquiry, line);
  if (outcome.type !== "stuck") return outcome;
  const { marks, position } = outcome.situation;
  const hasUntestable = position.candidates.some((at) => marks.get(at) === "untestable");
  const result =
    hasUntestable && inquiry.canEdit && depth < MOST_BORROWED
      ? await borrow(inquiry, outcome, depth)
      : outcome;
  if (result.type === "stuck" && depth === 0) sampleStretch(inquiry, outcome);
  return result;
}
