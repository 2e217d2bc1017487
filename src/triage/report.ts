import { isSourceFile } from "../command/units.js";
import { type Ending, shortenLine } from "../crash/diagnose.js";
import type { Rule } from "../crash/rules.js";
import { isCrash } from "../crash/types.js";
import { type Echo, isSamePath, type LoggedCommand } from "./commands.js";
import { detach, LIMITS } from "./limits.js";

const PATH = String.raw`((?:[A-Za-z]:)?[^:"'(]{1,400}?)`;
const NAMES_SOURCE = [
  String.raw`^\s*(?:In file included )?from ${PATH}:\d`,
  String.raw`^\s*(?:\d+\.\s+)?${PATH}(?::\d+){0,2}: (?:In |At |(?:fatal |internal compiler )?error|current parser|parsing |LLVM IR|Generating|  required from|confused)`,
  String.raw`^\s*${PATH}\(\d+(?:,\d+)?\) ?: (?:fatal |catastrophic )?error`,
  String.raw`\(compiling source file '?([^')]{1,400})'?\)`,
  String.raw`^\s*\d+\.\s+Running pass .{1,200} on module ['"]([^'"]{1,400})['"]`,
  String.raw`^\s*--> (\S{0,400}\b(?:lib|main|build)\.rs):\d`,
].map((source) => new RegExp(source));

/** The translation unit that a line of a compiler's output names. A header is none. */
export function sourceNamedBy(line: string): string | undefined {
  const path = NAMES_SOURCE.map((pattern) => pattern.exec(line)?.[1]?.trim()).find(Boolean);
  return path !== undefined && isSourceFile(path) && !/\.(h|hh|hpp|hxx)$/i.test(path) ? path : undefined;
}

/** After one of these, a compiler has only its summary left to print. */
const LAST_WORDS =
  /^\s*(?:\d+ (?:warnings? and \d+ )?errors? (?:generated|detected)|compilation terminated\.|See <.*> for instructions|\S+: error: .*(?:command failed|ld returned))/;
const SUMMARY =
  /command failed|ld returned|unable to execute command|error: aborting due to|error: unable to make temporary/;
const BANNER =
  /submit a (?:full )?bug report|Stack dump|unexpectedly panicked|panicked at|INTERNAL COMPILER ERROR in/i;
/** A report this far from its last telling line is over. The longest stacks have 256 frames. */
const LONGEST_SILENCE = 600;

/** What one failed step printed, and what the build tool said of it. */
export class Report {
  source?: string;
  /** The build tool's name for what the step makes, its command, and how it ended. */
  target?: string;
  command?: LoggedCommand;
  tool?: string;
  ending: Ending = {};
  /** The build tool has said that a step failed here. Otherwise only the words say so. */
  isCertain = false;
  /** The command as the compiler or its wrapper repeats it. */
  ownEcho?: Echo;
  /** The prompt at which the user ran it. */
  typed?: Echo;

  private readonly head: string[] = [];
  private tail: string[] = [];
  private readonly crashRules = new Set<Rule>();
  private hasBanner = false;
  private isOver = false;
  private silence = 0;

  constructor(
    readonly line: number,
    readonly folder: string,
  ) {}

  get lines(): string[] {
    return [...this.head, ...this.tail];
  }

  add(text: string, rule: Rule | undefined): void {
    this.silence = rule === undefined ? this.silence + 1 : 0;
    if (this.silence > LONGEST_SILENCE) return;
    if (/^\s*(?:\d+\.\s+Program arguments: |failed to execute:)/.test(text))
      this.ownEcho ??= { text: detach(text), folder: this.folder, line: this.line };
    const line = shortenLine(text);
    if (rule !== undefined || /^\s*(?:\d+\.\s|--> |\(compiling)/.test(line))
      this.source ??= sourceNamedBy(line);
    if (rule !== undefined && isCrash(rule.kind)) this.crashRules.add(rule);
    this.hasBanner ||= rule !== undefined && BANNER.test(line);
    this.isOver ||= LAST_WORDS.test(line);
    (this.head.length < LIMITS.outputLines ? this.head : this.tail).push(detach(line));
    if (this.tail.length >= 2 * LIMITS.outputLines) this.tail = this.tail.slice(-LIMITS.outputLines);
  }

  /** Whether a telling line is from another step. `source` is the one that it, or the lines before it, name. */
  isForeign(text: string, rule: Rule, source: string | undefined): boolean {
    const isOtherSource =
      source !== undefined && this.source !== undefined && !isSamePath(source, this.source);
    // Ninja and Bazel print a step's output in one piece, but prose and other logs may follow it.
    if (this.isCertain && this.target !== undefined) return this.isOver && isOtherSource;
    if (isOtherSource || this.silence > LONGEST_SILENCE) return true;
    if (this.isOver) return !SUMMARY.test(text);
    if (BANNER.test(text)) return false;
    return this.crashRules.has(rule) || (this.hasBanner && source !== undefined && this.source === undefined);
  }
}
