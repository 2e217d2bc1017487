import { Project } from "../../lib/project.js";

const LATENCIES =
  `Mul=3 FAdd=4 FSub=4 FMul=4 FDiv=14 FRem=30 UDiv=20 SDiv=22 URem=20 SRem=22 Load=4 Store=2 Call=10
  Invoke=12 Switch=3 Fence=30 AtomicRMW=18 AtomicCmpXchg=20 FPToSI=6 FPToUI=7 SIToFP=5 UIToFP=6 FPExt=2 FPTrunc=4
  FCmp=3 PHI=0 BitCast=0 Trunc=0 Freeze=0 ShuffleVector=3`.split(/\s+/);

const backlog = LATENCIES.map((entry) => entry.split("=")).map(([opcode, cycles]) => ({
  subject: `Give ${opcode} a latency of ${cycles}`,
  path: "latency.def",
  text: `LATENCY(${opcode}, ${cycles})\n`,
}));

export const needs = ["clang++-19", "llvm-config-19", "c++", "make"];

/** A pass plugin for clang, with 30 everyday commits to come. It knows no width for a floating-point value. */
export const costmodel = (seed) =>
  new Project({ name: "costmodel", tree: new URL("tree", import.meta.url), backlog, seed });
