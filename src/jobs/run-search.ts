// The loop: asks the policy, starts and cancels jobs as it says, and asks again when one ends.
import { refuseShallow } from "../git/ends.js";
import type { GitHistory } from "../git/history.js";
import { MachineFault } from "../model/errors.js";
import type { OnProgress } from "../model/progress.js";
import type { Ref, Step } from "../model/result.js";
import type { Reproducer } from "../model/run.js";
import { type Conclusion, conclusion, withNotesFirst } from "../policy/conclusion.js";
import type { Question } from "../policy/facts.js";
import { decideWithPrebuilt } from "../policy/prebuilt.js";
import { OVERTURNED } from "../policy/recheck.js";
import type { Request } from "../policy/request.js";
import { stepsOf } from "../policy/steps.js";
import type { Criteria } from "../policy/verdict.js";
import { isDiskFault } from "../system/files.js";
import { dispatch, type JobContext } from "./dispatch.js";
import { withoutUnknownOptions } from "./older-options.js";
import { ProgressReporter } from "./progress-reporter.js";
import { RunningJobs } from "./running-jobs.js";
import { takeOverJobs } from "./take-over.js";
import { Tracer } from "./tracer.js";

export interface Search {
  context: JobContext;
  question: Question;
  history: GitHistory;
  reproducer: Reproducer;
  /** Other reproducers, which run once on every build too. */
  companions: Reproducer[];
  /** An interrupt, which is thrown. */
  signal: AbortSignal;
  /** The end of `--budget`, which is a result. */
  deadline: AbortSignal;
  onProgress: OnProgress;
}

export interface SearchResult {
  conclusion: Conclusion;
  /** Missing if the bad ref did not show what to look for. */
  criteria?: Criteria;
  steps: Step[];
  /** As they were in the end: with a good ref, and without the options that old commits do not know. */
  question: Question;
  reproducer: Reproducer;
  /** The good ref that was found, if none was given. */
  foundGood?: Ref;
}

/** A longer list of candidates is given by their ids alone. */
const MOST_DESCRIBED = 10;

/** The answer so far, for a search that the budget or the machine has ended. Any other error is thrown. */
async function concludeEarly(
  { signal, deadline, history }: Search,
  error: unknown,
  request: Request,
  criteria: Criteria | undefined,
): Promise<Conclusion> {
  signal.throwIfAborted();
  const candidates = request.candidates.toReversed();
  const described = (candidates.length > MOST_DESCRIBED ? [] : candidates).map(async (commit) => ({
    ...(await history.describe(commit)),
    reasons: [],
  }));
  const known = {
    candidates,
    suspects: await Promise.all(described),
    crash: criteria?.judge.diagnosis ?? null,
  };
  if (deadline.aborted)
    return conclusion("out-of-time", {
      ...known,
      reason: "`--budget` is spent. Run the same command again to go on.",
    });
  if (!(error instanceof MachineFault) && !isDiskFault(error)) throw error;
  const reason = `${error.message}\nThat is no fact about a commit. Fix it, and run the same command again.`;
  return conclusion("stopped", { ...known, reason });
}

export async function runSearch(search: Search): Promise<SearchResult> {
  const { context, question, history, companions, signal, deadline } = search;
  const running = new RunningJobs(AbortSignal.any([signal, deadline]));
  const reporter = new ProgressReporter(history, search.onProgress);
  let cached = await context.workspace.listCached();
  let [traced, tracer] = [search, new Tracer(search)];
  await takeOverJobs(context, running);
  try {
    for (;;) {
      const finishedBefore = running.finished;
      const {
        reproducer,
        longer,
        notes: onOptions,
      } = withoutUnknownOptions(context.journal, question, search.reproducer);
      // The builds so far have no runs of another command, but they are in the cache now.
      if (reproducer.key !== traced.reproducer.key) cached = await context.workspace.listCached();
      const {
        facts,
        decision,
        foundGood,
        notes: onPrebuilt,
      } = await decideWithPrebuilt({
        question,
        history,
        cached,
        coverage: tracer.coverage(),
        evidence: context.journal.evidence(reproducer),
        running: running.all().map(({ snapshot }) => snapshot),
      });
      if (reproducer.key !== traced.reproducer.key || facts.question.good[0] !== traced.question.good[0]) {
        // Coverage is that of one command in one range.
        traced = { ...search, question: facts.question, reproducer };
        tracer = new Tracer(traced);
        if (tracer.coverage() !== undefined) continue;
      }
      if (foundGood) await refuseShallow(context.workspace.clone.user, [question.bad], [foundGood.commit]);
      const { criteria } = decision;
      const canJudge = criteria !== undefined || "conclusion" in decision;
      const restsOn = "conclusion" in decision ? decision.conclusion.restsOn : [];
      const steps = canJudge ? await stepsOf(facts, criteria, restsOn) : [];
      const onRecheck = facts.evidence.isOverturned ? OVERTURNED : [];
      const notes = [onPrebuilt, onRecheck, decision.contradiction ?? [], onOptions, tracer.notes()].flat();
      const searched = { criteria, steps, question: facts.question, reproducer, foundGood };
      reporter.steps(steps, [...context.journal.notes(), ...notes]);
      if ("conclusion" in decision)
        return { conclusion: withNotesFirst(notes, decision.conclusion), ...searched };

      const { request } = decision;
      try {
        running.throwIfFailed();
      } catch (error) {
        return { conclusion: await concludeEarly(search, error, request, criteria), ...searched };
      }
      await reporter.found(request);
      if (await tracer.goesFirst(request, facts, running)) continue;
      const jobs = request.jobs.slice(0, question.jobs);
      // A job that ends while we decide, or while we cancel, makes the decision out of date.
      const isOutdated = (): boolean => running.finished !== finishedBefore;
      if (request.cancelsOthers && !isOutdated())
        await running.cancelAllBut(jobs.map(({ snapshot }) => snapshot));
      if (isOutdated()) continue;
      for (const job of jobs) {
        if (running.has(job.snapshot) || running.all().length >= question.jobs) continue;
        running.start(job.snapshot, (stop) =>
          dispatch(context, job, reproducer, [...companions, ...longer], stop),
        );
      }
      await Promise.all([running.nextEnd(), reporter.progress(request, running.all(), steps)]);
    }
  } finally {
    await running.cancelAllBut([]);
  }
}
