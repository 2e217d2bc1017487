import { appendFile, mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { ourPrivate } from "../output/privacy.js";
import { annotations, junitXml, nightMarkdown, overviewHtml } from "../report/night.js";
import { redactData, redactor } from "../report/redact.js";
import { FIXED_KEYS } from "../report/view.js";
import type { Night, PastNight } from "./types.js";

/** GitHub drops a step summary of more than 1 MiB, and one report has up to 60,000 characters. */
const REPORTS_IN_SUMMARY = 8;

/** `nights` is missing if tonight adds none to the overview. */
export async function writeNight(
  whole: Night,
  nights: PastNight[] | undefined,
  stateDir: string,
  junit: string | undefined,
): Promise<void> {
  const night = redactData(whole, redactor(ourPrivate()), [...FIXED_KEYS, "state", "name", "report"]);
  if (nights !== undefined) await writeFileAtomic(join(stateDir, "index.html"), overviewHtml(night, nights));
  if (junit !== undefined) {
    await mkdir(dirname(junit), { recursive: true });
    await writeFileAtomic(junit, junitXml(night));
  }
  // The runner reads both streams, and standard output may be JSON.
  if (process.env.GITHUB_ACTIONS === "true") process.stderr.write(annotations(night));
  if (process.env.GITHUB_STEP_SUMMARY) {
    const folders = [
      ...new Set(night.results.flatMap(({ state, report }) => (state === "new" && report) || [])),
    ];
    const reports = await Promise.all(
      folders
        .slice(0, REPORTS_IN_SUMMARY)
        .map((folder) => readFile(join(stateDir, folder, "report.md"), "utf8")),
    );
    await appendFile(process.env.GITHUB_STEP_SUMMARY, [nightMarkdown(night), ...reports].join("\n---\n\n"));
  }
}
