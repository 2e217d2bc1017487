// Follows the lines of one build, and works out which output belongs to which failed step.
import { changeFolder } from "../command/parse.js";
import { isSourceFile } from "../command/units.js";
import { ruleFor, shortenLine } from "../crash/diagnose.js";
import type { Rule } from "../crash/rules.js";
import { isCrash } from "../crash/types.js";
import { type Remark, remarkIn } from "./build-tools.js";
import {
  type Echo,
  type Echoes,
  isMadeFrom,
  type LoggedCommand,
  mayBeCommand,
  PROMPT,
  readCommand,
} from "./commands.js";
import { detach, LIMITS } from "./limits.js";
import { Report, sourceNamedBy } from "./report.js";

/** Lines that lead up to an error, and belong to it. */
const LEADS_UP =
  /^\s*(?:(?:In file included )?from \S|during \w+ pass: )|: (?:In |At |\s+required from)|stack nearly exhausted|^\S+:\d+[:.][\d-]+:$/;
const SWIFT_ACTIVITY = /^\s*\d+\.\s+While /;
const MAKES_FILE = /\.(?:o|lo|obj|gch|pch|inc|bc|s|so|a|la|exe|mod|cubin)$/;
const MOST_CONTEXT = 40;

type Closing = Extract<Remark, { type: "closes" }>;

export interface Listener {
  echoes: Echoes;
  /** False once no more failures can be listed, so that looking for their commands is wasted. */
  hasRoom(): boolean;
  onReport(report: Report): void;
  onSummary(): void;
}

export class Stream {
  /** Oldest first. The last one takes further output while `isOpen`. */
  private waiting: Report[] = [];
  private isOpen = false;
  private awaitsCommand = false;
  private context: string[] = [];
  private previous = "";
  private folders = [""];
  private continued = "";
  private typed?: Echo;
  /** cl prints the name of each file as it comes to it. */
  private announced?: string;
  private heading?: { line: number; source?: string };

  constructor(private readonly listener: Listener) {}

  private get folder(): string {
    return this.folders.at(-1) ?? "";
  }

  private get open(): Report | undefined {
    return this.isOpen ? this.waiting.at(-1) : undefined;
  }

  read(part: string, line: number): void {
    if (
      part.endsWith(" \\") &&
      this.continued.length < LIMITS.line &&
      (this.continued !== "" || this.awaitsCommand || mayBeCommand(part))
    ) {
      this.continued += part.slice(0, -1);
      return;
    }
    const text = this.continued + part;
    this.continued = "";
    const remark = remarkIn(text);
    if (remark !== undefined) this.follow(remark, line);
    if (remark !== undefined && remark.type !== "progress") return;
    const echo = { text, folder: this.folder, line };
    if (/^\s*process didn't exit successfully: `/.test(text)) this.readCargoCause(echo);
    else if (this.awaitsCommand && this.readOwnCommand(echo)) return;
    else if (mayBeCommand(text)) this.readEcho(echo);
    else if (remark === undefined) this.readOutput(text, line);
  }

  end(): void {
    this.release(() => true);
  }

  private release(isDone: (report: Report) => boolean): void {
    const done = this.waiting.filter(isDone);
    this.isOpen &&= !done.includes(this.waiting.at(-1) as Report);
    this.waiting = this.waiting.filter((report) => !done.includes(report));
    for (const report of done) this.listener.onReport(report);
  }

  private begin(line: number): Report {
    const oldest = this.waiting.length >= LIMITS.waitingReports ? this.waiting[0] : undefined;
    this.release((report) => report.isCertain || report === oldest);
    const report = new Report(line, this.folder);
    this.waiting.push(report);
    this.isOpen = true;
    return report;
  }

  private readOwnCommand(echo: Echo): boolean {
    const report = this.open;
    this.awaitsCommand = false;
    if (report === undefined || !this.listener.hasRoom()) return false;
    const isOutput =
      !mayBeCommand(echo.text) &&
      (ruleFor(shortenLine(echo.text)) !== undefined || !/^\s*\S+ .*(?: -|&&)|^\S+ -/.test(echo.text));
    report.command = (isOutput ? undefined : readCommand(echo, true)) ?? undefined;
    return report.command !== undefined;
  }

  private readEcho(echo: Echo): void {
    this.listener.echoes.add(echo);
    if (PROMPT.test(echo.text)) this.end();
    // Without a build tool, output belongs to the command just before it.
    this.typed = echo;
    this.announced = undefined;
  }

  private readCargoCause(echo: Echo): void {
    const report = this.waiting.findLast(({ isCertain }) => isCertain);
    const command = readCommand(echo);
    if (report === undefined || command === null) return;
    report.command = command;
    const ending = echo.text.slice(echo.text.lastIndexOf("`") + 1);
    report.add(ending, ruleFor(ending));
  }

  private readOutput(text: string, line: number): void {
    const short = shortenLine(text);
    const rule = ruleFor(short);
    if (rule === undefined) {
      if (this.open?.isOtherDump(text)) this.partDump(this.open, line);
      this.open?.add(text, undefined);
      const leadsUp = LEADS_UP.test(short) || (!this.isOpen && SWIFT_ACTIVITY.test(short));
      if (leadsUp && this.context.length < MOST_CONTEXT) this.context.push(detach(short));
      else if (/\b[Ww]arning: |warnings? generated/.test(short)) this.context = [];
      if (/^\s*[\w.+-]+$/.test(short) && isSourceFile(short)) this.announced = detach(short.trim());
      this.previous = short;
      return;
    }
    const dump = /command failed (?:with exit code|due to signal)/.test(short) && this.dumpEndedBy(rule);
    if (dump && rule.kind !== "link-error") return dump.add(text, rule);
    // A linker has no translation unit, whichever file cl came to last.
    const announced = /error LNK\d/.test(short) ? undefined : this.announced;
    // clang lists the includes from the outside in, and GCC from the inside out. Either way only one is no header.
    const source = [...this.context, short].map(sourceNamedBy).find(Boolean) ?? announced;
    let report = this.open;
    if (report === undefined || report.isForeign(short, rule, source)) {
      report = this.begin(line);
      report.typed = this.typed;
      for (const earlier of [...this.context, ...(rule.reasonAbove ? [this.previous] : [])])
        report.add(earlier, undefined);
    }
    report.source ??= source;
    report.add(text, rule);
    this.context = [];
    this.previous = short;
  }

  /** A dump names its file only after its first lines, which went to the step that had printed last. */
  private partDump(other: Report, line: number): void {
    const loose = other.takeLooseLines();
    const dump = this.waiting.findLast(({ isNamelessCrash }) => isNamelessCrash) ?? this.begin(line);
    this.waiting = [...this.waiting.filter((each) => each !== dump), dump];
    for (const text of loose.length > 0 ? loose : ["Stack dump:"]) dump.add(text, ruleFor(text));
  }

  /** Where several clangs crash at once, each one's last line names no file. Only the manner of death tells. */
  private dumpEndedBy({ kind }: Rule): Report | undefined {
    const dumps = this.waiting.filter(({ awaitsEnding }) => awaitsEnding);
    return dumps.findLast(({ hasCause }) => hasCause === (kind !== "segfault")) ?? dumps.at(-1);
  }

  private follow(remark: Remark, line: number): void {
    this.awaitsCommand = false;
    if (remark.type !== "folder") this.typed = undefined;
    switch (remark.type) {
      case "opens": {
        const { target, ending, command, source, tool } = remark;
        Object.assign(this.begin(line), { target, ending, source, tool, isCertain: true });
        this.context = [];
        this.awaitsCommand = true;
        if (command !== undefined) this.readOwnCommand({ text: command, folder: this.folder, line });
        return;
      }
      case "closes":
        return this.close(remark, line);
      case "folder":
        if (remark.leaves)
          this.folders = this.folders.filter(
            (_, at) => at === 0 || at !== this.folders.lastIndexOf(remark.path),
          );
        // CMake says where it wrote the build, and Ninja then enters it by a relative name.
        else if (!this.folder.endsWith(`/${remark.path}`))
          this.folders = [
            ...this.folders.slice(-100),
            detach(changeFolder(this.folder, remark.path).slice(0, 4096)),
          ];
        return;
      case "progress":
        return this.release(({ isCertain }) => isCertain);
      case "heading":
        this.heading = { line, source: remark.source && detach(remark.source) };
        this.isOpen = false;
        this.context = [];
        return this.release(({ isCertain }) => isCertain);
      case "success":
        this.waiting = this.waiting.filter(
          (report) => report.isCertain || report.lines.some((text) => isCrash(ruleFor(text)?.kind ?? "pass")),
        );
        return this.end();
      case "summary":
        return this.listener.onSummary();
    }
  }

  /** Finds the output of a step that the build tool names only afterwards. Other steps may have printed meanwhile. */
  private close(remark: Closing, line: number): void {
    const { target, ending, tool, isIgnored } = remark;
    this.release(({ isCertain }) => isCertain);
    // Make exits with 2, so that is one make telling of another.
    const isSubMake =
      target !== undefined &&
      !MAKES_FILE.test(target) &&
      (ending.exitCode === 2 || /^(?:all|install|check|build)\b|recursive/.test(target));
    if (isSubMake) return;
    const heading = remark.commandHolds === "" ? this.heading : undefined;
    const found = this.listener.hasRoom() ? this.commandOf(remark, line) : undefined;
    const command = found && found.line > (heading?.line ?? 0) ? found : undefined;
    const isRepeated = remark.command !== undefined;
    const start = isRepeated ? 0 : (command?.line ?? heading?.line ?? 0);
    const isItsSource = ({ ownUnit, source = ownUnit }: Report): boolean =>
      source !== undefined &&
      ((target !== undefined && isMadeFrom(target, source)) ||
        (command?.args.some((word) => word.endsWith(source)) ?? false));
    const isObject = target !== undefined && /\.(?:o|lo|obj)$/.test(target);
    const unnamed = this.waiting.filter(
      (each) =>
        ((each.source ?? each.ownUnit) === undefined || !(isObject || isRepeated)) && each.line > start,
    );
    const isStep = command !== undefined || target === undefined || MAKES_FILE.test(target);
    const report =
      this.waiting.find(isItsSource) ??
      (command && (isObject || isRepeated) ? unnamed[0] : unnamed.at(-1)) ??
      (isStep ? this.begin(line) : undefined);
    if (report === undefined) return;
    if (isIgnored) this.waiting = this.waiting.filter((each) => each !== report);
    else if (isStep) Object.assign(report, { target, ending, tool, command, isCertain: true });
    if (isIgnored || report === this.waiting.at(-1)) this.isOpen = false;
    report.source ??= heading?.source;
  }

  private commandOf(
    { target, command, commandHolds = "" }: Closing,
    line: number,
  ): LoggedCommand | undefined {
    const { echoes } = this.listener;
    if (command === undefined)
      return target === undefined ? echoes.holding(commandHolds, line) : echoes.making(target, line);
    const own = readCommand({ text: command, folder: this.folder, line }) ?? undefined;
    // An earlier line may show in full what is cut short here.
    return (own?.isCut ? echoes.holding(command.replace(/ \.\.\.$/, ""), line) : undefined) ?? own;
  }
}
