// Asks the policy, starts and cancels jobs as it says, and asks again when one ends.
import { essence } from "../crash/same-crash.js";
import { decide, type Decision } from "../investigation/decide.js";
import { snapshotKey } from "../investigation/evidence.js";
import type { Step } from "../investigation/result.js";
import { stepsOf } from "../investigation/steps.js";
import {
  type Conclusion,
  conclusion,
  type History,
  type Question,
  type Request,
  type World,
} from "../investigation/types.js";
import type { Reproducer } from "../oracle/types.js";
import { testedCommit } from "../report/view.js";
import { isDiskFault } from "../storage/files.js";
import { Flights } from "./flights.js";
import { type Lab, MachineFault } from "./lab.js";
import { runLogName } from "./perform.js";
import type { OnProgress } from "./progress.js";

export interface Pursuit {
  lab: Lab;
  question: Question;
  history: History;
  reproducer: Reproducer;
  /** Tried on every build too. */
  companions: Reproducer[];
  /** An interrupt, which is thrown, and the end of `--budget`, which is a result. */
  signal: AbortSignal;
  deadline: AbortSignal;
  onProgress: OnProgress;
}

export interface Pursued {
  conclusion: Conclusion;
  inquiry: Decision["inquiry"];
  steps: Step[];
}

const FAILURES_WORTH_A_NOTICE = 3;

class Announcer {
  private readonly shown = new Set<string>();

  constructor(private readonly pursuit: Pursuit) {}

  private once(key: string, event: Parameters<OnProgress>[0]): void {
    if (!this.shown.has(key)) this.pursuit.onProgress(event);
    this.shown.add(key);
  }

  steps(steps: Step[]): void {
    for (const step of steps) this.once(`${step.verdict} ${snapshotKey(step)}`, { type: "step", step });
    for (const text of this.pursuit.lab.notes()) this.once(text, { type: "notice", text });
    const failed = steps.filter(({ build }) => build === "failed");
    for (const { message, buildLog } of failed) {
      if (
        failed.filter((other) => essence(other.message) === essence(message)).length < FAILURES_WORTH_A_NOTICE
      )
        continue;
      const text = `Builds keep failing in one way: ${message}\nSee ${buildLog} in the output folder. If this machine lacks something, stop, install it, and run again with --retry-failed.`;
      this.once(essence(message), { type: "notice", text });
    }
  }

  async standing({ phase, candidates, roundsLeft }: Request, flights: Flights, steps: Step[]): Promise<void> {
    const testing = flights.all().map(async ({ snapshot, startedAt }) => ({
      ...(await this.pursuit.history.describe(testedCommit(snapshot))),
      startedAt,
    }));
    // The first build starts from nothing, so it says little about the incremental ones.
    const times = steps
      .filter(({ build }) => build === "built")
      .map(({ buildMs }) => buildMs)
      .slice(-3);
    const msLeft =
      roundsLeft && times.length > 0
        ? Math.round((roundsLeft * times.reduce((sum, ms) => sum + ms)) / times.length)
        : null;
    const left = roundsLeft === null ? null : candidates.length;
    this.pursuit.onProgress({
      type: "standing",
      phase,
      testing: await Promise.all(testing),
      candidates: left,
      stepsLeft: roundsLeft,
      msLeft,
    });
  }
}

async function stoppedShort(
  status: "out-of-time" | "stopped",
  reason: string,
  decision: Decision,
  history: History,
): Promise<Conclusion> {
  const candidates = "request" in decision ? decision.request.candidates.toReversed() : [];
  const suspects =
    candidates.length > 10
      ? []
      : await Promise.all(
          candidates.map(async (commit) => ({ ...(await history.describe(commit)), reasons: [] })),
        );
  return conclusion(status, { reason, candidates, suspects, crash: decision.inquiry?.crash ?? null });
}

export async function pursue(pursuit: Pursuit): Promise<Pursued> {
  const { lab, question, history, reproducer, companions, signal, deadline } = pursuit;
  const flights = new Flights(AbortSignal.any([signal, deadline]));
  const announcer = new Announcer(pursuit);
  await lab.surveyCache();
  for (const job of await lab.parts.runner.orphans()) {
    const isOurs =
      JSON.stringify(job.settings.keys) === JSON.stringify(lab.parts.settings.keys) &&
      !flights.has(job.snapshot);
    if (isOurs) flights.start(job.snapshot, (stop) => lab.run(job, stop));
    else await lab.parts.runner.run(job, AbortSignal.abort()).catch(() => "cancelled");
  }
  try {
    for (;;) {
      const [running, landings] = [flights.all(), flights.landings];
      const world: World = {
        question,
        history,
        evidence: lab.evidence(reproducer),
        running: running.map(({ snapshot }) => snapshot),
        cached: (edits) => lab.cached(edits),
      };
      const decision = await decide(world);
      const { inquiry } = decision;
      const steps =
        inquiry || "conclusion" in decision
          ? await stepsOf(world, inquiry?.standard, runLogName(reproducer))
          : [];
      announcer.steps(steps);
      if ("conclusion" in decision) return { conclusion: decision.conclusion, inquiry, steps };
      try {
        flights.check();
      } catch (error) {
        signal.throwIfAborted();
        const short = (status: "out-of-time" | "stopped", reason: string): Promise<Conclusion> =>
          stoppedShort(status, reason, decision, history);
        if (deadline.aborted)
          return {
            conclusion: await short(
              "out-of-time",
              "`--budget` is spent. Run the same command again to go on.",
            ),
            inquiry,
            steps,
          };
        if (!(error instanceof MachineFault) && !isDiskFault(error)) throw error;
        return {
          conclusion: await short(
            "stopped",
            `${error.message}\nThat is no fact about a commit. Mend it, and run the same command again.`,
          ),
          inquiry,
          steps,
        };
      }
      const wanted = decision.request.wanted.slice(0, question.jobs);
      if (decision.request.cancelsOthers && flights.landings === landings)
        await flights.cancelAllBut(wanted.map(({ snapshot }) => snapshot));
      // A job that ended meanwhile has made this decision old.
      if (flights.landings !== landings) continue;
      for (const want of wanted) {
        if (flights.has(want.snapshot) || flights.all().length >= question.jobs) continue;
        flights.start(want.snapshot, (stop) => lab.perform(want, reproducer, companions, stop));
      }
      await Promise.all([flights.nextLanding(), announcer.standing(decision.request, flights, steps)]);
    }
  } finally {
    await flights.cancelAllBut([]);
  }
}
