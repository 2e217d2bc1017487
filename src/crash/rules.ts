import type { Kind } from "./types.js";

/**
 * One line by which a tool tells of a failure. The groups `message`, `file`, `line` and `function` are used where
 * a pattern has them. The most specific kind wins; within a kind, the earliest rule.
 */
export interface Rule {
  kind: Kind;
  pattern: RegExp;
  /** In place of the line itself. */
  message?: string;
  /** The line above holds the reason. */
  reasonAbove?: boolean;
}

/** The program's name before its message. Patterns are anchored, so that quoted crash words mean nothing. */
const TOOL = String.raw`^\s{0,16}(?:(?:[A-Za-z]:)?[^\s:]{1,300} ?: ){0,2}`;
/** The place in the user's source, or the program's name. */
const PLACE = String.raw`^\s{0,16}(?:(?:[A-Za-z]:)?[^:"]{1,400}(?::\d{1,9}){0,2} ?: ?)?`;
const FILE = String.raw`(?<file>(?:[A-Za-z]:)?[^\s:,]{1,400})`;
/** How classic Flang and NVIDIA's Fortran number a severe or fatal error. */
export const PGI = String.raw`^\s{0,16}(?:F90|PGF90|NVFORTRAN)-[SF]-\d{4}-`;

const rules = (kind: Kind, ...sources: (string | [string, Omit<Rule, "kind" | "pattern">])[]): Rule[] =>
  sources.map((source) => {
    const [pattern, rest] = typeof source === "string" ? [source, {}] : source;
    return { kind, pattern: new RegExp(pattern), ...rest };
  });

export interface Signal {
  name: string;
  number: number;
  kind: Kind;
  /** As `strsignal` words it. */
  text: string;
  /** The Windows exception that stands for it. */
  exception?: string;
}

export const SIGNALS: Signal[] = [
  { name: "SIGKILL", number: 9, kind: "oom", text: "Killed" },
  { name: "SIGXCPU", number: 24, kind: "timeout", text: "CPU time limit exceeded" },
  { name: "SIGSEGV", number: 11, kind: "segfault", text: "Segmentation fault", exception: "C0000005" },
  { name: "SIGBUS", number: 7, kind: "segfault", text: "Bus error" },
  { name: "SIGABRT", number: 6, kind: "abort", text: "Aborted", exception: "C0000409" },
  { name: "SIGILL", number: 4, kind: "abort", text: "Illegal instruction", exception: "C000001D" },
  { name: "SIGTRAP", number: 5, kind: "abort", text: "Trace/breakpoint trap", exception: "80000003" },
  { name: "SIGFPE", number: 8, kind: "ice", text: "Floating point exception", exception: "C0000094" },
];

/** GCC words a signal in the user's language, even where its own messages are not translated. */
const TRANSLATED: Partial<Record<string, string>> = {
  SIGKILL: "Processus arrêté|Getötet|Terminado \\(killed\\)|Ucciso|Morto|Убито|已杀死|強制終了",
  SIGSEGV:
    "Erreur de segmentation|Speicherzugriffsfehler|Violación de segmento|Errore di segmentazione|" +
    "Falha de segmentação|Ошибка сегментирования|段错误",
  SIGABRT: "Abandon|Abgebrochen|Abortado|Annullato|Аварийный останов|已放弃",
  SIGILL: "Instruction non permise|Ungültiger Maschinenbefehl|Instrucción ilegal|非法指令",
};

function windowsException(code: string): string {
  const unsigned = parseInt(code, 16);
  const spellings = `0x${code}|0x${code.toLowerCase()}|${unsigned}|${unsigned - 2 ** 32}`;
  return String.raw`(?:^\s*Exception Code: |(?:exit(?:ed with)? code|status|Error|return code):? ['"]?)(?:${spellings})\b`;
}

/** The ways in which drivers, shells and build tools say that a child died of a signal. */
function signalRules({ name, number, kind, text, exception }: Signal): Rule[] {
  const words = text.replace("Aborted", "Abort(?:ed| trap)").replace("breakpoint", "(?:breakpoint|BPT)");
  const said = `(?:${words.replace("Floating point", "Floating[ -]point")})`;
  const translated = `(?:${said}|${TRANSLATED[name] ?? "(?!)"})`;
  const patterns = [
    String.raw`${TOOL}error: unable to execute command: ${said}`,
    String.raw`${TOOL}error: [\w -]{1,40} command failed (?:with exit code ${128 + number}|due to signal ${number})\b`,
    String.raw`${PLACE}(?:internal compiler|fatal) error: ${translated}(?: signal terminated program | \(program |(?:: \d+)?$)`,
    String.raw`${TOOL}(?:fatal )?error ?: .{1,80} (?:terminated with|died due to|interrupted by) (?:signal ${number}|${name})\b`,
    String.raw`^\s*nvcc error\s*: '\S+' died due to signal ${number}\b`,
    String.raw`${TOOL}(?:line \d+: )?\s*(?:\d+ )?${said}(?:: \d+)?(?:\s+\(core dumped\).*|\s{2,}\S.*)?$`,
    String.raw`\(signal: ${number}, ${name}\b|^\s*(?:Program|Thread .{1,80}) received signal ${name}\b`,
    ...(exception === undefined ? [] : [windowsException(exception)]),
  ];
  return patterns.map((pattern) => ({ kind, pattern: new RegExp(pattern), message: text }));
}

export const FULL_DISK = /No space left on device|Disk quota exceeded|not enough space on the disk/i;

export const HEAP_DAMAGE = new RegExp(
  String.raw`^\s*(?:\*\*\* [^:]{1,300}: )?(?<message>(?:free|malloc|realloc|munmap_chunk|malloc_consolidate|mremap_chunk)\(\): .*|` +
    String.raw`double free or corruption.*|corrupted (?:size|double-linked).*|.{0,80}malloc\.c:\d+.*|` +
    String.raw`.{0,80}malloc: (?:\*\*\*|Incorrect checksum|Heap corruption).*|Segmentation fault inside the allocator)`,
);

export const RULES: Rule[] = [
  ...rules(
    "oom",
    String.raw`${TOOL}(?:rustc-)?(?<message>LLVM ERROR: out of memory)`,
    String.raw`${TOOL}(?<message>(?:virtual )?memory exhausted.*|out of memory allocating \d.*)`,
    [
      String.raw`${TOOL}terminat(?:e called|ing) .{1,60}(?:std::|St9)bad_alloc`,
      { message: "std::bad_alloc" },
    ],
    String.raw`${TOOL}(?<message>memory allocation of \d+ bytes failed)`,
    String.raw`${PLACE}(?:fatal )?error (?<message>(?:C1060|C1002|C1076|C3859|LNK1102): .*)`,
    String.raw`${PLACE}(?:[Cc]atastrophic error|fatal error(?:: error in backend)?|ptxas fatal\s*): (?<message>out of memory|Memory allocation failure)`,
    String.raw`${TOOL}(?:(?:fatal )?error: )?(?<message>[^"'\u2018]{0,300}: (?:Cannot allocate memory|[Mm]emory exhausted))$`,
  ),
  ...rules("oom", [windowsException("C0000017"), { message: "Out of memory" }]),
  ...rules("oom", [windowsException("C000012D"), { message: "The paging file is too small" }]),
  ...rules("timeout", [String.raw`^\s*timeout: sending signal `, { message: "Stopped by timeout" }]),
  ...rules("unreachable", [
    String.raw`^\s*UNREACHABLE executed(?: at (?<file>.{1,400}):(?<line>\d+))?!`,
    { message: "UNREACHABLE executed", reasonAbove: true },
  ]),
  ...rules(
    "assertion",
    String.raw`${TOOL}(?!malloc\.c)${FILE}:(?<line>\d+): (?!(?:\d+: )?(?:error|warning|note)\b)(?<function>.*?): (?<message>Assertion [\x60'].*' failed)\.?$`,
    String.raw`^\s*(?<message>Assertion failed: .*), function (?<function>[^,]*), file ${FILE}, line (?<line>\d+)`,
    String.raw`^\s*(?<message>Assertion failed: .*), file (?<file>[^,]*), line (?<line>\d+)`,
    String.raw`^\s*(?<message>Assertion failed: .*) \(${FILE}: (?<function>\S+): (?<line>\d+)\)$`,
    String.raw`^\s*(?<message>Assertion failed: \(.*\)), function (?<function>\S+) at ${FILE}:(?<line>\d+)`,
    String.raw`^\s*${FILE}:(?<line>\d+): (?<message>(?:libc\+\+ Hardening )?assertion .* failed: .*)`,
    String.raw`^(?!.*\b(?:error|warning|note): ).*?(?<message>\bAssertion \x60.*' failed)\.?$`,
  ),
  ...rules(
    "fatal-error",
    String.raw`${TOOL}(?:fatal )?error: error in backend: (?<message>.*)`,
    String.raw`${TOOL}(?:rustc-)?LLVM ERROR: (?<message>.*)`,
  ),
  ...rules(
    "stack-overflow",
    ...[
      String.raw`^\s*thread '.{1,80} has overflowed its stack|^\s*note: rustc unexpectedly overflowed its stack`,
      String.raw`^==\d+==ERROR: \w+Sanitizer: stack-overflow`,
      String.raw`${PLACE}fatal error C1063:`,
      windowsException("C00000FD"),
    ].map((pattern): [string, { message: string }] => [pattern, { message: "Stack overflow" }]),
  ),
  ...rules("segfault", [
    String.raw`^==\d+==ERROR: \w+Sanitizer: (?:SEGV|BUS)|\(ACCESS_VIOLATION\)|STATUS_ACCESS_VIOLATION`,
    { message: "Segmentation fault" },
  ]),
  { kind: "abort", pattern: HEAP_DAMAGE },
  ...rules(
    "abort",
    String.raw`${TOOL}(?<message>terminat(?:e called|ing) (?:after|without|with|due to|recursively).*)`,
    String.raw`^\s*(?<message>\*\*\* (?:stack smashing|buffer overflow) detected \*\*\*|pure virtual method called)`,
    String.raw`^==\d+==ERROR: (?<message>\w+Sanitizer: [\w-]+)`,
  ),
  ...rules("abort", [windowsException("C0000374"), { message: "Heap corruption" }]),
  ...SIGNALS.flatMap(signalRules),
  ...rules(
    "ice",
    String.raw`${PLACE}internal compiler error: (?<message>.*?\bin (?<function>\S+), at ${FILE}:(?<line>\d+))`,
    String.raw`${PLACE}(?<message>internal compiler error(?:\[\w+\])?: .*)`,
    String.raw`${PLACE}(?:fatal )?error (?<message>(?:C1001|LNK1000): [^[]*[^[\s])`,
    String.raw`^\s*thread '(?:rustc|main|opt |coordinator).{0,80} panicked at ${FILE}:(?<line>\d+)`,
    String.raw`${PLACE}(?<message>fatal internal error: .*?)(?: at ${FILE}\((?<line>\d+)\))?$`,
    String.raw`${PLACE}(?<message>(?:[Ii]nternal(?: [Cc]ompiler)? [Ee]rror|INTERNAL COMPILER ERROR)\b.*)`,
    String.raw`${PGI}(?<message>Internal compiler error.*)`,
    String.raw`${PLACE}(?<message>confused by earlier errors, bailing out|the compiler unexpectedly panicked)`,
    String.raw`${TOOL}(?:error: )?(?<message>BFD .{1,100} (?:internal error|assertion fail).*)`,
    String.raw`${TOOL}error: (?<message>[\w -]{1,40} command failed due to signal)`,
    [
      String.raw`^\s*(?:PLEASE|Please) submit a (?:full )?bug report|^\s*Stack dump:$|Stack dump without symbol names \(ensure`,
      { message: "Crashed" },
    ],
  ),
  ...rules(
    "infrastructure",
    String.raw`${TOOL}(?<message>error while loading shared libraries: .*|symbol lookup error: .*)`,
    String.raw`${TOOL}(?<message>.{1,300}version \x60[^']+' not found.*)|^\s*dyld(?:\[\d+\])?: Library not loaded`,
    String.raw`${TOOL}(?:(?:line )?\d+: )?(?:exec: )?(?<message>[^\s:]{1,300}: (?:[Cc]ommand )?not found)$`,
    String.raw`^\s*(?:\S{0,40}sh: (?:line )?\d+|g?make(?:\[\d+\])?|\S{0,20}env): (?<message>[^\s:]{1,300}: (?:No such file or directory|Permission denied))$`,
    String.raw`${TOOL}(?:fatal )?error: (?<message>cannot execute .*|unable to execute command: (?:Executable|No such|posix_spawn|program not).*|linker \x60.*\x60 not found)`,
    String.raw`^\s*(?<message>'[^']{1,300}' is not recognized as an internal or external command)`,
    String.raw`${TOOL}(?:fatal )?error: (?<message>[^"]{0,400}(?:Read-only file system|Input/output error|Too many open files)['.]?)$`,
  ),
  ...["C0000135", "C0000139", "C000007B", "C0000142"].flatMap((code) =>
    rules("infrastructure", [windowsException(code), { message: `A DLL cannot be loaded (0x${code})` }]),
  ),
  ...rules(
    "link-error",
    String.raw`^\s*(?:\S{0,300}[\\/-])?(?:ld|lld|ld\.\w+|ld64\.lld|lld-link|wasm-ld|mold|nvlink)(?:-\d+)?(?:\.exe)?:? (?:fatal )?error\s*: (?<message>.*)`,
    String.raw`^(?!.*\b(?:warning|note): ).*?(?<message>(?:undefined reference to|multiple definition of) [\x60'\u2018].*|relocation truncated to fit.*)`,
    String.raw`${PLACE}(?:fatal )?error (?<message>LNK\d+: [^[]*[^[\s])`,
    String.raw`^\s*(?<message>Undefined symbols for architecture .*|duplicate symbol .*)`,
    String.raw`^\s*(?:\S{0,300}[\\/-])?ld(?:\.\w+)?: (?<message>(?:cannot find|final link failed|library .*not found|symbol\(s\) not found).*)`,
    String.raw`${TOOL}error: (?<message>(?:linker|\w+-link) command failed.*|ld returned \d+ exit status|linking with \x60.*)`,
  ),
  ...rules(
    "compile-error",
    String.raw`${PGI}(?<message>.*)`,
    String.raw`^(?<message>${PLACE.slice(1)}(?:fatal |Fatal |catastrophic )?[Ee]rror(?:\[\w+\]| [A-Z]+\d+| #\d+(?:-D)?)? *: .*)`,
    String.raw`^(?<message>${PLACE.slice(1)}sorry, unimplemented: .*|\s*(?:ptxas|nvcc) .{0,200}(?:error|fatal)\s*: .*)`,
  ),
];
