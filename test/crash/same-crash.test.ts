import { expect, test } from "vitest";
import { sameCrash } from "../../src/crash/same-crash.js";

const crash = (kind, message, ...names) => ({
  kind,
  message,
  frames: names.map((name) => ({ function: name })),
});
const segfault = (...names) => crash("segfault", "Segmentation fault", ...names);
const select = (node) => crash("fatal-error", `Cannot select: ${node}`, "ISel::fail", "ISel::run");

test.each([
  ["an inlined top frame", segfault("A::get", "A::check", "A::run"), segfault("A::check", "A::run")],
  [
    "a class that was split",
    segfault("Sema::capture", "Sema::mark"),
    segfault("SemaOpenMP::capture", "Sema::mark"),
  ],
  ["a stack and none", segfault("A::get"), segfault()],
  ["an overflow that left only its signal", crash("stack-overflow", "Stack overflow", "f"), segfault()],
  [
    "an overflow at another point of its cycle",
    crash("stack-overflow", "", "leaf", "f", "g"),
    crash("stack-overflow", "", "g", "f"),
  ],
  ["a line that moved", crash("ice", "in fold, at fold.c:12"), crash("ice", "in fold, at fold.cc:99")],
  ["other operands", select("0x1a: f32 = fpow 0x2, 0x3"), select("t7: f64 = fpow t1, t2")],
  [
    "two complaints of the allocator",
    crash("abort", "free(): invalid pointer", "f"),
    crash("abort", "corrupted size vs. prev_size", "g"),
  ],
])("the same: %s", (_, a, b) => expect([sameCrash(a, b), sameCrash(b, a)]).toEqual([true, true]));

test.each([
  [
    "another top frame under the same callers",
    segfault("A::x", "B::walk", "B::run"),
    segfault("A::y", "B::walk", "B::run"),
  ],
  [
    "the same methods of another class",
    segfault("Lexer::visit", "Lexer::run"),
    segfault("Emitter::visit", "Emitter::run"),
  ],
  [
    "one helper that two callers misuse",
    segfault("llvm::cast", "A::x", "A::run"),
    segfault("llvm::cast", "B::y", "B::run"),
  ],
  ["another node", select("t1: f32 = fpow t2"), select("t1: f32 = fsin t2")],
  ["another kind", crash("abort", "Aborted", "f"), segfault("f")],
  ["no stack, and another pass", { ...segfault(), pass: "vect" }, { ...segfault(), pass: "reload" }],
])("not the same: %s", (_, a, b) => expect([sameCrash(a, b), sameCrash(b, a)]).toEqual([false, false]));
