import type { Result, Step } from "../investigation/result.js";
import { memoryChart, rangeChart } from "./charts.js";
import type { Document } from "./document.js";
import { escapeHtml } from "./escape.js";
import { clip, shortId, size } from "./format.js";
import { blockHtml, page, phraseHtml, sectionHtml } from "./page.js";
import { buildText, editsText, outcomeText, VERDICT_TONES } from "./progress.js";
import { phraseText } from "./text.js";
import { testedCommit } from "./view.js";

function stepHtml(
  step: Step,
  number: number,
  log: string | null | undefined,
  isAboutMemory: boolean,
): string {
  const memory = isAboutMemory && step.peakMemoryBytes ? `peak ${size(step.peakMemoryBytes)}` : "";
  const facts = [editsText(step), outcomeText(step), buildText(step), memory].filter(Boolean).join("; ");
  const summary =
    `<span class="verdict ${VERDICT_TONES[step.verdict]}">${step.verdict}</span> <code>${escapeHtml(shortId(testedCommit(step)))}</code> ` +
    `${escapeHtml(clip(step.subject, 100))} <span class="dim">${escapeHtml(facts)}</span>`;
  return `<details id="step-${number}"><summary>${summary}</summary><pre>${escapeHtml(log?.trimEnd() || step.message || "It printed nothing.")}</pre></details>`;
}

/** `logs` has the text that explains each step. */
export function renderHtml(
  { title, tone, lead, sections }: Document,
  result: Result,
  logs: (string | null)[],
): string {
  const isAboutMemory = result.crash?.kind === "oom";
  const shown = sections.filter(({ folded }) => !folded).map(sectionHtml);
  const charts = [
    '<h2>The range</h2><p class="dim"><span class="good">●</span> good <span class="bad">■</span> bad <span class="unsure">▲</span> untestable</p>',
    rangeChart(result),
    ...(isAboutMemory ? ["<h2>Peak memory by commit</h2>", memoryChart(result)] : []),
  ];
  return page(phraseText(title), [
    `<h1 class="${tone}"><span>${phraseHtml(title)}</span></h1>`,
    ...lead.map(blockHtml),
    ...shown.slice(0, 1),
    ...(result.steps.length > 1 ? charts : []),
    ...shown.slice(1),
    "<h2>Steps</h2>",
    ...result.steps.map((step, at) => stepHtml(step, at + 1, logs[at], isAboutMemory)),
    "<h2>More</h2>",
    ...sections.filter(({ folded }) => folded).map(sectionHtml),
  ]);
}
