import { pebblecc } from "../projects/pebblecc/index.js";

export const needs = ["cc"];

export function create(folder) {
  const project = pebblecc("demo");
  project.tag("v1.0");
  project.work(110);
  project.enable("emit-buffer", "emit: make room for long paths");
  project.work(45);
  project.enable("buffer-header", "Add buffer.h, which was left out of a commit");
  project.work(41);
  const culprit = project.enable("fold-branches", "fold: remove branches on a constant");
  project.work();
  project.tag("v2.0");
  project.write(folder);
  return {
    culprits: [culprit.id],
    kind: "segfault",
    reducedCommand: ["pebblecc", "-O1", "-DTRACE=0", "-S", "sum.c"],
  };
}
