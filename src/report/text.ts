import { join } from "node:path";
import { styleText } from "node:util";
import type { Result } from "../investigation/result.js";
import type { Block, Phrase, Span, Tone } from "./document.js";
import { defused, oneLine, printable } from "./escape.js";
import { shortId } from "./format.js";
import { outline } from "./outline.js";
import type { Private } from "./redact.js";
import { viewOf } from "./view.js";

export type Paint = (style: Parameters<typeof styleText>[0], text: string) => string;

export function painter(color: boolean): Paint {
  return (style, text) => (color ? styleText(style, text, { validateStream: false }) : text);
}

export const TONE_COLORS = { good: "green", bad: "red", unsure: "yellow" } as const satisfies Record<
  Tone,
  string
>;

function spanText(span: Span, paint: Paint): string {
  if (typeof span === "string") return oneLine(span);
  if (span.style === "commit") return paint("yellow", oneLine(shortId(span.text)));
  return span.style === "code" ? paint("cyan", oneLine(span.text)) : `"${oneLine(span.text)}"`;
}

export function phraseText(phrase: Phrase, paint = painter(false)): string {
  return phrase.map((span) => spanText(span, paint)).join("");
}

function blockLines(block: Block, paint: Paint): string[] {
  switch (block.type) {
    case "paragraph":
      return [phraseText(block.text, paint)];
    case "list":
      return block.items.map((item) => `- ${phraseText(item, paint)}`);
    case "code": {
      const text = printable(block.text).trimEnd();
      // Indenting a line break inside a quoted word would change the command.
      return (block.language === "sh" ? [text] : text.split("\n")).map((line) => `  ${line}`);
    }
    case "table":
      return columns([block.head, ...block.rows.map((row) => row.map((cell) => phraseText(cell)))]);
  }
}

export function columns(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export interface TextOptions {
  outDir: string;
  color?: boolean;
  /** The environment, so that its secrets stay out of CI logs. Paths are shown in full. */
  variables?: Private["variables"];
}

/** The summary for a terminal. */
export function renderText(result: Result, { outDir, color = false, variables = [] }: TextOptions): string {
  const paint = painter(color);
  const { title, tone, lead, sections } = outline(viewOf(result, { homes: [], variables }));
  const lines = [paint(["bold", TONE_COLORS[tone]], phraseText(title))];
  lines.push(...lead.flatMap((block) => blockLines(block, paint)));
  for (const section of sections.filter(({ folded }) => !folded)) {
    lines.push("", paint("bold", section.title));
    lines.push(...section.blocks.flatMap((block) => blockLines(block, paint)).map((line) => `  ${line}`));
  }
  const path = (name: string): string => oneLine(join(outDir, name));
  lines.push("", `Report to paste: ${path("report.md")}`, `Steps and logs:  ${path("report.html")}`);
  lines.push(`Reproducer:      ${path("repro/run.sh")}`);
  if (result.patch !== null) lines.push(`Curing patch:    ${path(result.patch)}`);
  return `${defused(lines.join("\n"))}\n`;
}
