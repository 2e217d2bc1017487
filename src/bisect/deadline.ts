import type { Settings } from "../settings/types.js";

/** Aborts when the budget is spent. */
export function deadlineFor({ budgetMs }: Settings): { deadline: AbortSignal; endsAt: number } {
  const controller = new AbortController();
  if (budgetMs !== undefined) setTimeout(() => controller.abort(), budgetMs).unref();
  return { deadline: controller.signal, endsAt: Date.now() + (budgetMs ?? Infinity) };
}
