import { pebblecc } from "../projects/pebblecc/index.js";

export const needs = ["cc", "c++"];

export function create(folder) {
  const project = pebblecc("build-runs-out-of-memory");
  project.tag("v1.0");
  project.work(5);
  project.enable("multiply-table", "gen: multiply by shifts, from a generated table");
  project.work(12);
  const culprit = project.enable("fold-branches", "fold: remove branches on a constant");
  project.work(12);
  project.write(folder);
  return { culprits: [culprit.id], kind: "segfault", note: "ran out of memory with 12 jobs" };
}
