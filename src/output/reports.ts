import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Command } from "../command/types.js";
import type { Result } from "../investigation/result.js";
import type { ReducedSource } from "../reduce/types.js";
import { renderHtml } from "../report/html.js";
import { renderMarkdown } from "../report/markdown.js";
import { outline } from "../report/outline.js";
import { redactor } from "../report/redact.js";
import { runScript } from "../report/script.js";
import { type View, viewOf } from "../report/view.js";
import { readExcerpt, readStepLogs } from "./logs.js";
import { ourPrivate } from "./privacy.js";
import { publish } from "./publish.js";

const OUTPUT_BYTES = 8000;

/** What the compiler printed at the bad ref. Bug trackers ask for it word for word. */
async function compilerOutput({ steps, range }: Result, outDir: string, { hide }: View): Promise<string> {
  const log = steps.find(({ commit, edits }) => commit === range.bad.commit && edits.length === 0)?.runLog;
  return (log ? await readExcerpt(resolve(outDir, log), OUTPUT_BYTES, hide) : null) ?? "";
}

const SCRIPT = "repro/run.sh";

/** Writes the script beside a reduced source. */
export async function writeReproducer(
  source: ReducedSource,
  { env }: Command,
  outDir: string,
): Promise<void> {
  const hide = redactor({ ...ourPrivate(), variables: Object.entries({ ...process.env, ...env }) });
  await writeFile(join(outDir, SCRIPT), runScript(source.command, env, null, hide), { mode: 0o755 });
}

/**
 * Writes report.md, report.html, report.json, the bisect logs and repro/, in place of an earlier result's.
 * `logsIn` is the folder from which the steps name their logs.
 */
export async function writeReports(result: Result, outDir: string, logsIn = outDir): Promise<void> {
  const view = viewOf(result, ourPrivate());
  const document = outline(view, await compilerOutput(result, logsIn, view));
  const source = result.reduction?.source;
  const script = runScript(
    source?.command ?? result.reducedCommand,
    result.env,
    source ? null : result.cwd,
    view.hide,
  );
  const inputs = result.command.map((word) => resolve(result.cwd, word));
  const files = [
    ...view.result.bisectLogs.map(({ file, log }) => ({ name: file, content: log })),
    ...(result.patch === null ? [] : [{ name: result.patch }]),
    ...(source ? [{ name: `repro/${source.name}` }] : []),
    { name: SCRIPT, content: script, executable: true },
    { name: "report.md", content: renderMarkdown(document) },
    {
      name: "report.html",
      content: renderHtml(document, view.result, await readStepLogs(result.steps, logsIn, view.hide)),
    },
    // Last, so that a script that sees it finds the rest in place.
    { name: "report.json", content: `${JSON.stringify(view.result, null, 2)}\n` },
  ];
  await publish(outDir, files, inputs);
}
