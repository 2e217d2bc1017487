import { HEAP_DAMAGE } from "./rules.js";
import { type Diagnosis, isCrash, type Kind, type Target } from "./types.js";

/** Helpers that fail on behalf of whoever called them. */
const GENERIC =
  /^(?:std::|__gnu_cxx::|operator$|_*(?:mem|str)\w+$|llvm::(?:cast|dyn_cast|isa|detail::|\w*(?:Vector|Map|Set|Ref|List|Union|Pair|Optional|CastInfo)\w*::)|\w+_check\d?$|as_a$|vec::)/;

/** Innermost first. */
export function ownFunctions({ frames }: Diagnosis): string[] {
  return frames.flatMap((frame) => frame.function ?? []).filter((name) => !GENERIC.test(name));
}

/** The message without what differs from build to build: paths, lines, addresses and numbers. */
export function essence(message: string): string {
  return (
    message
      // The operands of a node that cannot be selected depend on every pass before.
      .replace(/^(Cannot select:) (?:0x\w+|t\d+): \S+ = ([\w:]+).*/, "$1 $2")
      .replace(/^.*?\b(?:fatal )?error: /, "")
      .replace(/ \[-[^\]]*\]$/, "")
      .split(/\s+/)
      .filter((word) => !/\w[/\\]\w.*\.\w|^\/\w|\.\w+:\d/.test(word))
      .join(" ")
      .replace(/0x[0-9a-f]+|\d+/gi, "")
      .replace(/[`\u2018\u2019]/g, "'")
  );
}

/** Also true where a class was split, as `Sema::f` became `SemaOpenMP::f`. */
function sameFunction(a: string, b: string): boolean {
  const [[nameA, classA = ""], [nameB, classB = ""]] = [a.split("::").reverse(), b.split("::").reverse()];
  return nameA === nameB && (classA.startsWith(classB) || classB.startsWith(classA));
}

function shared(a: string[], b: string[]): number {
  return a.filter((name) => b.some((other) => sameFunction(name, other))).length;
}

/** Inlining and refactoring add and remove frames, so the top of one stack need only be near the top of the other. */
function nearStacks(a: string[], b: string[]): boolean {
  const topsMeet = shared(a.slice(0, 1), b.slice(0, 3)) + shared(b.slice(0, 1), a.slice(0, 3)) > 0;
  return topsMeet && shared(a.slice(0, 6), b.slice(0, 6)) >= Math.min(2, a.length, b.length);
}

/** An overflow strikes anywhere in its cycle, or in what the cycle calls. */
function sameCycle(a: string[], b: string[]): boolean {
  const [cycleA, cycleB] = [[...new Set(a)], [...new Set(b)]];
  return shared(cycleA.slice(-1), cycleB) > 0 && shared(cycleB.slice(-1), cycleA) > 0;
}

/** A stack overflow may leave nothing but the signal. */
const broadKind = (kind: Kind): Kind => (kind === "stack-overflow" ? "segfault" : kind);

export function sameCrash(a: Diagnosis, b: Diagnosis): boolean {
  // Where an allocator notices a damaged heap is chance.
  if (HEAP_DAMAGE.test(a.message) && HEAP_DAMAGE.test(b.message)) return true;
  if (broadKind(a.kind) !== broadKind(b.kind)) return false;
  // So is the place at which a limit strikes.
  if (a.kind === "oom" || a.kind === "timeout") return true;
  if (broadKind(a.kind) !== "segfault" && essence(a.message) !== essence(b.message)) return false;
  const [ownA, ownB] = [ownFunctions(a), ownFunctions(b)];
  if (ownA.length === 0 || ownB.length === 0) return !a.pass || !b.pass || a.pass === b.pass;
  if (a.kind !== b.kind) return false;
  return a.kind === "stack-overflow" ? sameCycle(ownA, ownB) : nearStacks(ownA, ownB);
}

/** Whether a run shows what is hunted. */
export function shows(run: Diagnosis & { matched?: boolean }, { like, kind, pattern }: Target): boolean {
  if (like === undefined && kind === undefined && pattern === undefined) return isCrash(run.kind);
  return (
    (like === undefined || sameCrash(run, like)) &&
    (kind === undefined || kind === run.kind || kind === broadKind(run.kind)) &&
    (pattern === undefined || run.matched === true)
  );
}

/** A run without its figures. */
export function diagnosisOf({ kind, message, frames, site, pass }: Diagnosis): Diagnosis {
  return { kind, message, frames, ...(site && { site }), ...(pass !== undefined && { pass }) };
}
