// Shrinks the standalone source: first by its declarations, which is cheap, and then with cvise.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isCLike } from "../../compilers/file-types.js";
import { required } from "../../model/invariant.js";
import { findTool, howToGet } from "../../system/tools.js";
import { size } from "../../text/format.js";
import { confirmedFlags, runUntilFailure } from "../confirm.js";
import { runCvise } from "../cvise.js";
import { meetsGoal } from "../goal.js";
import { ShrinkingFile } from "../shrinking-file.js";
import { pruneSource } from "../source/prune.js";
import { type BestSoFar, type Stage, type StageContext, type StandaloneSource, withNote } from "../stage.js";
import { VariantRunner } from "../variant-runner.js";

/** The limit where the user has set no budget. */
export const LONGEST_SHRINK_MS = 60 * 60_000;
/** The outline of a larger source would take too much memory. cvise cuts such a file by lines. */
export const LARGEST_PRUNED = 16 << 20;
/** Several variants of a source are in memory at once. */
const LARGEST_SHRUNK = 128 << 20;

/** Whether the compiler without the bug accepts this source. */
function isValid(
  { name, bytes, units }: StandaloneSource,
  { request, withRunner, withScratch }: StageContext,
): Promise<boolean> {
  return withScratch(async (cwd) => {
    await writeFile(join(cwd, name), bytes);
    return (await withRunner(request.passing, { cwd }, (runner) => runner.once(units)))?.kind === "pass";
  });
}

interface Shrinking {
  best: BestSoFar;
  source: StandaloneSource;
  crashing: VariantRunner;
  /** The compiler without the bug, which must accept each variant. */
  passing?: VariantRunner;
  stopAt: number;
  keep?: StageContext["keep"];
}

/** The result also has the flags that the smaller source needs, which may be fewer than before. */
async function shrink({ best, source, crashing, passing, stopAt, keep }: Shrinking): Promise<BestSoFar> {
  const { name, units } = source;
  const folder = crashing.reproducer.command.cwd;
  const quick = crashing.impatient(best.goal, best.runMs);
  const withText = (text: string): BestSoFar => ({
    ...best,
    source: { ...source, bytes: Buffer.from(text, "latin1") },
  });
  const file = new ShrinkingFile(
    name,
    source.bytes.toString("latin1"),
    folder,
    async (cwd) =>
      meetsGoal(await quick.inFolder(cwd).run(units), best.goal) &&
      (passing === undefined || (await passing.inFolder(cwd).once(units)).kind === "pass"),
    stopAt,
    (text) => keep?.(withText(text)),
  );
  if (isCLike(name) && source.bytes.length <= LARGEST_PRUNED) await pruneSource(file);
  const hasCvise = (await findTool("cvise")) !== null;
  const failure = hasCvise ? await runCvise(file, quick, best.goal) : undefined;
  const notes = [
    !hasCvise && `The source could be smaller with cvise. ${howToGet("cvise")}`,
    failure !== undefined && `cvise could not shrink the source: ${failure}`,
  ].filter((note) => note !== false);

  const bytes = Buffer.from(file.best, "latin1");
  await writeFile(join(folder, name), bytes);
  // Variants are judged without a debugger, which alone tells two crashes apart if neither prints a stack.
  if (!meetsGoal((await runUntilFailure(crashing, units)).last, best.goal)) {
    if (crashing.usesDebugger)
      return withNote(best, "The source is not shrunk, because the result did not crash again.");
    crashing.usesDebugger = true;
    keep?.(best);
    return shrink({ best, source, crashing, passing, stopAt, keep });
  }
  const fewer = await confirmedFlags(units, crashing, best.goal);
  const staysValid = passing === undefined || (await passing.once(fewer)).kind === "pass";
  return notes.reduce(withNote, { ...best, source: { ...source, bytes, units: staysValid ? fewer : units } });
}

/** Where both compilers cannot be lent at once, only the end result is checked for being valid. */
async function validated(before: BestSoFar, shrunk: BestSoFar, context: StageContext): Promise<BestSoFar> {
  const source = required(shrunk.source, "the shrunk source");
  for (const units of [source.units, required(before.source, "the source before").units])
    if (await isValid({ ...source, units }, context)) return { ...shrunk, source: { ...source, units } };
  return withNote(before, "The source is not shrunk, because the good compiler rejects the result.");
}

export const isOneCompile = ({ others, steps }: StandaloneSource): boolean =>
  others.length + steps.length === 0;

export const shrinkStage: Stage = {
  appliesTo: ({ source }, request) => request.source === "shrink" && source !== null && isOneCompile(source),
  async run(best, context) {
    const { request, withRunner, withScratch, keep } = context;
    const source = required(best.source, "a standalone source to shrink");
    if (source.bytes.length > LARGEST_SHRUNK)
      return withNote(best, `The source is not shrunk, because it has more than ${size(LARGEST_SHRUNK)}.`);
    request.onPhase("shrinking the source");
    // A library is part of the file now, so no commit of it can make the file pass.
    const mustStayValid = !source.holdsLibrary && (await isValid(source, context));
    const stopAt = request.endsAt === Infinity ? Date.now() + LONGEST_SHRINK_MS : request.endsAt;
    let checksAtEnd = false as boolean;
    const shrunk = await withScratch((cwd) =>
      withRunner(request.crashing, { repeats: best.repeats, cwd }, (crashing) => {
        const shrinking = { best, source, crashing, stopAt };
        if (!mustStayValid) return shrink({ ...shrinking, keep });
        if (crashing.toolchain.worktree === undefined)
          return withRunner(request.passing, { cwd }, (passing) => shrink({ ...shrinking, passing, keep }));
        checksAtEnd = true;
        return shrink({ ...shrinking, stopAt: stopAt - 0.1 * (stopAt - Date.now()) });
      }),
    );
    if (shrunk === undefined) return best;
    const result = checksAtEnd ? await validated(best, shrunk, context) : shrunk;
    return request.endsAt === Infinity && Date.now() >= stopAt
      ? withNote(result, "The source was shrunk for an hour. A longer `--budget` may give a smaller one.")
      : result;
  },
};
