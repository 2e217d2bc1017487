import { availableParallelism } from "node:os";
import { usableMemoryBytes } from "../exec/platform.js";
import type { Limits } from "./types.js";

/** How many runs fit at once, even if each of them takes all the memory that it may. */
export function runsAtOnce({ memoryBytes }: Limits): number {
  return Math.max(1, Math.min(availableParallelism(), Math.floor(usableMemoryBytes() / memoryBytes)));
}
