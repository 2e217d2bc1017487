// Gets past untestable commits. Where git would stop, the first new commit comes right after an untestable stretch:
//
//   good ── X ── X ── X ── fix ── bad      the X commits do not build, or fail in another way, until `fix`
//
// So we borrow `fix`: we cherry-pick it onto the X commits, and search them again. The danger is that `fix` brings our
// crash as well. Then every X would crash with it, and the first of them would be blamed. To see that, `fix` is also
// cherry-picked onto the last commit before the stretch, which is known to be good and must stay so. "Fix" here means
// what makes commits testable again. It is not the fix of our crash, which fix.ts looks for.
import { diagnosisOf } from "../diagnosis/same-crash.js";
import { type Diagnosis, isCrash } from "../model/diagnosis.js";
import { itemAt } from "../model/invariant.js";
import { type Edit, type Snapshot, withEdit } from "../model/snapshot.js";
import { boundaryOf, commitAt, parentsOf } from "../search/graph.js";
import type { Mark } from "../search/position.js";
import { chooseSamples } from "../search/probes.js";
import { count, shortId } from "../text/format.js";
import {
  type Bisection,
  type BisectOutcome,
  type BisectRecord,
  type Found,
  markOf,
  type Stuck,
} from "./bisection.js";
import { narrow } from "./narrow.js";
import { askForProbes } from "./probing.js";
import { Verdicts } from "./verdicts.js";

/** Two breakages may overlap, and need a fix each. Every further one costs a search for where it starts and ends. */
const MOST_BORROWED = 2;

interface Stretch {
  stuck: Stuck;
  /** The commit that ends the stretch. */
  fix: string;
  /** The last commits before the stretch. */
  bases: string[];
  /** The bisection of the stretch, with the fix cherry-picked onto each commit. */
  withFix: Bisection;
}

function edited({ snapshot, path }: Bisection, commit: string, op: Edit["op"], other: string): Snapshot {
  return withEdit(snapshot(commit), { op, commit: other, path });
}

function stretchOf(stuck: Stuck): Stretch {
  const { bisection, state } = stuck;
  const fix = commitAt(state.graph, state.position.top);
  const bases = boundaryOf(state.graph, state.position.candidates);
  const snapshot = (commit: string): Snapshot =>
    commit === fix ? bisection.snapshot(fix) : edited(bisection, commit, "pick", fix);
  const phase = `searching with ${shortId(fix)} applied`;
  return { stuck, fix, bases, withFix: { ...bisection, tip: fix, bases, presumedOld: [], phase, snapshot } };
}

function marksIn({ withFix }: Stretch, verdicts: Verdicts, snapshots: Snapshot[], isProof = false): Mark[] {
  return verdicts.ofAll(snapshots, { phase: withFix.phase, isProof }).map((each) => markOf(each, withFix));
}

/** What the commits before the stretch do with the fix. If one is new, the fix brings the change by itself. */
function fixAlone(stretch: Stretch, verdicts: Verdicts, op: "pick" | "pick-partly"): Mark[] {
  const { stuck, bases, fix } = stretch;
  const snapshots = bases.map((base) => edited(stuck.bisection, base, op, fix));
  return marksIn(stretch, verdicts, snapshots);
}

function giveUp({ stuck }: Stretch, likeliest: string[], remark: string): Stuck {
  return { ...stuck, ranked: [...new Set([...likeliest, ...stuck.ranked])], remarks: [remark] };
}

/** The fix is not named as the culprit, because its own parent cannot be tested and may have the crash too. */
function suspectTheFix(stretch: Stretch): Stuck {
  return giveUp(
    stretch,
    [stretch.fix],
    `Applied before them, ${shortId(stretch.fix)} makes the difference by itself, so it cannot be used to test them. It is the likeliest.`,
  );
}

/** The record of the bisection that got stuck, with what the search of the stretch added. */
function mergedRecord(
  { stuck }: Stretch,
  inner: Pick<BisectRecord, "olds" | "news" | "candidates">,
): BisectRecord {
  return {
    ...stuck.record,
    olds: [...new Set([...stuck.record.olds, ...inner.olds])],
    news: [...new Set([...stuck.record.news, ...inner.news])],
    candidates: inner.candidates,
  };
}

interface OtherCrash {
  /** The first commit of the stretch. */
  commit: string;
  parents: string[];
  crash: Diagnosis;
}

/** Undefined unless the stretch begins at one commit, and that crashes in another way. */
function otherCrashAtStart({ stuck, bases }: Stretch, verdicts: Verdicts): OtherCrash | undefined {
  const { bisection, state } = stuck;
  const first = itemAt(state.position.candidates, 0);
  const [commit, parents] = [commitAt(state.graph, first), parentsOf(state.graph, first)];
  const run = verdicts.runsAt(bisection.snapshot(commit)).find(({ kind }) => isCrash(kind));
  // The first commit's parents are always among the bases. If there are more bases, other branches lead into the
  // stretch too, and no one commit is its start.
  if (bisection.seeks !== "crash" || run === undefined || parents.length !== bases.length) return undefined;
  return { commit, parents, crash: diagnosisOf(run) };
}

/**
 * The other crash may be ours in an earlier form, as when `fix` only renames a function on its stack:
 *
 *   good ── A ── X ── X ── fix ── bad      A brings the bug, which looks like ours only from `fix` on
 *
 * But it may as well be an unrelated crash, which hides the true culprit among the X commits. So A is blamed only on
 * evidence: it shows our crash with `fix` while its parent does not, or reverting it cures the tip. Undefined if there
 * is no such evidence.
 */
function blameEarlierForm(
  stretch: Stretch,
  verdicts: Verdicts,
  other: OtherCrash,
): Found | Stuck | undefined {
  const { commit, parents, crash } = other;
  const { bisection, reasons } = stretch.stuck;
  const marks = (snapshots: Snapshot[], isProof = false): Mark[] =>
    marksIn(stretch, verdicts, snapshots, isProof);
  const [withFix] = marks([stretch.withFix.snapshot(commit)]);
  if (withFix === "old") return undefined;
  // The fix often changes lines that A added, and then conflicts before A. Its other hunks could still bring the crash,
  // so they are tried alone. `borrowFix` needs no such `pick-partly`, since its proof has a parent that is good with the
  // whole fix. Here the parent is only seen to be good without it.
  const whole = fixAlone(stretch, verdicts, "pick");
  const alone = whole.includes("untestable") ? fixAlone(stretch, verdicts, "pick-partly") : whole;
  if (alone.includes("new")) return suspectTheFix(stretch);
  const showsOurs = withFix === "new" && !alone.includes("untestable");
  const reverted = edited(bisection, bisection.tip, "revert", commit);
  if (!showsOurs && marks([reverted], true)[0] !== "old") return undefined;
  if (marks(parents.map(bisection.snapshot), true).some((mark) => mark !== "old")) return undefined;
  return {
    type: "found",
    bisection,
    commit,
    parents,
    proof: [
      ...(showsOurs ? [stretch.withFix.snapshot(commit)] : [bisection.snapshot(bisection.tip), reverted]),
      ...parents.map(bisection.snapshot),
    ],
    borrowed: [],
    earlierForm: { crash, changedAt: stretch.fix },
    reasons,
    record: mergedRecord(stretch, { olds: parents, news: [commit], candidates: [commit] }),
    notes: [],
  };
}

async function borrowFix(verdicts: Verdicts, stuck: Stuck, fixesLeft: number): Promise<Found | Stuck> {
  const stretch = stretchOf(stuck);
  const other = otherCrashAtStart(stretch, verdicts);
  const decided = other && blameEarlierForm(stretch, verdicts, other);
  if (decided !== undefined) return decided;
  // With another crash at the start, `blameEarlierForm` has made this check already, or has seen the first commit of
  // the stretch be good with the fix, which also shows that the fix does not bring our crash by itself.
  if (other === undefined && fixAlone(stretch, verdicts, "pick").includes("new"))
    return suspectTheFix(stretch);

  const inner = await bisectWithFixes(verdicts, stretch.withFix, fixesLeft - 1);
  if (inner.type === "new-base") return suspectTheFix(stretch);
  if (inner.type === "found") {
    const borrowed = inner.commit === stretch.fix ? inner.borrowed : [...inner.borrowed, stretch.fix];
    return { ...inner, borrowed, reasons: stuck.reasons, record: mergedRecord(stretch, inner.record) };
  }
  const name = shortId(stretch.fix);
  if (inner.sawOld && inner.ranked.length < stuck.ranked.length)
    return giveUp(
      stretch,
      inner.ranked,
      `With ${name} applied, all but the first ${count(inner.ranked.length, "candidate")} could be cleared.`,
    );
  const likeliest = other ? [other.commit] : [];
  return giveUp(
    stretch,
    likeliest,
    `${name} ends that stretch, but applying it to the others did not decide it.`,
  );
}

/** Bisects, and borrows fixes where it gets stuck at untestable commits. Commits that the user skips need no fix. */
export async function bisectWithFixes(
  verdicts: Verdicts,
  bisection: Bisection,
  fixesLeft = MOST_BORROWED,
): Promise<BisectOutcome> {
  const outcome = await narrow(verdicts, bisection);
  if (outcome.type !== "stuck" || !verdicts.evidence.canBuild || fixesLeft === 0) return outcome;
  const { marks, position } = outcome.state;
  if (!position.candidates.some((at) => marks.get(at) === "untestable")) return outcome;
  return borrowFix(verdicts.narrowedTo(outcome.record.candidates), outcome, fixesLeft);
}

/** One bisection, with all that can be done about untestable commits. */
export async function bisectFully(verdicts: Verdicts, bisection: Bisection): Promise<BisectOutcome> {
  const outcome = await bisectWithFixes(verdicts, bisection);
  if (outcome.type === "stuck") {
    // The inside of the stretch was only presumed untestable. Before we give up, a few probes check that.
    const sampling = { ...bisection, phase: "sampling the untestable stretch" };
    askForProbes(verdicts.narrowedTo(outcome.record.candidates), sampling, outcome.state, chooseSamples);
  }
  return outcome;
}
