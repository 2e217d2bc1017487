import { fileName } from "../command/tools.js";
import { isSourceFile } from "../command/units.js";
import { type Ending, ruleFor, shortenLine } from "../crash/diagnose.js";
import { PGI, type Rule } from "../crash/rules.js";
import { isCrash } from "../crash/types.js";
import { type Echo, isSamePath, type LoggedCommand, unitOf } from "./commands.js";
import { detach, LIMITS } from "./limits.js";

const PATH = String.raw`((?:[A-Za-z]:)?[^:"'(]{1,400}?)`;
const NAMES_SOURCE = [
  String.raw`^\s*(?:In file included )?from ${PATH}:\d`,
  String.raw`^\s*(?:\d+\.\s+)?${PATH}(?::\d+){0,2}: (?:In |At |(?:fatal |internal compiler )?error|current parser|parsing |LLVM IR|Generating|  required from|confused)`,
  String.raw`^\s*${PATH}\(\d+(?:,\d+)?\) ?: (?:fatal |catastrophic )?error`,
  String.raw`^\s*${PATH}:\d+[:.]\d+(?:-\d+)?:$`,
  String.raw`${PGI}.*\(${PATH}: \d+\)$`,
  String.raw`^\s*\d+\.\s+While .{1,200}?(?:for file|source_file) "([^"]{1,400})"`,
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
const OWN_ECHO = /^\s*(?:\d+\.\s+Program arguments: |failed to execute:)/;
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
  /** The translation unit in `ownEcho`. */
  ownUnit?: string;
  /** The prompt at which the user ran it. */
  typed?: Echo;

  private readonly head: string[] = [];
  private tail: string[] = [];
  private readonly crashRules = new Set<Rule>();
  private hasBanner = false;
  private isOver = false;
  /** Where in `head` a crash begins that names no file, and so may be another step's. */
  private looseFrom?: number;
  private silence = 0;

  constructor(
    readonly line: number,
    readonly folder: string,
  ) {}

  get lines(): string[] {
    return [...this.head, ...this.tail];
  }

  /** A crash dump has begun, and the driver has yet to say how it ended. */
  get awaitsEnding(): boolean {
    return !this.isCertain && !this.isOver && this.ownUnit !== undefined && this.silence <= LONGEST_SILENCE;
  }

  /** The compiler stopped itself, and said why. */
  get hasCause(): boolean {
    return [...this.crashRules].some(({ kind }) => kind !== "ice" && kind !== "segfault");
  }

  /** Whether the line starts the crash dump of another translation unit. */
  isOtherDump(text: string): boolean {
    const own = this.ownUnit ?? this.source;
    if (this.isCertain || own === undefined || !OWN_ECHO.test(text)) return false;
    const unit = unitOf({ text, folder: this.folder, line: this.line });
    if (unit === undefined) return false;
    // Swift reports errors in the other files of its module too.
    if (this.ownUnit === undefined) return !unit.endsWith(".swift") && fileName(unit) !== fileName(own);
    return !isSamePath(unit, own);
  }

  /** A crash has begun, and nothing has said whose it is. */
  get isNamelessCrash(): boolean {
    return !this.isCertain && !this.isOver && this.crashRules.size > 0 && !this.source && !this.ownEcho;
  }

  /** Gives up the first lines of a crash that has turned out to be another step's. */
  takeLooseLines(): string[] {
    if (this.ownEcho !== undefined || this.looseFrom === undefined) return [];
    const loose = this.head.splice(this.looseFrom);
    this.looseFrom = undefined;
    for (const rule of loose.map((line) => ruleFor(line))) if (rule) this.crashRules.delete(rule);
    return loose;
  }

  add(text: string, rule: Rule | undefined): void {
    this.silence = rule === undefined ? this.silence + 1 : 0;
    if (this.silence > LONGEST_SILENCE) return;
    if (this.ownEcho === undefined && OWN_ECHO.test(text)) {
      this.ownEcho = { text: detach(text), folder: this.folder, line: this.line };
      if (!this.isCertain) this.ownUnit = unitOf(this.ownEcho);
    }
    const line = shortenLine(text);
    if (rule !== undefined || /^\s*(?:\d+\.\s|--> |\(compiling)/.test(line))
      this.source ??= sourceNamedBy(line);
    if (rule !== undefined && isCrash(rule.kind)) {
      this.crashRules.add(rule);
      const isLoose = this.tail.length === 0 && !/internal compiler error|full bug report/.test(line);
      if (isLoose) this.looseFrom ??= this.head.length;
    }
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
    if (this.isNamelessCrash && source !== undefined && rule.kind === "compile-error") return true;
    // These come before their own dump, never within it.
    if (this.ownUnit !== undefined && (rule.kind === "assertion" || rule.kind === "unreachable")) return true;
    return this.crashRules.has(rule) || (this.hasBanner && source !== undefined && this.source === undefined);
  }
}
