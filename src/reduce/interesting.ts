// cvise's test. It runs in a folder with one variant of the source, and exits 0 if that still shows the crash.
import { readFileSync } from "node:fs";
import type { Toolchain } from "../build/types.js";
import type { Reproducer } from "../oracle/types.js";
import { type Goal, meets, tryOn } from "./trials.js";

export interface Interest {
  reproducer: Omit<Reproducer, "key">;
  goal: Goal;
  repeats: number;
  crashing: Toolchain;
  /** A compiler that must still accept the variant. */
  passing?: Toolchain;
}

const { reproducer, goal, repeats, crashing, passing } = JSON.parse(
  readFileSync(process.argv[2] ?? "", "utf8"),
) as Interest;
const here = { ...reproducer, command: { ...reproducer.command, cwd: process.cwd() } };
let tried = await tryOn(crashing, here);
for (let runs = 1; runs < repeats && tried.kind === "pass"; runs++) tried = await tryOn(crashing, here);
process.exitCode = meets(tried, goal) && (!passing || (await tryOn(passing, here)).kind === "pass") ? 0 : 1;
