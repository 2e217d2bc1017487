import type { Recipe } from "../build/types.js";
import { wordsOf } from "../command/quote.js";
import { rangeArguments } from "../git/evidence.js";
import { rangeOf } from "../investigation/types.js";
import type { Limits } from "../oracle/types.js";
import type { Options } from "../settings/types.js";
import { prepare } from "./bisect.js";
import type { Hooks } from "./progress.js";
import type { Ends } from "./range.js";

/** What `--dry-run` prints. */
export interface Preview {
  range: Ends & { commits: number };
  /** Without a useful stack, and with every commit testable. */
  expectedBuilds: number;
  command: string[];
  cwd: string;
  limits: Limits;
  recipe: Recipe;
  /** What a preset builds. */
  preset: string | null;
  out: string;
  cache: string;
}

export async function preview(options: Options, { onProgress }: Hooks): Promise<Preview> {
  const { settings, plan, ends, reproducer } = await prepare(options, (text) =>
    onProgress?.({ type: "notice", text }),
  );
  const { find, firstParent, verify, timeoutMs, memoryBytes, out, cache } = settings;
  const range = rangeOf({
    bad: ends.bad.commit,
    good: ends.good.map(({ commit }) => commit),
    find,
    firstParent,
  });
  const commits = Number(await plan.repository.git(["rev-list", "--count", ...rangeArguments(range)]));
  return {
    range: { ...ends, commits },
    expectedBuilds: 1 + Math.max(1, Math.ceil(Math.log2(commits))) + Number(verify),
    command: wordsOf(reproducer.command),
    cwd: reproducer.command.cwd,
    limits: { timeoutMs, memoryBytes },
    recipe: plan.recipe,
    preset: plan.summary ?? null,
    out,
    cache,
  };
}
