import { resolve } from "node:path";
import type { Result } from "../investigation/result.js";
import { renderMarkdown } from "../report/markdown.js";
import { outline } from "../report/outline.js";
import { type View, viewOf } from "../report/view.js";
import { readExcerpt } from "./logs.js";
import { ourPrivate } from "./privacy.js";
import { publish } from "./publish.js";

const OUTPUT_BYTES = 8000;

/** What the compiler printed at the bad ref. Bug trackers ask for it word for word. */
async function compilerOutput({ steps, range }: Result, outDir: string, { hide }: View): Promise<string> {
  const log = steps.find(({ commit, edits }) => commit === range.bad.commit && edits.length === 0)?.runLog;
  return (log ? await readExcerpt(resolve(outDir, log), OUTPUT_BYTES, hide) : null) ?? "";
}

/** Writes report.md, report.html, report.json, the bisect logs and repro/, in place of an earlier result's. */
export async function writeReports(result: Result, outDir: string): Promise<void> {
  const view = viewOf(result, ourPrivate());
  const document = outline(view, await compilerOutput(result, outDir, view));
  await publish(outDir, [
    ...view.result.bisectLogs.map(({ file, log }) => ({ name: file, content: log })),
    ...(result.patch === null ? [] : [{ name: result.patch }]),
    { name: "report.md", content: renderMarkdown(document) },
    // Last, so that a script that sees it finds the rest in place.
    { name: "report.json", content: `${JSON.stringify(view.result, null, 2)}\n` },
  ]);
}
