// Listed prebuilt compilers are configured as their makers needed, and may lack the assertions or the target that the
// crash needs. Every one of them then passes:
//
//   good ── p ── A ── p ── p ── bad       A brings a failed assertion, and the prebuilt p have no assertions
//
// If those passes counted, the search would go to the commits after the last p, and with no recipe it would end there.
// So a provider counts only once its compiler nearest to the bad end has shown the crash. This file settles that before
// the search proper, and hands it a question in which the other providers do not exist.
//
// A symptom that compares the ends cannot judge any compiler until there is a good ref. If none was given, the providers
// are used untested. The proof then still never compares a prebuilt compiler with one that we built (narrow.ts), though
// it may compare those of two providers.
import { isCrash } from "../model/diagnosis.js";
import type { Catalog } from "../model/prebuilt.js";
import { plain } from "../model/snapshot.js";
import { KIND_NAMES, shortId } from "../text/format.js";
import { type Conclusion, conclusion } from "./conclusion.js";
import { criteriaFromEnds } from "./criteria.js";
import { type Facts, rangeOf } from "./facts.js";
import { recheckEarlierRuns } from "./recheck.js";
import { narrowToReleases, prebuiltVerdict } from "./releases.js";
import { JobsNeeded } from "./request.js";
import { retryEarlierFailures } from "./retry.js";
import { type DecisionWithEnds, decideWithOrWithoutGood } from "./step-back.js";
import type { Criteria } from "./verdict.js";
import { Verdicts } from "./verdicts.js";

/**
 * A listed compiler may be missing on the server. If this many nearest to the bad end all are, we take the others to be
 * missing too, and drop the provider without trying its whole list.
 */
const MOST_MISSING = 8;

type ListedFacts = Facts & { question: { catalog: Catalog } };

/** From the good end to the bad one. Without a good ref, the range is all of the bad ref's first parents. */
async function commitsOfRange({ question, history }: Facts): Promise<string[]> {
  if (question.good.length === 0) return (await history.lineage(question.bad)).commits.toReversed();
  const { commits } = await history.graph(rangeOf(question));
  return question.find === "fix" ? commits.toReversed() : commits;
}

/** The provider's commit that is nearest to the bad end, of those that were not found to be missing. */
async function nearestToBad(facts: ListedFacts, provider: string): Promise<string | undefined> {
  const { question, evidence } = facts;
  const { providers, releases } = question.catalog;
  // A release is tagged on a branch of its own, so the range does not have it and cannot say how near it is. A provider
  // lists either releases or commits of the trunk, never both, so the order of the two lists here does not matter.
  const fromGoodToBad = [
    ...(await commitsOfRange(facts)),
    ...releases.map(({ commit }) => commit),
    question.bad,
  ].filter(
    (commit) =>
      providers.get(commit) === provider && !question.skip.has(commit) && !question.good.includes(commit),
  );
  return [...new Set(fromGoodToBad.toReversed())]
    .slice(0, MOST_MISSING)
    .find((commit) => evidence.prebuilt(plain(commit))?.build.status !== "unavailable");
}

function without({ question, evidence, ...rest }: ListedFacts, provider: string): ListedFacts {
  const { providers, releases, latest } = question.catalog;
  const stays = ({ commit }: { commit: string }): boolean => providers.get(commit) !== provider;
  const catalog = {
    providers: new Map([...providers].filter(([, name]) => name !== provider)),
    releases: releases.filter(stays),
    latest: latest && stays(latest) ? latest : undefined,
  };
  return {
    ...rest,
    question: { ...question, catalog },
    evidence: evidence.mapped((seen) =>
      seen.build.source !== "fetch" || stays(seen.snapshot)
        ? seen
        : { ...seen, runs: [], build: { ...seen.build, status: "unavailable" } },
    ),
  };
}

function whyDropped({ evidence }: Facts, provider: string, commit: string | undefined): string {
  const name = provider === "fetch" ? "--fetch" : `--prebuilt ${provider}`;
  if (commit === undefined) return `${name} is not used: no compiler of the range could be had from it.`;
  const failure = evidence.prebuilt(plain(commit))?.runs.find(({ kind }) => kind !== "pass");
  const seen = failure
    ? `${isCrash(failure.kind) ? "crashes in another way" : `gives a ${KIND_NAMES[failure.kind]}`}: ${failure.message}`
    : "does not show the crash. It may lack the assertions that the crash needs, or be from before the culprit.";
  return `${name} is not used: its compiler nearest to the bad ref, ${shortId(commit)}, ${seen}`;
}

/** Where nothing can be built and the bad ref is not prebuilt, the nearest compiler that crashes stands in for it. */
async function standInForBadRef(all: ListedFacts, notes: string[]): Promise<ListedFacts | Conclusion> {
  let facts = all;
  let atBadRef: Conclusion | undefined;
  for (const provider of new Set(all.question.catalog.providers.values())) {
    const bad = await nearestToBad(facts, provider);
    const moved = bad && { ...facts, question: { ...facts.question, bad } };
    const fromEnds = moved && (await criteriaFromEnds(moved));
    if (moved && fromEnds && !("status" in fromEnds)) {
      if (bad !== all.question.bad)
        notes.push(
          `The search starts from ${shortId(bad)}, the nearest to the bad ref that is prebuilt and crashes.`,
        );
      return moved;
    }
    if (fromEnds && "status" in fromEnds && bad === all.question.bad) atBadRef = fromEnds;
    notes.push(whyDropped(facts, provider, bad));
    facts = without(facts, provider);
  }
  const reason = [...notes.splice(0), "Add `--preset` or `--build`, and run again."].join("\n");
  return { ...(atBadRef ?? conclusion("cannot-build", {})), reason };
}

async function withProvedProviders(
  all: ListedFacts,
  criteria: Criteria,
  notes: string[],
): Promise<ListedFacts> {
  let facts = all;
  for (const provider of new Set(all.question.catalog.providers.values())) {
    const commit = await nearestToBad(facts, provider);
    const verdict =
      commit && prebuiltVerdict(new Verdicts(facts, criteria), commit, "testing the prebuilt compilers");
    if (verdict === "bad") continue;
    notes.push(whyDropped(facts, provider, commit));
    facts = without(facts, provider);
    // The provider is dropped, but its pass is probably right unless the crash needs assertions. So we build that
    // commit. If it is good, it clears its ancestors, which are most of the range.
    const needsAssertions = ["assertion", "unreachable"].includes(criteria.judge.diagnosis.kind);
    const isWorthBuilding = verdict === "good" && !needsAssertions && facts.evidence.canBuild;
    if (commit && isWorthBuilding && (await commitsOfRange(facts)).includes(commit))
      new Verdicts(facts, criteria).of(plain(commit), { phase: "checking a prebuilt compiler by a build" });
  }
  return facts;
}

/**
 * The decision, the facts that it used (without the dropped providers), and what the user should know of the prebuilt
 * compilers.
 */
export async function decideWithPrebuilt(given: Facts): Promise<DecisionWithEnds & { notes: string[] }> {
  const { catalog } = given.question;
  const notes: string[] = [];
  if (catalog === undefined) return { ...(await decideWithOrWithoutGood(given)), notes };
  let facts: Facts = given;
  let criteria: Criteria | undefined;
  try {
    const listed = { ...given, question: { ...given.question, catalog } };
    const started = given.evidence.canBuild ? listed : await standInForBadRef(listed, notes);
    if ("status" in started) {
      await retryEarlierFailures(given, undefined, started, [...catalog.providers.keys()]);
      recheckEarlierRuns(given, undefined, started);
      return { facts, decision: { conclusion: started }, notes };
    }
    const fromEnds = await criteriaFromEnds((facts = started));
    if (!("status" in fromEnds)) {
      criteria = fromEnds;
      const proved = await withProvedProviders(started, criteria, notes);
      facts = narrowToReleases(new Verdicts((facts = proved), criteria), proved.question.catalog, notes);
    }
  } catch (error) {
    if (!(error instanceof JobsNeeded)) throw error;
    return { facts, decision: { criteria, request: error.request }, notes };
  }
  return { ...(await decideWithOrWithoutGood(facts)), notes };
}
