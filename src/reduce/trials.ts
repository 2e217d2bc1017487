import pLimit, { type LimitFunction } from "p-limit";
import type { Toolchain } from "../build/types.js";
import { argsOf, type Unit } from "../command/units.js";
import { outputLines, ruleFor } from "../crash/diagnose.js";
import { shows } from "../crash/same-crash.js";
import type { Target } from "../crash/types.js";
import { runOn } from "../oracle/on-toolchain.js";
import { runsAtOnce } from "../oracle/pool.js";
import type { RunOptions } from "../oracle/run.js";
import type { Reproducer, Run } from "../oracle/types.js";

export interface Tried extends Run {
  /** The compiler gave an ordinary error, also if it crashed afterwards. */
  rejected: boolean;
}

/** What a reduced case must still do. */
export interface Goal {
  target: Target;
  /** False if the original crashes without any error before: a crash on broken code is another bug. */
  mayBeRejected: boolean;
}

export function meets(tried: Tried, { target, mayBeRejected }: Goal): boolean {
  return shows(tried, target) && (mayBeRejected || !tried.rejected);
}

export async function tryOn(
  toolchain: Toolchain,
  reproducer: Omit<Reproducer, "key">,
  options?: RunOptions,
): Promise<Tried> {
  const { run, output } = await runOn(toolchain, reproducer, options);
  const isRejection = (line: string): boolean =>
    /:\d+: (?:fatal )?error: /.test(line) && ruleFor(line)?.kind === "compile-error";
  return { ...run, rejected: outputLines(output).some(isRejection) };
}

/** Runs variants of one command on one compiler, as many at once as fit, and each of them once. */
export class Trials {
  compiles = 0;
  /** Runs of a variant before it counts as not crashing. */
  repeats = 1;
  /** A debugger doubles the cost, so it is used only once two silent crashes have to be told apart. */
  usesDebugger = false;
  private readonly limit: LimitFunction;
  private readonly answers = new Map<string, Promise<Tried>>();

  constructor(
    readonly toolchain: Toolchain,
    readonly reproducer: Omit<Reproducer, "key">,
    readonly signal?: AbortSignal,
  ) {
    this.limit = pLimit(runsAtOnce(reproducer.conditions));
  }

  /** One run, whatever was tried before. */
  once(units: Unit[], options: RunOptions & { cwd?: string } = {}): Promise<Tried> {
    const { command } = this.reproducer;
    const variant = {
      ...this.reproducer,
      command: { ...command, args: argsOf(units), cwd: options.cwd ?? command.cwd },
    };
    this.compiles++;
    return this.limit(() => tryOn(this.toolchain, variant, { signal: this.signal, ...options }));
  }

  /** The first of up to `repeats` runs that does not pass, or else the last. */
  run(units: Unit[], cwd?: string): Promise<Tried> {
    const key = JSON.stringify([argsOf(units), cwd, this.repeats, this.usesDebugger]);
    const repeat = async (left: number): Promise<Tried> => {
      const tried = await this.once(units, { cwd, wantsStack: () => this.usesDebugger });
      return left > 1 && tried.kind === "pass" ? repeat(left - 1) : tried;
    };
    const answer = this.answers.get(key) ?? repeat(this.repeats);
    this.answers.set(key, answer);
    return answer;
  }
}
