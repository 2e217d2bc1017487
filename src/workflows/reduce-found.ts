// The reduction that follows a search, on the compilers that the search has built.
import type { Search, SearchResult } from "../jobs/run-search.js";
import { isCrash } from "../model/diagnosis.js";
import { phaseEvent } from "../model/progress.js";
import type { CompilerFacts } from "../model/result.js";
import type { Lend, Reduction } from "../model/reduction.js";
import type { Run } from "../model/run.js";
import { plain, type Snapshot } from "../model/snapshot.js";
import { OwnFiles } from "../output/own-files.js";
import { writeSource } from "../output/reports.js";
import { reduceCommandOrScript } from "../reduce/subject.js";
import { compilerFacts } from "../reproducer/compiler-facts.js";
import type { Settings } from "../settings/types.js";
import { whyFailed } from "../system/files.js";
import { withContrast } from "./contrast.js";

export interface ReductionOfFound extends Search {
  settings: Pick<Settings, "reduce" | "reduceSource" | "patches" | "build">;
  /** Takes the patch and the reproducer's source. */
  files: OwnFiles;
  /** When `deadline` aborts. */
  endsAt: number;
}

export async function reduceFound(
  investigation: ReductionOfFound,
  { conclusion: { reduceOn }, criteria }: SearchResult,
): Promise<{ reduction: Reduction | null; compiler?: CompilerFacts; notes: string[] }> {
  const { context, question, settings, reproducer, deadline, files, endsAt, onProgress } = investigation;
  if (!settings.reduce || !reduceOn || !criteria) return { reduction: null, notes: [] };
  // Where the test builds the compiler, looking for a call to reduce costs a build. Without a crash there is none.
  if (context.workspace.settings.recipe.isBuiltByTest && criteria.judge.diagnosis.frames.length === 0)
    return { reduction: null, notes: [] };
  const signal = AbortSignal.any([investigation.signal, deadline]);
  const lender =
    (snapshot: Snapshot): Lend =>
    (use) =>
      context.workspace.lend(snapshot, signal, use);
  let compiler: CompilerFacts | undefined;
  try {
    compiler = await lender(plain(question.bad))((toolchain) => compilerFacts(toolchain, reproducer, signal));
    const hasStages = compiler !== undefined && /(?:gcc|clang|LLVM) version/.test(compiler.verbose);
    const evidence = context.journal.evidence(reproducer);
    const runsAt = (snapshot?: Snapshot): Run[] => (snapshot && evidence.at(snapshot)?.runs) ?? [];
    const { target } = criteria.judge;
    const reduction = await reduceCommandOrScript({
      reproducer: withContrast(
        reproducer,
        target.contrast,
        runsAt(reduceOn.crashing),
        runsAt(reduceOn.passing),
      ),
      target,
      signal,
      endsAt,
      keepSource: (name, bytes) => writeSource(files, name, bytes),
      workarounds: true,
      ir: hasStages && target.like !== undefined && isCrash(target.like.kind),
      crashing: lender(reduceOn.crashing),
      // The packager has the bad ref's compiler, so a workaround must hold there.
      current: lender(plain(question.bad)),
      passing: reduceOn.passing && lender(reduceOn.passing),
      // A miss only leaves a flag in, so a third of the runs of a verdict will do.
      runsPerTrial: Math.ceil((criteria.flakiness?.passesRequired ?? 1) / 3),
      source: settings.reduceSource ? "shrink" : "preprocess",
      onPhase: (phase) => onProgress(phaseEvent(phase)),
    });
    return { reduction, compiler, notes: [] };
  } catch (error) {
    if (investigation.signal.aborted) throw error;
    // The culprit is known by now, and its report is worth more than any reduction.
    const note = deadline.aborted
      ? "`--budget` was spent before the command was reduced. Run the same command again for that."
      : `The command could not be reduced. ${whyFailed(error)}`;
    return { reduction: null, compiler, notes: [note] };
  }
}
