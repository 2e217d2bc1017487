// Compiler commands among the lines of a log.
import { commandsIn, fromWords } from "../command/parse.js";
import { wordsOf } from "../command/quote.js";
import { fileName, identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { outputOf, sourcesOf, toUnits } from "../command/units.js";
import { InputError } from "../errors.js";
import { detach, LIMITS } from "./limits.js";
import { CUT } from "./lines.js";

/** A line that may be a command, with the folder that the log was in. It is parsed only if a failure needs it. */
export interface Echo {
  text: string;
  folder: string;
  line: number;
}

export interface LoggedCommand extends Command {
  /** The log shows only a part of it. */
  isCut: boolean;
  line: number;
}

export const PROMPT =
  /^\s*(?:\S{0,80}[$%#\u276f] |\[[^\]]{1,80}\][$#] |PS [^>]{1,200}> ?|[A-Z]:\\[^>]{0,200}> ?)(?=[A-Za-z./"~])/;
const LEAD_IN =
  /^\s*(?:\[\d+\/\d+\] |\++ |\d+\.\s+Program arguments: |failed to execute:|running: |Running `|process didn't exit successfully: `|(?:Command|Call|RUN): (?:at line \d+:? )?)/;
const HAS_OPTIONS =
  / (?:-[coS]|\/c|--crate-name|-cc1|-O[0-3sz]|-frontend|-module-name|"-[co]")(?: |$)| \/(?:OUT|out|Fo)\b/;
const NO_COMMAND =
  /^\s*(?:\d+\.\s+Program arguments: |failed to execute:|[^"'`]{0,300}\b(?:error|warning|note): |\d* *\| |checking |configure:|(?:ERROR|WARNING): )/;

export function mayBeCommand(text: string): boolean {
  return (
    (HAS_OPTIONS.test(text) ||
      (PROMPT.test(text) && /cc|\+\+|clang|llc|opt|rustc|swiftc|fortran|flang/.test(text))) &&
    !NO_COMMAND.test(text)
  );
}

/** Wrappers such as libtool, `timeout` and `cmake -E` stand before the compiler. */
function unwrapped(command: Command): Command | null {
  const words = wordsOf(command);
  const isCompiler = (word: string, at: number): boolean =>
    !/^-|=|\.(?!exe$|bat$|lld$|gold$|bfd$)[a-z]+$/i.test(word) &&
    words[at - 1] !== "-o" &&
    (at === 0 || at < words.length - 1) &&
    identifyTool(word).family !== null;
  const at = words.slice(0, 40).findIndex(isCompiler);
  return at < 0 ? null : fromWords(words.slice(at), command.cwd, command.env);
}

/** The compiler that the line runs. With `anyProgram`, else its last program. */
export function readCommand({ text, folder, line }: Echo, anyProgram = false): LoggedCommand | null {
  const lead = LEAD_IN.exec(text)?.[0] ?? PROMPT.exec(text)?.[0] ?? "";
  const bare = (lead.endsWith("`") ? text.slice(lead.length, text.lastIndexOf("`")) : text.slice(lead.length))
    .replace(/ \(remaining \d+ arguments?(?:\(s\))? skipped\).*/, "")
    // MSBuild does not quote its own tools, and automake looks for each source with a shell.
    .replace(/^\s*([A-Z]:\\[^"]{0,300}?\.exe)(?= )/i, '"$1"')
    .replace(/`test -f '[^']*' \|\| echo '([^']*)'`/g, "$1");
  const isCut =
    text.includes(CUT) ||
    /\(remaining \d+ arguments?(?:\(s\))? skipped\)| (?:\.\.\.|\[\.\.\.\]|\u2026)(?: |$)/.test(text);
  for (const attempt of [bare, bare.replace(/["']/g, "")]) {
    try {
      const commands = commandsIn(attempt, folder);
      const found = commands.map(unwrapped).find(Boolean) ?? (anyProgram ? commands.at(-1) : undefined);
      return found ? { ...found, isCut: isCut || attempt !== bare, line } : null;
    } catch (error) {
      // With a quote left open, the words still tell the tool and the source.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return null;
}

/** The translation unit of a command that has only one. */
export function unitOf(echo: Echo): string | undefined {
  const command = readCommand(echo);
  const sources = command ? sourcesOf(toUnits(command)) : [];
  return sources.length === 1 ? sources[0] : undefined;
}

const stemOf = (path: string): string => fileName(path).replace(/\.\w+$/, "");

/** Whether `target`, a name from a build tool, is what the source compiles to. */
export function isMadeFrom(target: string, source: string): boolean {
  const [made, stem] = [stemOf(target), stemOf(source)];
  return [stem, fileName(source)].some(
    (name) => made === name || made.endsWith(`-${name}`) || made.endsWith(`_${name}`),
  );
}

const slashed = (path: string): string => `/${path.replaceAll("\\", "/").replace(/^(\.{1,2}\/)+/, "")}`;

export function isSamePath(a: string, b: string): boolean {
  return slashed(a).endsWith(slashed(b)) || slashed(b).endsWith(slashed(a));
}

/** The latest commands of a log, in bounded memory. */
export class Echoes {
  private echoes: Echo[] = [];
  private size = 0;

  add(echo: Echo): void {
    this.echoes.push({ ...echo, text: detach(echo.text) });
    this.size += echo.text.length;
    if (this.echoes.length < 2 * LIMITS.steps && this.size < 2 * LIMITS.stepText) return;
    this.echoes = this.echoes.slice(this.echoes.length >> 1);
    this.size = this.echoes.reduce((sum, { text }) => sum + text.length, 0);
  }

  /** The latest command before `line` that holds `word` and passes `test`. */
  private find(
    word: string,
    line: number,
    test: (command: LoggedCommand) => boolean,
  ): LoggedCommand | undefined {
    for (let [at, parsed] = [this.echoes.length - 1, 0]; at >= 0 && parsed < 64; at--) {
      const echo = this.echoes[at];
      if (echo === undefined || echo.line > line || !echo.text.includes(word)) continue;
      const command = readCommand(echo);
      if (command !== null && test(command)) return command;
      parsed++;
    }
    return undefined;
  }

  making(target: string, line: number): LoggedCommand | undefined {
    const byOutput = (command: Command): boolean => isSamePath(outputOf(toUnits(command)) ?? "\0", target);
    const bySource = (command: Command): boolean =>
      /\.(o|lo|obj)$/.test(target) &&
      sourcesOf(toUnits(command)).some((source) => isMadeFrom(target, source));
    return (
      this.find(fileName(target), line, byOutput) ??
      this.find(stemOf(target).replace(/^.*-/, ""), line, bySource)
    );
  }

  compiling(source: string, line: number): LoggedCommand | undefined {
    return this.find(fileName(source), line, (command) =>
      sourcesOf(toUnits(command)).some((each) => fileName(each) === fileName(source)),
    );
  }

  holding(word: string, line: number): LoggedCommand | undefined {
    return this.find(word, line, () => true);
  }
}
