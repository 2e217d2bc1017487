import { commandLine } from "../command/quote.js";
import { fileName, identifyTool } from "../command/tools.js";
import { isSourceFile, sourcesOf, toUnits } from "../command/units.js";
import { findFailure, unexplained } from "../crash/diagnose.js";
import { type Diagnosis, isCrash } from "../crash/types.js";
import { type Echoes, type LoggedCommand, readCommand } from "./commands.js";
import type { Report } from "./report.js";
import type { Failure } from "./types.js";

/** Without a word from the build tool, these tell a compiler's failure from a test's, or from prose. */
const FROM_COMPILER = {
  crash:
    /submit a (?:full )?bug report|internal compiler error|command failed|error in backend|^\s*LLVM ERROR|UNREACHABLE executed at|virtual memory exhausted|terminated (?:program|with signal)|(?:cc1\w*|lto1|nvcc|ptxas)\b.*(?:memory|signal)|thread 'rustc'|rustc interrupted|error (?:C|LNK)\d|fatal internal error|^\s*\d+\.\s+While evaluating request/i,
  error:
    /^\s*(?:[A-Za-z]:)?[^:]+\.\w+(?::\d+)+: (?:fatal )?error|^\s*Error: |error (?:C|LNK)\d+|\(\d+(?:,\d+)?\) ?: (?:fatal )?error|^\s*--> |command failed|ld returned|\b(?:lld|ld)(?:-link)?: error|sorry, unimplemented: |^\s*\w+-[SF]-\d{4}-|undefined reference|(?:clang|gcc|g\+\+|cc|c\+\+)[\w+.-]*: (?:fatal )?error/,
};
/** Configuration tries things that are meant to fail. */
const IS_PROBE = /\bconftest\b|CMakeScratch|CMakeTmp|cmTC_|meson-private/;
/** Programs that a driver runs, and that sign their own messages. */
const INNER = /^(?:cc1\w*|f951|lto1|cicc|ptxas|swift-frontend)$/;

function driverNamedIn(lines: string[]): string | undefined {
  const names = lines.flatMap(
    (line) =>
      /^\s*(\S{1,300}?)(?:: (?:fatal |internal compiler )?error\b| error +:)|thread '(rustc)'|(rustc) interrupted/
        .exec(line)
        ?.slice(1)
        .filter(Boolean) ?? [],
  );
  return names
    .map(identifyTool)
    .findLast(({ family, plain }) => family !== null && family !== "linker" && !INNER.test(plain))?.name;
}

/** Some compilers give their name only in a banner, or in the frames of their stack. */
const SIGNATURES: [RegExp, string][] = [
  [/^\s*F90\/.{1,40} Flang - /, "flang"],
  [/^\s*NVFORTRAN[-/]/, "nvfortran"],
  [/^\s*\d+ +swift-frontend +0x/, "swift-frontend"],
];

function signatureIn(lines: string[]): string | undefined {
  return SIGNATURES.find(([pattern]) => lines.some((line) => pattern.test(line)))?.[1];
}

function commandOf(report: Report, echoes: Echoes): LoggedCommand | undefined {
  const { command, source, typed, ownEcho, line, isCertain } = report;
  const own = (ownEcho && readCommand(ownEcho, true)) ?? undefined;
  const unit = source ?? (own && sourcesOf(toUnits(own))[0]);
  const before =
    typed && !isCertain && (unit === undefined || !/\.(c|cc|cpp|cxx)\b/.test(typed.text))
      ? readCommand(typed)
      : undefined;
  const echoed =
    command ?? (unit === undefined ? undefined : echoes.compiling(unit, line)) ?? before ?? undefined;
  const isUsable = echoed !== undefined && identifyTool(echoed.program).family !== null;
  if (isUsable && echoed.isCut && own && !own.isCut)
    return { ...own, program: echoed.program, cwd: echoed.cwd };
  return isUsable ? echoed : (own ?? echoed);
}

function sourceOf({ source, target, ownEcho }: Report, command: LoggedCommand | undefined): string | null {
  const own = ownEcho && readCommand(ownEcho);
  const sourcesIn = (each: LoggedCommand | null | undefined): string[] =>
    each && identifyTool(each.program).family ? sourcesOf(toUnits(each)) : [];
  const listed = sourcesIn(command);
  if (listed.length === 1) return listed[0] ?? null;
  const named = source ?? (listed.length > 1 || !command ? sourcesIn(own)[0] : undefined);
  if (listed.length > 1) return listed.find((path) => fileName(path) === fileName(named ?? "")) ?? null;
  // A command that only links has no translation unit, whatever its errors mention.
  if (
    command &&
    !command.isCut &&
    command.args.some((word) => /\.(o|obj)$/.test(word)) &&
    !command.args.some((word) => /^[-/]c$/.test(word))
  )
    return null;
  // CMake and Meson name an object after its whole source.
  const fromTarget = /^(.*)\.(?:o|obj)$/.exec(target ?? "")?.[1];
  return named ?? (fromTarget !== undefined && isSourceFile(fromTarget) ? fileName(fromTarget) : null);
}

function isBelievable(report: Report, diagnosis: Diagnosis, command: LoggedCommand | undefined): boolean {
  const { lines, typed, target } = report;
  if ([target ?? "", ...lines.slice(0, 5)].some((text) => IS_PROBE.test(text))) return false;
  if (report.isCertain) return true;
  const followsCommand =
    command !== undefined && command.line === typed?.line && report.line - command.line <= 3;
  return (
    followsCommand ||
    lines.some((line) => FROM_COMPILER[isCrash(diagnosis.kind) ? "crash" : "error"].test(line))
  );
}

/** Undefined if the report is no failed step after all. */
export function failureFrom(report: Report, echoes: Echoes, log: string): Failure | undefined {
  const { lines, ending, isCertain } = report;
  const command = commandOf(report, echoes);
  const tool = command && identifyTool(command.program);
  // Ninja also fails for a whole inner build, whose own steps are listed already.
  const diagnosis =
    findFailure(lines, ending) ??
    (isCertain && tool?.family && lines.length > 0 ? unexplained(lines, ending) : undefined);
  if (diagnosis === undefined || !isBelievable(report, diagnosis, command)) return undefined;
  const isInner =
    command?.line === report.line && (tool?.family === "linker" || INNER.test(tool?.plain ?? ""));
  const driver = driverNamedIn(lines);
  const isWrapper = tool?.family === null;
  return {
    ...diagnosis,
    tool:
      (isInner || isWrapper ? driver : undefined) ??
      tool?.name ??
      (report.tool && identifyTool(report.tool).name) ??
      driver ??
      signatureIn(lines) ??
      null,
    source: sourceOf(report, command),
    folder: command?.cwd || report.folder || null,
    command: command === undefined || command.isCut ? null : commandLine(command),
    log,
    line: report.line,
  };
}

/** In a bug report, or where the build was run again verbosely, the command may come after its failure. */
export function withLaterCommand(failure: Failure, echoes: Echoes): Failure {
  const command =
    failure.command === null && failure.source !== null
      ? echoes.compiling(failure.source, Infinity)
      : undefined;
  if (command === undefined || command.isCut) return failure;
  return {
    ...failure,
    tool: identifyTool(command.program).name,
    folder: command.cwd || failure.folder,
    command: commandLine(command),
  };
}
