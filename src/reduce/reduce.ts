// Flags, then workarounds, then the source, then its flags again.
import { copyFile, mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Toolchain } from "../build/types.js";
import { argsOf, sourcesOf, type Unit } from "../command/units.js";
import type { Target } from "../crash/types.js";
import { findTool, howToGet } from "../exec/tools.js";
import type { Reproducer } from "../oracle/types.js";
import { remove } from "../storage/files.js";
import { confirmedFlags, runUntilFailure } from "./confirm.js";
import { reducibleUnits, restoreFlags } from "./flags.js";
import { CviseError, makeStandalone, runCvise, type Standalone, trimSource } from "./source.js";
import { type Goal, meets, type Tried, Trials } from "./trials.js";
import type { Lend, ReducedSource, Reduction } from "./types.js";
import { findWorkarounds, tryArchitectures } from "./workarounds.js";

export interface ReduceRequest {
  reproducer: Omit<Reproducer, "key">;
  target: Target;
  /** A run of the whole command that showed the crash, if the caller has one. */
  first?: Tried;
  /** The compiler to reduce on, the one that the user has, and one that does not crash. */
  crashing: Lend;
  current: Lend;
  passing?: Lend;
  runsPerTrial: number;
  workarounds: boolean;
  source: "none" | "preprocess" | "shrink";
  /** Takes the source. */
  folder: string;
  /** cvise is stopped in good time before this. */
  endsAt: number;
  signal?: AbortSignal;
  onPhase: (phase: string) => void;
}

const LONGEST_SHRINK_MS = 60 * 60_000;
const SHOWN_BYTES = 4000;

class Reducer {
  readonly notes: string[] = [];
  private readonly made: Trials[] = [];
  private goal: Goal;
  private repeats: number;
  private runMs = 0;

  constructor(private readonly request: ReduceRequest) {
    this.goal = { target: request.target, mayBeRejected: true };
    this.repeats = request.runsPerTrial;
  }

  get compiles(): number {
    return this.made.reduce((sum, trials) => sum + trials.compiles, 0);
  }

  on<T>(
    lend: Lend | undefined,
    use: (trials: Trials) => Promise<T>,
    reproducer = this.request.reproducer,
  ): Promise<T | undefined> {
    const withTrials = (toolchain: Toolchain): Promise<T> => {
      const trials = new Trials(toolchain, reproducer, this.request.signal);
      trials.repeats = this.repeats;
      this.made.push(trials);
      return use(trials);
    };
    return lend?.(withTrials) ?? Promise.resolve(undefined);
  }

  async flags(all: Unit[]): Promise<Unit[] | undefined> {
    const { crashing, passing, first } = this.request;
    const reduced = await this.on(crashing, async (trials) => {
      const whole = first ?? (await runUntilFailure(trials, all)).tried;
      if (!meets(whole, this.goal)) return undefined;
      this.goal = { ...this.goal, mayBeRejected: whole.rejected };
      this.runMs = whole.durationMs;
      const units = await confirmedFlags(all, trials, this.goal);
      this.repeats = trials.repeats;
      return units;
    });
    if (reduced === undefined) return undefined;
    const restored = await this.on(passing, (trials) =>
      restoreFlags(all, reduced, async (units) => (await trials.once(units)).kind === "pass"),
    );
    if (restored === undefined || restored.length === reduced.length) return reduced;
    const stillCrashes = await this.on(crashing, async (trials) =>
      meets(await trials.run(restored), this.goal),
    );
    return stillCrashes ? restored : all;
  }

  /** Whether the sound compiler accepts the file as it is now. */
  private async passes({ units, trials }: Standalone): Promise<boolean> {
    return (
      (await this.on(
        this.request.passing,
        async (there) => (await there.once(units)).kind === "pass",
        trials.reproducer,
      )) ?? false
    );
  }

  /** Puts a trimmed source in the place of the whole one, if that still does all that it must. */
  private async trim(units: Unit[], whole: Standalone, mustPass: boolean, endsAt: number): Promise<void> {
    const folder = whole.trials.reproducer.command.cwd;
    const before = await readFile(join(folder, whole.name));
    const trimmed = await this.on(this.request.crashing, async (trials) => {
      const fewer = await trimSource(units, trials, this.goal, folder, endsAt);
      return fewer && makeStandalone(fewer, trials, this.goal, folder);
    });
    if (trimmed === undefined || (mustPass && !(await this.passes(whole))))
      await writeFile(join(folder, whole.name), before);
  }

  private async shrink(original: Unit[], whole: Standalone, mustPass: boolean): Promise<Unit[]> {
    const { crashing, passing, endsAt, onPhase } = this.request;
    const allowedMs = endsAt === Infinity ? LONGEST_SHRINK_MS : 0.9 * (endsAt - Date.now()) - 20 * this.runMs;
    const stopAt = Date.now() + allowedMs;
    onPhase("shrinking the source");
    await this.trim(original, whole, mustPass, stopAt - allowedMs / 2);
    const timeoutMs = stopAt - Date.now();
    const shrunk = await this.on(
      crashing,
      async (trials) => {
        const run = (sound?: Toolchain): Promise<boolean> =>
          runCvise(
            { ...whole, trials },
            { goal: this.goal, passing: sound },
            Math.max(1, timeoutMs),
            this.runMs,
          );
        const isDone = await (mustPass && passing && !trials.toolchain.exclusive ? passing(run) : run());
        if (!isDone)
          this.notes.push(
            "The time was up before cvise was done. A larger `--budget` gives a smaller source.",
          );
        if (!meets((await runUntilFailure(trials, whole.units)).tried, this.goal))
          throw new CviseError("its result does not crash");
        return confirmedFlags(whole.units, trials, this.goal);
      },
      whole.trials.reproducer,
    );
    for (const units of [shrunk ?? whole.units, whole.units])
      if (!mustPass || (await this.passes({ ...whole, units }))) return units;
    throw new CviseError("the good compiler rejects its result");
  }

  async source(units: Unit[], scratch: string): Promise<ReducedSource | null> {
    const { crashing, source, folder, reproducer } = this.request;
    let isLibrary = false;
    const whole = await this.on(crashing, (trials) => {
      isLibrary = trials.toolchain.library !== undefined;
      return makeStandalone(units, trials, this.goal, scratch);
    });
    if (whole === undefined) {
      this.notes.push(
        "The source could not be made to stand alone, so the command needs the files around it.",
      );
      return null;
    }
    const file = join(scratch, whole.name);
    const before = await readFile(file);
    let kept = whole.units;
    if (source === "shrink" && (await findTool("cvise")) === null)
      this.notes.push(`The source is preprocessed, but not shrunk. ${howToGet("cvise")}`);
    else if (source === "shrink") {
      // A library is part of the file now, so no commit of it can make the file pass.
      kept = await this.shrink(units, whole, !isLibrary && (await this.passes(whole))).catch(
        async (error: unknown) => {
          if (!(error instanceof CviseError)) throw error;
          this.notes.push(`cvise could not shrink the source: ${error.message}`);
          await writeFile(file, before);
          return whole.units;
        },
      );
    }
    const after = await readFile(file);
    // The user may be reducing the result of an earlier run.
    const isInput = sourcesOf(units).some(
      (path) => resolve(reproducer.command.cwd, path) === join(folder, whole.name),
    );
    const name = isInput ? `reduced-${whole.name}` : whole.name;
    await mkdir(folder, { recursive: true });
    await copyFile(file, join(folder, name));
    const linesOf = (bytes: Buffer): number => bytes.toString("latin1").trimEnd().split("\n").length;
    return {
      name,
      path: join(folder, name),
      linesBefore: linesOf(before),
      lines: linesOf(after),
      command: [
        reproducer.command.program,
        ...argsOf(kept).map((word) => (word === whole.name ? name : word)),
      ],
      text: after.length <= SHOWN_BYTES ? after.toString() : undefined,
    };
  }
}

export async function reduceCommand(request: ReduceRequest): Promise<Reduction> {
  const { reproducer, onPhase } = request;
  const reducer = new Reducer(request);
  const all = reducibleUnits(reproducer.command);
  onPhase("reducing the command");
  const units = await reducer.flags(all);
  const reduction = {
    command: [reproducer.command.program, ...argsOf(units ?? all)],
    workarounds: [],
    architectures: [],
    source: null,
  } as Omit<Reduction, "notes" | "compiles">;
  if (units === undefined) reducer.notes.push("The crash did not show again, so the command is not reduced.");
  if (units !== undefined && request.workarounds) {
    onPhase("looking for workarounds");
    await reducer.on(request.current, async (trials) => {
      // A miss would recommend a change that does not help.
      trials.repeats = trials.repeats > 1 ? 3 * trials.repeats : 1;
      reduction.architectures = await tryArchitectures(all, trials);
      reduction.workarounds = await findWorkarounds(all, units, reduction.architectures, trials);
    });
  }
  if (units !== undefined && request.source !== "none") {
    onPhase("preprocessing the source");
    const scratch = await mkdtemp(join(reproducer.conditions.scratchDir ?? tmpdir(), "crashbisect-source-"));
    reduction.source = await reducer.source(units, scratch).finally(() => remove(scratch));
  }
  return { ...reduction, compiles: reducer.compiles, notes: reducer.notes };
}
