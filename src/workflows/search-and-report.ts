// The part of `crashbisect run` that owns the output folder: it searches, and writes the reports.
import type { Hooks } from "../model/progress.js";
import type { Result } from "../model/result.js";
import { nameTaken } from "../output/name-taken.js";
import { OwnFiles } from "../output/own-files.js";
import { inputsOf, REPORT_NAMES, writeReports } from "../output/reports.js";
import { statusWriter } from "../output/status.js";
import { isOurStatus, statusPath } from "../output/working-files.js";
import { rangeOf } from "../policy/facts.js";
import { replayWords } from "../settings/replay.js";
import type { Settings } from "../settings/types.js";
import type { deadlineFor } from "../system/deadline.js";
import type { CheckedInput } from "./check-input.js";
import { historyFor, investigate, questionFor } from "./investigate.js";
import { withJobContext } from "./job-context.js";

const WHAT_CHANGED = {
  recipe:
    "The recipe, its patches or the host compiler changed since the last run in this folder, so no earlier result is used.",
  reproducer:
    "The command or its input changed since the last run in this folder, so its runs are repeated. The builds are kept.",
};

export async function searchAndReport(
  settings: Settings,
  { plan, ends, listed, reproducer, expected, skip, notes }: CheckedInput,
  budget: ReturnType<typeof deadlineFor>,
  { signal, onProgress }: Hooks & { signal: AbortSignal },
): Promise<Result> {
  const notify = (text: string): void => onProgress?.({ type: "notice", text });
  const replay = replayWords(settings, ends, reproducer.command);
  const files = new OwnFiles(settings.out, "bisection", [
    ...inputsOf(reproducer.command),
    ...settings.patches,
  ]);
  await files.requireFree(REPORT_NAMES, "--out");
  if (!(await isOurStatus(settings.out))) throw nameTaken([statusPath(settings.out)], "--out");
  return withJobContext(
    settings,
    plan,
    { option: "--out", notify, onLocked: () => files.takeStock() },
    async (context) => {
      const changed = context.journal.changedSinceLastRun(reproducer);
      if (changed !== undefined) notify(WHAT_CHANGED[changed]);
      const question = questionFor(context, settings, ends, reproducer, { skip, expected });
      const history = historyFor(context, settings.paths, reproducer);
      if (question.good.length > 0) history.preload(rangeOf(question), listed);
      const status = statusWriter(settings.out, replay);
      let result: Result | undefined;
      try {
        const found = await investigate({
          context,
          settings,
          ends,
          reproducer,
          notes,
          replay,
          signal,
          ...budget,
          companions: [],
          files,
          question,
          history,
          onProgress(event) {
            status.onProgress(event);
            onProgress?.(event);
          },
        });
        result = await writeReports(found, files);
        result.notes.slice(found.notes.length).forEach(notify);
        return result;
      } finally {
        await status.finish(result);
      }
    },
  );
}
