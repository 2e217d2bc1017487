import { fileName } from "../command/tools.js";
import type { Frame } from "./types.js";

const ADDRESS = "0x[0-9a-fA-F]+";
/** Each has `text`: the function and whatever follows it. */
const FRAME_LINES = [
  String.raw`^\s*(?:\* )?frame #(?<index>\d+): (?:${ADDRESS} )?(?:(?<module>[^\s\x60]+)\x60)?(?<text>.*)`, // lldb
  String.raw`^\s*#(?<index>\d+) +${ADDRESS}(?: in)?(?<text>.*)`, // LLVM, gdb, sanitizers
  String.raw`^#(?<index>\d+) +(?<text>[^\s[].* \(.*\)(?: at \S+| from \S+)?)$`, // gdb, at the start of a line of code
  String.raw`^\s*(?<index>\d+) +(?<module>\S+) +${ADDRESS}(?<text>.*)`, // LLVM without a symbolizer
  String.raw`^\s*(?<index>\d+): +(?:${ADDRESS} - )?(?<text>[<\w].*::.*|\w+|<unknown>)$`, // Rust
  String.raw`^\s?${ADDRESS} (?<text>.+)`, // GCC
].map((source) => new RegExp(source));
/** GCC and Rust put the file on a line of its own. */
const PLACE_LINE = /^\s+(?:at )?((?:[A-Za-z]:)?[^\s:]+):(\d+)(?::\d+)?$/;

/** What runs between the fault and the printing of the stack. */
const HANDLER = new RegExp(
  String.raw`^(?:llvm::sys::|llvm::(?:report_|llvm_unreachable|reportFatal|CrashRecoveryContext::HandleExit)|` +
    String.raw`.*(?:SignalHandler|PrintStackTrace|CrashRecoveryContextImpl::HandleCrash)|LLVMErrorHandler|HandleAbort|` +
    String.raw`_*(?:GI_+)?(?:raise|gsignal|abort|kill|assert_\w+|assert|wassert|pthread_kill\w*|restore_rt|sigtramp|sigaction|libc_message\w*|kernel_\w+|cxa_\w+)$|` +
    String.raw`crash_signal|fancy_abort|internal_error|diagnostic_\w+|diagnostics::|_fatal_insn|\w+_check\w*_failed|` +
    String.raw`std::(?:terminate|__glibcxx_assert|__throw|panicking|sys|backtrace)|core::panicking|.*rust_begin_unwind|__gnu_cxx::__verbose|__cxxabiv1|__sanitizer|__asan)`,
);
const SYSTEM_MODULE =
  /^(libc\.so|libc-|libpthread|libstdc\+\+|libc\+\+|libsystem_|ucrtbase|msvcp|linux-vdso)/i;
const GLIBC_SOURCE = /^\.{1,2}\/(?:sysdeps|csu|nptl|signal|stdlib|malloc|assert|libio|string|debug)\//;
const ALLOCATOR =
  /^_*(?:GI___libc_|int_)?(?:malloc|free|realloc|calloc)(?:_consolidate)?$|^(?:cfree|unlink_chunk|tcache_get\w*)$/;
const ENTRY = /^(?:main|_start|start|__libc_start\w*|start_thread|_*clone3?|call_init)$/;
const MOST_FRAMES = 64;

/** `void ns::(anonymous namespace)::f<int>(int) const` gives `ns::f`. */
export function functionName(signature: string): string | undefined {
  const text = signature.replace(
    /\(anonymous namespace\)::|\x60anonymous namespace'::|\{anonymous\}::|\[abi:\w+\]|decltype\(auto\)/g,
    "",
  );
  let [name, depth] = ["", 0];
  for (const character of text) {
    if (name.endsWith("operator")) break;
    if (character === "(" && depth === 0) break;
    if (character === "<") depth++;
    else if (character === ">" && depth > 0) depth--;
    else if (depth === 0) name += character;
  }
  const last =
    name
      .trim()
      .split(/[\s*&]+/)
      .at(-1) ?? "";
  const bare = last
    .replace(/\.(?:cold|part|isra|constprop|llvm)\b.*|::h[0-9a-f]{16}$/, "")
    .replace(/^::/, "");
  return /^[\w~$]/.test(bare) && !bare.startsWith("___lldb_unnamed") ? bare : undefined;
}

function parseFrame(text: string, module: string | undefined): Frame {
  const frame: Frame = module === undefined ? {} : { module };
  const inModule =
    /(?:^| )\(((?:[A-Za-z]:)?[^()]{0,8}[\\/](?:[^()]|\(x86\))*)\+0x[0-9a-f]+\)(?: \(BuildId.*)?$| from (\S+)$/i.exec(
      text,
    );
  const inFile = inModule ? null : /(?:^| at | )([A-Za-z]:\\[^:]*|[^\s:()]+):(\d+)(?::\d+)?$/.exec(text);
  if (inModule) frame.module = fileName(inModule[1] ?? inModule[2] ?? "");
  if (inFile) Object.assign(frame, { file: inFile[1], line: Number(inFile[2]) || undefined });
  const name = functionName(
    text.slice(0, (inModule ?? inFile)?.index).replace(/ \+ \d+$| \[(?:inlined|clone .*)\]/, ""),
  );
  return name === undefined ? frame : { function: name, ...frame };
}

/** The first stack in the output, as printed. */
function readStack(lines: string[]): Frame[] {
  const frames: Frame[] = [];
  let lastIndex = -1;
  for (const line of lines) {
    const last = frames.at(-1);
    const place = last && !last.file && PLACE_LINE.exec(line);
    if (place) Object.assign(last, { file: place[1], line: Number(place[2]) || undefined });
    if (place || !/^\s*[#\d*f]/.test(line)) continue;
    const found = FRAME_LINES.map((pattern) => pattern.exec(line)?.groups).find(Boolean);
    if (found === undefined) continue;
    const index = found.index === undefined ? frames.length : Number(found.index);
    if (index < lastIndex) break;
    lastIndex = index;
    frames.push(parseFrame(found.text?.trim() ?? "", found.module));
  }
  return frames;
}

function isSystem({ function: name = "", module = "", file = "" }: Frame): boolean {
  return HANDLER.test(name) || SYSTEM_MODULE.test(module) || GLIBC_SOURCE.test(file);
}

/** Keeps one turn of each cycle of calls. */
function foldRecursion(frames: Frame[]): Frame[] {
  const keys = frames.map((frame) => frame.function ?? frame.module);
  const kept: number[] = [];
  for (let at = 0; at < frames.length && kept.length < 2 * MOST_FRAMES; at++) {
    kept.push(at);
    for (let period = 1; period <= kept.length / 2; period++) {
      const key = (back: number): string | undefined => keys[kept.at(-back) ?? 0];
      let same = 0;
      while (same < period && key(same + 1) === key(same + 1 + period)) same++;
      if (same < period) continue;
      kept.length -= period;
      break;
    }
  }
  return kept.flatMap((at) => frames[at] ?? []);
}

export interface Stack {
  frames: Frame[];
  /** The stack is one cycle of calls for as far as it was printed. */
  recurses: boolean;
  inAllocator: boolean;
}

export function parseStack(lines: string[]): Stack {
  const all = readStack(lines);
  // Frames without a symbol belong to the handler too, if one of its frames comes after them.
  const firstOwn = all.findIndex(
    (frame) => frame.function !== undefined && !isSystem(frame) && !ALLOCATOR.test(frame.function),
  );
  const top = firstOwn < 0 ? all.slice(0, 16) : all.slice(0, firstOwn);
  const start = top.findLastIndex((frame) => isSystem(frame) || ALLOCATOR.test(frame.function ?? "")) + 1;
  const own = all
    .slice(start)
    .filter((frame) => frame.function === "main" || !ENTRY.test(frame.function ?? ""));
  const reachesEntry = all.some((frame) => ENTRY.test(frame.function ?? ""));
  const names = own.flatMap((frame) => frame.function ?? []);
  const repeats = names.length / Math.max(1, new Set(names).size);
  return {
    frames: foldRecursion(own.filter((frame) => Object.keys(frame).length > 0)).slice(0, MOST_FRAMES),
    recurses: !reachesEntry && (own.length >= 200 ? repeats >= 4 || names.length === 0 : repeats >= 8),
    inAllocator: top.some((frame) => ALLOCATOR.test(frame.function ?? "")),
  };
}
