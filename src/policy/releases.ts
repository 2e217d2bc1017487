// Prebuilt releases narrow a range before anything is built. But each lies on a branch of its own:
//
//   ── 16 ────── 17 ────── 18 ────── 19 ──      the trunk
//       └ 16.0.6  └ 17.0.6  └ 18.1.8  └ 19.1.7
//
// So they are bisected as a list. That 17.0.6 is good does not prove it of the trunk at 17, since a fix may have been
// backported. Where we can build, the releases therefore only say where to look first. But if no good ref was given, the
// last good release becomes the good ref, as if the user had named it.
import { itemAt } from "../model/invariant.js";
import type { Catalog } from "../model/prebuilt.js";
import { plain } from "../model/snapshot.js";
import { type Facts, rangeOf } from "./facts.js";
import { buildModeFor } from "./trust.js";
import { type Verdict, verdictOrRepeats } from "./verdict.js";
import type { Verdicts } from "./verdicts.js";

/** The verdict on a commit's prebuilt compiler, whether or not we have built it too. */
export function prebuiltVerdict(verdicts: Verdicts, commit: string, phase: string): Verdict {
  const snapshot = plain(commit);
  const repeats = verdictOrRepeats(verdicts.evidence.prebuilt(snapshot), verdicts.criteria);
  if (typeof repeats === "string") return repeats;
  return verdicts.ask(
    [{ snapshot, ways: ["fetch"], mode: buildModeFor(verdicts.facts, snapshot), repeats }],
    { phase },
  );
}

type Release = Catalog["releases"][number];

function bisectReleases(verdicts: Verdicts, all: Release[]): { good?: Release; bad?: Release } {
  const found: { good?: Release; bad?: Release } = {};
  for (let left = all; left.length > 0;) {
    const middle = left.length >> 1;
    const release = itemAt(left, middle);
    const verdict = prebuiltVerdict(verdicts, release.commit, "searching the releases");
    if (verdict !== "untestable") found[verdict] = release;
    left = {
      good: left.slice(middle + 1),
      bad: left.slice(0, middle),
      untestable: left.toSpliced(middle, 1),
    }[verdict];
  }
  return found;
}

export function narrowToReleases(verdicts: Verdicts, { releases, latest }: Catalog, notes: string[]): Facts {
  const { facts, question, evidence } = verdicts;
  const { good, bad } = bisectReleases(
    verdicts,
    releases.filter(({ commit }) => !question.skip.has(commit)),
  );
  if (bad !== undefined)
    notes.push(
      `Of the prebuilt releases, ${bad.name} is the nearest to ${good ? `${good.name}, which is good,` : "the good ref"} that is bad.`,
    );
  if (latest !== undefined) {
    const outcomes = {
      good: "no longer shows the crash",
      bad: "still shows the crash",
      untestable: "could not be tested",
    };
    notes.push(
      `The latest release, ${latest.name}, ${outcomes[prebuiltVerdict(verdicts, latest.commit, "testing the latest release")]}.`,
    );
  }
  if (good === undefined && bad === undefined) return facts;
  const narrowed = {
    ...question,
    good: good ? [good.commit] : question.good,
    bad: bad?.commit ?? question.bad,
  };
  // Stepping back from the bad ref would take many builds to find what the good release has shown.
  if (question.good.length === 0)
    return { ...facts, question: evidence.canBuild ? { ...question, good: narrowed.good } : narrowed };
  return evidence.canBuild ? { ...facts, focus: rangeOf(narrowed) } : { ...facts, question: narrowed };
}
