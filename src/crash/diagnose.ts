import stripAnsi from "strip-ansi";
import { functionName, parseStack, type Stack } from "./frames.js";
import { FULL_DISK, type Rule, RULES, SIGNALS } from "./rules.js";
import { CRASH_KINDS, type Diagnosis, isCrash, type Kind } from "./types.js";

/** How a process ended, as far as that is known. */
export interface Ending {
  exitCode?: number | null;
  signal?: string | null;
  timedOut?: boolean;
  exceededMemory?: boolean;
  startError?: string;
}

type Finding = Omit<Diagnosis, "frames">;

const LONGEST_LINE = 2000;
const LONGEST_MESSAGE = 600;

/** Every rule needs one of these words. Testing for them first keeps a flood of other lines cheap. */
const MAY_TELL = new RegExp(
  "error|fatal|memory|assertion|unreachable|signal|fault|killed|abort|illegal|trap|exce|terminat|stack|panick|" +
    "not found|not loaded|not recognized|no such file|denied|bug report|bailing|sorry|corrupt|alloc|free|chunk|" +
    "detected|virtual method|undefined|definition|relocation|symbol|\\bld\\b|code|status|BFD|space|quota|-[SF]-\\d",
  "i",
);
/** Lines that repeat the user's own text, which may hold any words. */
const QUOTES_USER =
  /^\s*(?:\d+ )? *\| |^\s*\d+\.\s+Program arguments: |^[^"']{0,400}?\b(?:warning|note|remark): (?!rustc unex)/;
const CARET = /^[\s|~]*\^[\s~^]*$/;

/** The middle of a very long line is a template's arguments. */
export function shortenLine(line: string): string {
  return line.length <= LONGEST_LINE ? line : line.slice(0, LONGEST_LINE / 2) + line.slice(-LONGEST_LINE / 2);
}

/** A linker's error reads like any other error, so its rules come first. */
const BY_WEIGHT: Kind[] = [...CRASH_KINDS, "infrastructure", "link-error", "compile-error"];
const RANKED = RULES.toSorted((a, b) => BY_WEIGHT.indexOf(a.kind) - BY_WEIGHT.indexOf(b.kind));
const DISK_RULE: Rule = { kind: "infrastructure", pattern: FULL_DISK };

/** The best rule that a line meets. A full disk explains whatever else went wrong. */
export function ruleFor(line: string, betterThan?: Rule): Rule | undefined {
  if (betterThan === DISK_RULE || !MAY_TELL.test(line) || QUOTES_USER.test(line)) return undefined;
  if (FULL_DISK.test(line) && !/: error: (?!.*(?:writ|clos|open|IO failure|LLVM))/i.test(line))
    return DISK_RULE;
  for (const rule of RANKED) {
    if (rule === betterThan) break;
    if (rule.pattern.test(line)) return rule;
  }
  return undefined;
}

function fromText(lines: string[]): Finding | undefined {
  let best: { rule: Rule; at: number } | undefined;
  lines.forEach((line, at) => {
    const rule = CARET.test(lines[at + 1] ?? "") ? undefined : ruleFor(line, best?.rule);
    if (rule !== undefined) best = { rule, at };
  });
  if (best === undefined) return undefined;
  const { rule, at } = best;
  const text = lines[at] ?? "";
  const {
    message = rule.message ?? text,
    file,
    line,
    function: name,
  } = rule.pattern.exec(text)?.groups ?? {};
  const above = rule.reasonAbove ? (lines[at - 1] ?? "").trim() : "";
  const isReason =
    above !== "" && !/\b(?:warning|note|error)s?\b.*(?::|generated)|^[\s|~^]*$|^\d* *\| | -[co] /.test(above);
  return {
    kind: rule.kind,
    message: (isReason ? `${message}: ${above}` : message).trim().slice(0, LONGEST_MESSAGE),
    ...(file && { site: { file, line: Number(line) || undefined, function: name && functionName(name) } }),
  };
}

function fromEnding({ exitCode, signal, timedOut, exceededMemory }: Ending): Finding | undefined {
  if (exceededMemory) return { kind: "oom", message: "Went past the memory limit" };
  if (timedOut || exitCode === 124) return { kind: "timeout", message: "Went past the time limit" };
  const known = SIGNALS.find(({ name, number }) => name === signal || 128 + number === exitCode);
  if (known) return { kind: known.kind, message: known.text };
  // Windows says how a program died only in this number.
  if (Math.abs(exitCode ?? 0) > 255) return fromText([`exit code ${exitCode}`]);
  // Someone else ended it, or it could not start.
  if (signal) return { kind: "infrastructure", message: `Ended by ${signal}` };
  const isUnrunnable = exitCode === 126 || exitCode === 127;
  return isUnrunnable ? { kind: "infrastructure", message: `Cannot be run (exit ${exitCode})` } : undefined;
}

/** The innermost pass that a crash dump names. */
function passOf(lines: string[]): string | undefined {
  const pattern = /^\s*(?:\d+\.\s+Running pass (?:'(.{1,200})' on |"([\w-]{1,80}))|during \w+ pass: (\S+))/;
  return lines
    .flatMap((line) => pattern.exec(line)?.slice(1) ?? [])
    .findLast((name) => name !== undefined && !/Pass Manager|^(function|module|cgscc)$/.test(name));
}

/** A stack can tell more about a segmentation fault than its signal does. */
export function withStack(finding: Finding, { frames, recurses, inAllocator }: Stack): Diagnosis {
  if (finding.kind !== "segfault") return { ...finding, frames };
  if (recurses) return { ...finding, kind: "stack-overflow", message: "Stack overflow", frames };
  return { ...finding, frames, ...(inAllocator && { message: "Segmentation fault inside the allocator" }) };
}

export function outputLines(output: string): string[] {
  return output.split(/\r\n|[\r\n]/).map((line) => stripAnsi(shortenLine(line)).trimEnd());
}

/** What a run came to, from its output and its ending together. */
export function diagnose(output: string, ending: Ending): Diagnosis {
  if (ending.startError !== undefined)
    return { kind: "infrastructure", message: ending.startError, frames: [] };
  if (ending.exitCode === 0 && fromEnding(ending) === undefined)
    return { kind: "pass", message: "", frames: [] };
  const lines = outputLines(output);
  return findFailure(lines, ending) ?? unexplained(lines, ending);
}

/** A compiler that fails in words that no rule knows has most likely rejected its input. */
export function unexplained(lines: string[], { exitCode }: Ending): Diagnosis {
  const last = lines.findLast((line) => line.trim() !== "")?.trim();
  return {
    kind: "compile-error",
    message: last?.slice(0, LONGEST_MESSAGE) ?? `Failed with exit code ${exitCode ?? "unknown"}`,
    frames: [],
  };
}

/** Undefined if neither the lines nor the ending tell of a failure. */
export function findFailure(lines: string[], ending: Ending): Diagnosis | undefined {
  const [byText, byEnding] = [fromText(lines), fromEnding(ending)];
  const rank = (finding: Finding | undefined): number => {
    if (finding === undefined) return Infinity;
    return finding.kind === "infrastructure" && FULL_DISK.test(finding.message)
      ? -1
      : BY_WEIGHT.indexOf(finding.kind);
  };
  const best = rank(byText) <= rank(byEnding) ? byText : byEnding;
  if (best === undefined) return undefined;
  if (!isCrash(best.kind)) return { ...best, frames: [] };
  const stack = parseStack(lines);
  stack.recurses ||= lines.some((line) => line.includes("warning: stack nearly exhausted"));
  const pass = passOf(lines);
  return { ...withStack(best, stack), ...(pass !== undefined && { pass }) };
}
