// What the commands beside `run` print on a terminal.
import type { Preview } from "../bisect/preview.js";
import type { Status } from "../bisect/status.js";
import type { CacheSurvey } from "../build/prune.js";
import { quote } from "../command/quote.js";
import { type Diagnosis, isCrash } from "../crash/types.js";
import type { Run } from "../oracle/types.js";
import type { Reduced } from "../reduce/installed.js";
import type { Ladder } from "../releases/ladder.js";
import type { Group, Triage } from "../triage/types.js";
import { inert, oneLine } from "./escape.js";
import { stackLines } from "./finding.js";
import { clip, count, duration, KIND_NAMES, placeOf, shortId, size } from "./format.js";
import { refName } from "./phrases.js";
import { commitLine, standingLine, stepLines } from "./progress.js";
import { columns } from "./text.js";

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
const text = (...parts: (string | string[])[]): string => inert(parts.flat().join("\n"));
const titled = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? ["", title, ...indent(lines)] : [];

function diagnosisLines({ kind, message, site, pass, frames }: Diagnosis, mostFrames: number): string[] {
  const places = [
    site && !message.includes(site.file) ? `at ${placeOf(site)}` : [],
    pass ? `in the pass ${pass}` : [],
  ].flat();
  return [
    message === "" ? kind : `${kind}: ${oneLine(message)}`,
    ...indent([...places, ...stackLines(frames.slice(0, mostFrames))]),
  ];
}

export function runText(run: Run): string {
  const matched =
    run.matched === undefined ? "" : `; the output ${run.matched ? "matches" : "does not match"}`;
  return text(
    diagnosisLines(run, 8),
    `${duration(run.durationMs)}, peak memory ${size(run.peakMemoryBytes)}${matched}`,
  );
}

export function reducedText({
  status,
  crash,
  command,
  reducedCommand,
  compiles,
  workarounds,
  architectures,
  source,
  notes,
}: Reduced): string {
  if (status !== "reduced")
    return text(`Not reduced. The command came to:`, indent(diagnosisLines(crash, 4)), notes);
  const rows = architectures.map(({ architecture, kind, peakMemoryBytes }) => [
    architecture,
    KIND_NAMES[kind],
    `peak ${size(peakMemoryBytes)}`,
  ]);
  return text(
    diagnosisLines(crash, 4),
    titled(
      `The command, from ${command.length} words to ${reducedCommand.length} (${count(compiles, "compile")} in all):`,
      [quote(reducedCommand)],
    ),
    titled("Each architecture alone:", columns(rows)),
    titled(
      "The original command compiles if you:",
      workarounds.map(({ change }) => `- ${change}`),
    ),
    source === null
      ? []
      : titled(
          `The source, from ${count(source.linesBefore, "line")} to ${source.lines}, is ${source.path}, with run.sh beside it:`,
          [...(source.text?.trimEnd().split("\n") ?? []), "", quote(source.command)],
        ),
    titled("Notes:", notes),
  );
}

export function ladderText({ results, lastGood, firstBad, monotonic, run }: Ladder): string {
  const rows = results.map(({ compiler, version, kind, message }) => [
    compiler,
    version ?? "?",
    kind,
    clip(oneLine(message), 70),
  ]);
  const verdict =
    firstBad === null
      ? results.some(({ kind }) => isCrash(kind))
        ? `No release after ${lastGood} crashes.`
        : "No release crashes."
      : lastGood === null
        ? `No release before ${firstBad} passes, so there is no good end to bisect from.`
        : `${lastGood} is the last that passes, and ${firstBad} the first after it that crashes.`;
  const cured = monotonic
    ? []
    : ["A later release passes again. `crashbisect run --find fix` names the commit that cured it."];
  return text(
    columns(rows),
    "",
    verdict,
    cured,
    titled("To find the commit, in a folder with a clone of the compiler:", run === null ? [] : [run]),
  );
}

const STEPS_SHOWN = 5;

function groupLines({ failures }: Triage, { crash, failures: members, advice, run }: Group): string[] {
  const all = members.flatMap((at) => failures[at] ?? []);
  const [title = "", ...details] = all[0]
    ? diagnosisLines({ ...all[0], message: clip(all[0].message, 200) }, 3)
    : [];
  const steps = all
    .slice(0, STEPS_SHOWN)
    .map(
      ({ log, line, tool, source }) =>
        `${log}:${line}: ${[tool, source].filter(Boolean).join(" on ") || "a step that the log does not name"}`,
    );
  const more = all.length > STEPS_SHOWN ? [`and ${all.length - STEPS_SHOWN} more`] : [];
  return [
    "",
    crash === null ? title : `Crash ${crash}, ${title}`,
    ...details,
    ...indent([...steps, ...more, advice, ...(run ? [`  ${run}`] : [])]),
  ];
}

export function triageText(triage: Triage, added: string[] | undefined): string {
  const { failures, groups, omitted } = triage;
  if (failures.length === 0) return "No failed build step was found.";
  const crashes = groups.filter(({ crash }) => crash !== null).length;
  const tally =
    crashes === 0 ? "no compiler crash" : crashes === 1 ? "1 crash" : `${crashes} different crashes`;
  return text(
    `${count(failures.length, "failed step")}: ${tally}.${omitted > 0 ? ` ${count(omitted, "more failure")} did not fit the list.` : ""}`,
    groups.flatMap((group) => groupLines(triage, group)),
    added === undefined
      ? []
      : added.length > 0
        ? titled("Added to the corpus:", added)
        : ["", "Nothing was added: the corpus has every crash whose command the log shows."],
  );
}

export function previewText({
  range,
  expectedBuilds,
  command,
  cwd,
  limits,
  recipe,
  preset,
  out,
  cache,
}: Preview): string {
  const isLibrary = (recipe.build ?? recipe.fetch) === undefined;
  const script = (title: string, shell: string | undefined): string[] =>
    titled(title, shell?.trimEnd().split("\n") ?? []);
  return text(
    `${count(range.commits, "commit")} between good ${range.good.map(refName).join(", ")} and bad ${refName(range.bad)}: ` +
      `about ${count(expectedBuilds, isLibrary ? "checkout" : "build")}, and fewer if the crash has a stack.`,
    titled(
      `The command, in ${cwd}, with ${size(limits.memoryBytes)} and ${duration(limits.timeoutMs)} for each run:`,
      [quote(command)],
    ),
    isLibrary
      ? [
          "",
          "Nothing is built: the repository is a library, and the command's paths into it follow each commit.",
        ]
      : [],
    script("Each commit is fetched by:", recipe.fetch),
    script(preset === null ? "Each commit is built by:" : `The preset builds ${preset}:`, recipe.build),
    ["", `Reports go to ${out}, and builds to ${cache}.`],
  );
}

export function statusText(
  { state, updatedAt, standing, steps, culprits, replay }: Status,
  now: number,
): string {
  const isOpen = ["interrupted", "out-of-time", "stopped"].includes(state);
  return text(
    `${state}, ${count(steps.length, "step")}, last change ${duration(now - Date.parse(updatedAt))} ago`,
    standing && (isOpen || state === "running") ? standingLine(standing) : [],
    steps.map((step) => stepLines(step)),
    (standing?.testing ?? []).map(
      ({ commit, subject, startedAt }) =>
        `testing    ${commitLine(commit, subject)} (for ${duration(now - startedAt)})`,
    ),
    titled(
      "Found:",
      culprits.map(({ commit, subject }) => commitLine(commit, subject)),
    ),
    titled("To go on:", isOpen ? [quote(replay)] : []),
  );
}

export function cacheText(
  { folder, entries, bytes, workspaceBytes, removed }: CacheSurvey,
  lists: boolean,
): string {
  const rows = entries.map(({ commit, recipe, bytes, usedAt, buildMs, error }) => [
    ...[shortId(commit), recipe.slice(0, 8), usedAt.slice(0, 16).replace("T", " "), duration(buildMs)],
    error === null ? size(bytes) : `does not build: ${clip(oneLine(error), 60)}`,
  ]);
  return text(
    lists && rows.length > 0
      ? columns([["commit", "recipe", "last used (UTC)", "took", "size"], ...rows])
      : [],
    removed === undefined ? [] : `Removed ${count(removed, "build")}.`,
    `${count(entries.length, "build")} in ${size(bytes)}, and ${size(workspaceBytes)} of worktrees and build folders, in ${folder}`,
  );
}
