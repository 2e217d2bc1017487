// The ends of the range set the standard: the bad ref says what is hunted, the good ref whether an error is good.
import { diagnosisOf, sameCrash, shows } from "../crash/same-crash.js";
import { isCrash, type Target } from "../crash/types.js";
import type { Run } from "../oracle/types.js";
import { commitAt } from "../search/graph.js";
import { splitEvenly } from "../search/split.js";
import { type Observation, plain } from "./evidence.js";
import { Inquiry } from "./inquiry.js";
import { isError, measureFlakiness, PATIENCE_MS } from "./judge.js";
import { isEnough } from "./repeats.js";
import { type Conclusion, conclusion, EvidenceNeeded, type Want, type World } from "./types.js";

/** So many alike in a row mean that the crash is deterministic. */
const STEADY_RUNS = 10;
const MOST_RUNS = 20;
const ONCE = { runs: 1, patienceMs: PATIENCE_MS };

function ask(wanted: Want[], phase: string): never {
  throw new EvidenceNeeded({ wanted, phase, cancelsOthers: false, candidates: [], roundsLeft: null });
}

/** Idle jobs can build the first probes already: their runs are judged once the crash is known. */
async function firstProbes({ question, history, evidence, running }: World): Promise<Want[]> {
  const { bad, good, jobs, firstParent, find, hunt, ways, skip } = question;
  if (jobs === 1 || find === "fix" || ways.includes("fetch") || evidence.all().length + running.length > 0)
    return [];
  const range = { tip: bad, bases: good, firstParent };
  const [graph, { weights }] = await Promise.all([
    history.graph(range),
    history.suspicion(range, hunt.like, ""),
  ]);
  const all = [...graph.commits.keys()];
  const choices = all.slice(0, -1).filter((at) => !skip.has(commitAt(graph, at)));
  const splits = splitEvenly(graph, all, choices, weights, jobs - 1);
  return splits.map(({ at }) => ({ snapshot: plain(commitAt(graph, at)), ways, repeats: ONCE }));
}

async function observeBadEnd(world: World): Promise<Observation> {
  const { question, evidence } = world;
  const snapshot = plain(question.bad);
  const canBuild = question.ways.at(-1) !== "fetch";
  const seen = canBuild ? evidence.best(snapshot) : evidence.fetched(snapshot);
  const need = (ways: Want["ways"], runs: number, others: Want[] = []): never =>
    ask([{ snapshot, ways, repeats: { runs, patienceMs: PATIENCE_MS } }, ...others], "testing the bad ref");
  if (seen === undefined) return need(question.ways, STEADY_RUNS, await firstProbes(world));
  const { runs, build } = seen;
  if (build.status !== "ready") return seen;
  const isSteady = runs.every((run) => shows(run, question.hunt) && sameCrash(run, runs[0] ?? run));
  const wanted = isSteady ? STEADY_RUNS : MOST_RUNS;
  if (!isEnough(runs, { runs: wanted, patienceMs: PATIENCE_MS })) {
    need(
      question.ways.filter((way) => way === build.source),
      wanted - runs.length,
    );
  }
  // A prebuilt compiler may lack the assertions that the crash needs.
  if (build.source === "fetch" && canBuild && !runs.some((run) => shows(run, question.hunt)))
    need(["build"], STEADY_RUNS);
  return seen;
}

function notReproduced({ runs }: Observation, { like, kind, pattern }: Target): Conclusion {
  const instead = runs.find((run) => isCrash(run.kind)) ?? runs.find((run) => run.kind !== "pass");
  const facts = { crash: instead ? diagnosisOf(instead) : null, expectedCrash: like ?? null };
  const say = (reason: string): Conclusion => conclusion("not-reproduced", { ...facts, reason });
  if (instead?.missingCompiler) return conclusion("cannot-build", { reason: instead.message });
  if (instead?.kind === "infrastructure") {
    return conclusion("stopped", {
      reason: `The command cannot run: ${instead.message}\nMend that, and run the same command again.`,
    });
  }
  if (instead === undefined) {
    const sought = pattern === undefined ? "did not crash" : "printed nothing that `--match` matches";
    return say(
      `The command ${sought} at the bad ref, in ${runs.length} runs.\n` +
        "Check the ref, and that the build is configured like the failing compiler (assertions, targets).",
    );
  }
  if (kind !== undefined || pattern !== undefined)
    return say("The bad ref fails, but not as `--expect` or `--match` says.");
  if (isError(instead)) {
    return say(
      `The bad ref gives an ordinary error, and no crash.\nTo bisect that error, add \`--expect ${instead.kind}\`.`,
    );
  }
  return say(
    "The bad ref crashes, but not as in the log.\nTo bisect this crash, give the command in place of `--from-log`.",
  );
}

/** Only the good ref can say whether an error is good, so the first error has it built. */
function areErrorsGood({ question, evidence }: World, target: Target): boolean {
  const isOtherError = (run: Run): boolean => isError(run) && !shows(run, target);
  if (!evidence.all().some(({ runs }) => runs.some(isOtherError))) return false;
  for (const snapshot of question.good.map(plain)) {
    const seen = question.ways.at(-1) === "fetch" ? evidence.fetched(snapshot) : evidence.best(snapshot);
    if (seen === undefined || (seen.build.status === "ready" && seen.runs.length === 0)) {
      return ask([{ snapshot, ways: question.ways, repeats: ONCE }], "testing the good ref");
    }
    if (seen.runs.length > 0) return seen.runs.some(isOtherError);
  }
  return false;
}

/** A conclusion if there is nothing to search for. */
export async function beginInquiry(world: World): Promise<Inquiry | Conclusion> {
  const { hunt, limits } = world.question;
  const badEnd = await observeBadEnd(world);
  const showing = badEnd.runs.filter((run) => shows(run, hunt));
  const alike = (run: Run): number => showing.filter((other) => sameCrash(run, other)).length;
  const [commonest] = showing.toSorted((a, b) => alike(b) - alike(a) || b.frames.length - a.frames.length);
  if (commonest === undefined) {
    if (badEnd.build.status === "ready") return notReproduced(badEnd, hunt);
    const problem =
      badEnd.build.status === "unavailable"
        ? "There is no prebuilt compiler for the bad ref"
        : "The bad ref does not build";
    return conclusion("cannot-build", {
      reason: `${problem}: ${badEnd.build.error}\nThe whole log is ${badEnd.logDir}/build.log, in the output folder.`,
    });
  }
  const crash = diagnosisOf(commonest);
  const target = hunt.pattern === undefined ? { like: crash } : hunt;
  const errorsAreGood = areErrorsGood(world, target);
  const others = world.evidence.all().flatMap((seen) => (seen === badEnd ? [] : [seen.runs]));
  const flakiness = measureFlakiness(badEnd.runs, others, { target, errorsAreGood });
  const varies = badEnd.runs.some((run) => isCrash(run.kind) && !shows(run, target));
  return new Inquiry(world, { target, limits, errorsAreGood, flakiness, varies }, crash);
}
