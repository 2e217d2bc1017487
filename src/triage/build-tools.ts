// What build tools say about their steps. Another build tool is another row.
import { isSourceFile } from "../command/units.js";
import type { Ending } from "../crash/diagnose.js";
import { SIGNALS } from "../crash/rules.js";

export type Remark =
  /** A step failed, and its output follows: first its command, unless that is here. */
  | { type: "opens"; target: string; ending: Ending; command?: string; source?: string; tool?: string }
  /** A step failed, and its output came before. */
  | {
      type: "closes";
      target?: string;
      ending: Ending;
      tool?: string;
      /** The command itself, or else a word by which to find it among the earlier lines. */
      command?: string;
      commandHolds?: string;
      isIgnored?: boolean;
    }
  | { type: "folder"; path: string; leaves?: boolean }
  /** Other steps go on, so the output of an opened step is over. */
  | { type: "progress" }
  /** A step begins, and all that follows is its own, up to the next one. */
  | { type: "heading"; source?: string }
  | { type: "success" }
  /** All errors are about to be listed again. */
  | { type: "summary" };

type Groups = Partial<Record<string, string>>;

function endingOf({ code, signal }: Groups): Ending {
  const known = SIGNALS.find(
    ({ text, number }) => signal === `${number}` || signal?.startsWith(text.slice(0, 5)),
  );
  return { exitCode: code === undefined ? null : Number(code), signal: known?.name ?? null };
}

/** Xcode escapes the spaces in a path, and heads a batch with "Compiling" and all of its files. */
function onlySourceIn(heading: string): string | undefined {
  const sources = heading
    .split(/(?<!\\) /)
    .filter((word) => isSourceFile(word) && !word.startsWith("Compiling\\"));
  return sources.length === 1 ? sources[0]?.replaceAll("\\", "") : undefined;
}

/** Without the words that follow it, the command was cut short. */
function beforeArgs(text: string): string {
  const end = text.lastIndexOf(" with args ");
  return end < 0 ? `${text} ...` : text.slice(0, end);
}

const MAKE = String.raw`(?:\S*-)?g?make(?:\.exe)?(?:\[\d+\])?: `;

const ROWS: [string, (groups: Groups) => Remark][] = [
  // Ninja
  [
    String.raw`FAILED: (?:\[code=(?<code>-?\d+)\] )?(?<target>\S+)`,
    (g) => ({ type: "opens", target: g.target ?? "", ending: endingOf(g) }),
  ],
  // samurai, which Alpine installs as Ninja
  [
    String.raw`(?:ninja|samu): job failed(?: with status (?<code>\d+))?: (?<command>.+)`,
    (g) => ({ type: "opens", target: "", ending: endingOf(g), command: g.command }),
  ],
  // Bazel
  [
    String.raw`ERROR: .{1,500}?:\d+:\d+: (?<step>(?:Compiling|Linking|C\+\+ compilation of rule) .{1,500}?) (?:\[for \w+\] )?failed(?::? \((?:Exit (?<code>-?\d+)|(?<signal>[^)]{1,40}))\))?(?::? (?<tool>\S+) failed: error executing (?:\w+ )?command ?(?:\(from [^)]*\) ?)?(?<command>.*))?`,
    (g) => ({
      type: "opens",
      target: g.step ?? "",
      ending: endingOf(g),
      tool: g.tool,
      command: g.command || undefined,
      source: /^Compiling (\S+\.\w+)$/.exec(g.step ?? "")?.[1],
    }),
  ],
  // Make and SCons
  [
    String.raw`(?:${MAKE}|scons: )(?:\*\*\* )?\[(?:[^\]]{0,400}: )?(?<target>[^\]]{1,500})\] (?:(?:Errore?|Erro|Fehler|Erreur|Ошибка|错误|エラー) (?<code>-?\d+)|(?<signal>[A-Z][\w/ ]+))(?<ignored>.*\(ignored\))?`,
    (g) => ({ type: "closes", target: g.target, ending: endingOf(g), isIgnored: g.ignored !== undefined }),
  ],
  // BSD make
  [
    String.raw`\*\*\* \[(?<target>[^\]]{1,500})\] (?:Error code (?<code>\d+)|Signal (?<signal>\d+))(?<ignored> \(ignored\))?`,
    (g) => ({ type: "closes", target: g.target, ending: endingOf(g), isIgnored: g.ignored !== undefined }),
  ],
  // cc-rs, which compiles C for Cargo's build scripts
  [
    String.raw`(?:(?:Internal )?error occurred(?: in cc-rs)?|ToolExecError): (?:Command (?<old>.+)|command did not execute successfully \([^)]{1,80}\): (?<command>.+))`,
    (g) => ({ type: "closes", ending: {}, command: g.command ?? beforeArgs(g.old ?? "") }),
  ],
  // Cargo
  [
    String.raw`error: [Cc]ould not compile \x60(?<name>[\w-]+)\x60`,
    (g) => ({
      type: "closes",
      ending: {},
      tool: "rustc",
      commandHolds: `--crate-name ${g.name?.replaceAll("-", "_")} `,
    }),
  ],
  // Xcode
  [
    String.raw`Command (?:\w+|/\S+) failed (?:with a nonzero exit code|with exit code|due to signal: (?<signal>[A-Z].*))`,
    (g) => ({ type: "closes", ending: endingOf(g), commandHolds: "" }),
  ],
  [
    String.raw`(?:CompileC|SwiftCompile|CompileSwift(?:Sources)?|SwiftEmitModule|Ld|PhaseScriptExecution) (?<rest>\S.{0,4000})`,
    (g) => ({ type: "heading", source: onlySourceIn(g.rest ?? "") }),
  ],
  // MSBuild
  [
    String.raw`.{0,400}error MSB6006: "(?<tool>[\w+.-]+?)(?:\.exe)?" exited with code (?<code>-?\d+)`,
    (g) => ({ type: "closes", ending: endingOf(g), tool: g.tool, commandHolds: g.tool }),
  ],
  [
    String.raw`Build FAILED\.|The following build commands failed:|[Ll]ast \d+ log lines:`,
    () => ({ type: "summary" }),
  ],
  [
    String.raw`(?:${MAKE}|ninja: )(?<way>Entering|Leaving) directory ['\x60\u2018"](?<path>.*)['\u2019"]$`,
    (g) => ({ type: "folder", path: g.path ?? "", leaves: g.way === "Leaving" }),
  ],
  [
    String.raw`(?:-- Build files have been written to: |Build dir: |(?:[$+] )?cd (?=[^\s;&]+$))(?<path>.+)`,
    (g) => ({ type: "folder", path: g.path ?? "" }),
  ],
  [
    String.raw`Build succeeded\.|\*\* BUILD SUCCEEDED|INFO: Build completed successfully|Finished .* target\(s\)|==> Finished making|dpkg-buildpackage: info: .*upload|Build finished with exit code 0|=+ Build: \d+ succeeded, 0 failed`,
    () => ({ type: "success" }),
  ],
  [
    String.raw`\[ *[\d,]+ ?\/ ?[\d,]+[ \]]|\[ *\d+% ?[\]\d]|ninja: (?:build stopped|no work)|(?:INFO|ERROR|FAILED|WARNING):(?: |$)(?!.*(?:Sanitizer|out of memory))|Target \/\/|Compiling \S+ v\d|warning: build failed|error: build failed|(?:dh_\w+|dpkg-\w+): error: |${MAKE}\*\*\* Waiting`,
    () => ({ type: "progress" }),
  ],
];

const TABLE = ROWS.map(([source, read]) => ({ pattern: new RegExp(`^\\s{0,16}(?:${source})`), read }));
const ANY = new RegExp(
  `^\\s{0,16}(?:${ROWS.map(([source]) => source.replace(/\(\?<\w+>/g, "(?:")).join("|")})`,
);

export function remarkIn(text: string): Remark | undefined {
  if (!ANY.test(text)) return undefined;
  for (const { pattern, read } of TABLE) {
    const match = pattern.exec(text);
    if (match) return read(match.groups ?? {});
  }
  return undefined;
}
