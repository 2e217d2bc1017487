// One night of the nightly job, in each of its forms.
import junit, { type Builder } from "junit-report-builder";
import type { Night, PastNight, Row, State } from "../nightly/types.js";
import { type Block, code, type Document, joined, list, paragraph, type Phrase, say } from "./document.js";
import { escapeHtml, inert, printable, workflowCommand } from "./escape.js";
import { count, shortId } from "./format.js";
import { renderMarkdown } from "./markdown.js";
import { blockHtml, page, phraseHtml } from "./page.js";
import { commitPhrase, crashPhrase, prose } from "./phrases.js";
import { phraseText } from "./text.js";

/** In the order in which they need someone's attention. */
const LOOKS: Record<State, { tone: string; sign: string }> = {
  new: { tone: "bad", sign: "■" },
  pending: { tone: "unsure", sign: "▲" },
  fixed: { tone: "good", sign: "◆" },
  known: { tone: "dim", sign: "□" },
  passing: { tone: "good", sign: "●" },
};
const ORDER = Object.keys(LOOKS) as State[];
const ROWS_LISTED = 100;
const NIGHTS_SHOWN = 30;

export const needsAttention = ({ state }: Row): boolean => state === "new" || state === "pending";

function finding({ state, crash, culprits, candidates, reason }: Row): Phrase {
  const blamed =
    culprits.length > 0
      ? [say`${state === "fixed" ? "by" : "since"} ${joined(culprits.map(commitPhrase), " and ")}`]
      : [];
  const open =
    culprits.length === 0 && candidates.length > 0 ? [[count(candidates.length, "candidate")]] : [];
  return joined(
    [
      ...(crash ? [crashPhrase(crash)] : []),
      ...blamed,
      ...open,
      ...(reason ? [prose(reason.split("\n")[0] ?? "")] : []),
    ],
    "; ",
  );
}

function notable({ results }: Night): Row[] {
  return results
    .filter(({ state, reason }) => state !== "passing" || reason !== null)
    .sort((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state));
}

function outlineNight(night: Night, withRows: (row: Row) => Phrase = () => []): Document {
  const { status, reason, commit, results, builds } = night;
  const tally = ORDER.map(
    (state) => [results.filter((row) => row.state === state).length, state] as const,
  ).filter(([number]) => number > 0);
  const headline =
    status === "cannot-build"
      ? "Tonight's commit does not build"
      : tally.map((each) => each.join(" ")).join(", ");
  const lead: Block[] = [
    paragraph(say`At ${commitPhrase(commit)}, with ${count(builds, "build")}.`),
    ...(reason?.split("\n") ?? []).map((line) => paragraph(prose(line))),
    ...list(
      notable(night).map((row) => say`${row.state} ${code(row.name)}: ${finding(row)}${withRows(row)}`),
      ROWS_LISTED,
      "in the JSON",
    ),
  ];
  return {
    title: [headline],
    tone: status === "done" && !results.some(needsAttention) ? "good" : "bad",
    lead,
    sections: [],
  };
}

export function nightMarkdown(night: Night): string {
  return renderMarkdown(outlineNight(night));
}

export function nightText(night: Night, stateDir: string): string {
  const { title, lead } = outlineNight(night, ({ state, report }) =>
    state === "new" && report ? [` (${stateDir}/${report}/report.md)`] : [],
  );
  const lines = lead.flatMap((block) =>
    block.type === "list"
      ? block.items.map((item) => `  ${phraseText(item)}`)
      : block.type === "paragraph"
        ? [phraseText(block.text)]
        : [],
  );
  return inert(
    [
      phraseText(title),
      ...lines,
      ...(night.results.length > 0 ? [`Overview: ${stateDir}/index.html`] : []),
    ].join("\n"),
  );
}

export function annotations(night: Night): string {
  const commands = notable(night)
    .filter((row) => needsAttention(row) || row.state === "fixed")
    .slice(0, ROWS_LISTED)
    .map((row) =>
      workflowCommand(
        row.state === "new" ? "error" : row.state === "fixed" ? "notice" : "warning",
        { title: `${row.name}: ${row.state}` },
        phraseText(finding(row)),
      ),
    );
  const failure =
    night.status === "done" ? [] : [workflowCommand("error", { title: night.status }, night.reason ?? "")];
  return [...failure, ...commands].map((line) => `${line}\n`).join("");
}

/** A known crash is skipped, so that a red result always means news. */
export function junitXml({ results, status, reason }: Night): string {
  // The package's types describe its CommonJS build.
  const builder = (junit as unknown as Builder).newBuilder();
  const suite = builder.testSuite().name("crashbisect nightly");
  if (status === "cannot-build")
    suite
      .testCase()
      .className("crashbisect")
      .name("build")
      .error(printable(reason ?? ""));
  for (const row of results) {
    const test = suite.testCase().className("corpus").name(printable(row.name));
    const text = phraseText(say`${row.state}: ${finding(row)}`);
    if (needsAttention(row)) test.failure(text, row.state);
    else if (row.state === "known") test.skipped();
    if (row.state !== "passing") test.standardOutput(text);
  }
  return builder.build();
}

/** Reproducers down, nights across. */
export function overviewHtml(night: Night, allNights: PastNight[]): string {
  const nights = allNights.slice(-NIGHTS_SHOWN);
  const statesByName = nights.map(
    ({ states }) =>
      new Map(ORDER.flatMap((state) => (states[state] ?? []).map((name) => [name, state] as const))),
  );
  const sign = (state: State): string => `<span class="${LOOKS[state].tone}">${LOOKS[state].sign}</span>`;
  const head = nights.map(
    ({ date, commit }) =>
      `<th title="${escapeHtml(`${date} at ${shortId(commit)}`)}">${escapeHtml(date.slice(5, 10))}</th>`,
  );
  const rows = night.results
    .toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state))
    .map((row) => {
      const name = escapeHtml(row.name);
      const link =
        row.report === null
          ? name
          : `<a href="${escapeHtml(row.report.split("/").map(encodeURIComponent).join("/"))}/report.html">${name}</a>`;
      const cells = statesByName
        .map((states) => states.get(row.name))
        .map((state) => (state ? `<td title="${state}">${sign(state)}</td>` : "<td></td>"));
      return `<tr><td>${link}</td>${cells.join("")}<td>${row.state}</td></tr>`;
    });
  const { title, tone, lead } = outlineNight(night);
  return page("crashbisect nightly", [
    `<h1 class="${tone}"><span>${phraseHtml(title)}</span></h1>`,
    ...lead.map(blockHtml),
    `<h2>By night</h2><p class="dim">${ORDER.map((state) => `${sign(state)} ${state}`).join(" ")}</p>`,
    `<div class="wide"><table><tr><th>Reproducer</th>${head.join("")}<th>Tonight</th></tr>${rows.join("\n")}</table></div>`,
  ]);
}
