// One reproducer, from the search to its reports.
import { writeFile } from "node:fs/promises";
import { machine, type } from "node:os";
import { join } from "node:path";
import { wordsOf } from "../command/quote.js";
import { identifyTool } from "../command/tools.js";
import { gitAgrees, bisectLog } from "../git/referee.js";
import { diffBetween, materialise } from "../git/snapshots.js";
import { plain } from "../investigation/evidence.js";
import type { Result } from "../investigation/result.js";
import { type Conclusion, rangeOf } from "../investigation/types.js";
import { reduceCommand } from "../reduce/reduce.js";
import type { Lend, Reduction } from "../reduce/types.js";
import type { Settings } from "../settings/types.js";
import { VERSION } from "../version.js";
import { type Pursued, pursue, type Pursuit } from "./loop.js";
import { phaseEvent } from "./progress.js";
import type { Ends } from "./range.js";

export interface Case extends Pursuit {
  settings: Pick<Settings, "reduce" | "reduceSource" | "compiler">;
  ends: Ends;
  /** Takes the patch and the reproducer's source. */
  reportDir: string;
  /** When `deadline` aborts. */
  endsAt: number;
  notes: string[];
  replay: string[];
}

const PATCH = "cure.patch";

async function refereed({ lab }: Case, found: Conclusion): Promise<Result["bisectLogs"]> {
  for (const record of found.records) {
    if (await gitAgrees(lab.parts.clone, record)) continue;
    throw new Error(`git bisect does not come to our answer from these verdicts:\n${bisectLog(record)}`);
  }
  return found.records.map((record, at) => ({
    path: record.path,
    file: `bisect${at > 0 ? `-${at + 1}` : ""}.log`,
    log: bisectLog(record),
  }));
}

async function writePatch({ lab, reportDir }: Case, { cure }: Conclusion): Promise<string | null> {
  const { clone, patches } = lab.parts;
  // The user's own patches are no part of the cure.
  const cured = cure && (await (patches.length === 0 ? lab.sourcesOf(cure) : materialise(clone, cure, [])));
  if (!cured) return null;
  await writeFile(
    join(reportDir, PATCH),
    Buffer.concat(await diffBetween(clone.git, cured.origin, cured.commit)),
  );
  return PATCH;
}

async function reduced(
  subject: Case,
  { conclusion: { sample }, inquiry }: Pursued,
  notes: string[],
): Promise<Reduction | null> {
  const { lab, settings, reproducer, deadline, reportDir, endsAt, onProgress } = subject;
  const { name, family } = identifyTool(reproducer.command.program);
  const isCompiler = family !== null || settings.compiler?.split("/").at(-1) === name;
  if (!settings.reduce || !sample || !inquiry || !isCompiler) return null;
  const signal = AbortSignal.any([subject.signal, deadline]);
  const lender =
    (snapshot: typeof sample.crashing): Lend =>
    (use) =>
      lab.lend(snapshot, signal, use);
  const { target, flakiness } = inquiry.standard;
  try {
    return await reduceCommand({
      reproducer,
      target,
      signal,
      endsAt,
      folder: join(reportDir, "repro"),
      workarounds: true,
      crashing: lender(sample.crashing),
      // The packager has the bad ref's compiler, so a workaround must hold there.
      current: lender(plain(subject.question.bad)),
      passing: sample.passing && lender(sample.passing),
      // A miss only leaves a flag in, so a third of the runs of a verdict will do.
      runsPerTrial: Math.ceil((flakiness?.passesRequired ?? 1) / 3),
      source: settings.reduceSource ? "shrink" : "preprocess",
      onPhase: (phase) => onProgress(phaseEvent(phase)),
    });
  } catch (error) {
    if (!deadline.aborted || subject.signal.aborted) throw error;
    notes.push("`--budget` was spent before the command was reduced. Run the same command again for that.");
    return null;
  }
}

export async function investigate(subject: Case): Promise<Result> {
  const { lab, question, reproducer, ends, history } = subject;
  const startedAt = Date.now();
  const pursued = await pursue(subject);
  const { conclusion: found, steps, inquiry } = pursued;
  const notes = [...found.notes, ...lab.notes(), ...subject.notes];
  if (lab.parts.patches.length > 0)
    notes.push("Each commit was tested with those of your `--patch` fixes that apply to it.");
  const patch = await writePatch(subject, found);
  // git's check takes a while in a large repository, and the reduction need not wait for it.
  const checking = refereed(subject, found);
  checking.catch(() => "is thrown below");
  const reduction = await reduced(subject, pursued, notes);
  const bisectLogs = await checking;
  const { command, conditions } = reproducer;
  const { status, reason, crash, expectedCrash, culprits, candidates, suspects } = found;
  return {
    schemaVersion: 1,
    status,
    find: question.find,
    reason,
    crash,
    expectedCrash,
    culprits,
    candidates,
    suspects,
    flakiness: inquiry?.flakiness() ?? null,
    range: {
      ...ends,
      commits: (await history.graph(rangeOf(question))).commits.length,
    },
    command: wordsOf(command),
    cwd: command.cwd,
    env: command.env,
    limits: { timeoutMs: conditions.timeoutMs, memoryBytes: conditions.memoryBytes },
    reducedCommand: reduction?.command ?? wordsOf(command),
    reduction,
    steps,
    builds: lab.builds,
    durationMs: Date.now() - startedAt,
    notes: [...new Set(notes)],
    bisectLogs,
    patch,
    replay: subject.replay,
    versions: {
      crashbisect: VERSION,
      git: lab.parts.clone.user.gitVersion,
      compiler: lab.evidence(reproducer).best(plain(question.bad))?.version ?? null,
      host: `${type()} ${machine()}`,
    },
  };
}
