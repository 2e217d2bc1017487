import { crctable } from "../projects/crctable/index.js";

export const needs = ["g++"];

export function create(folder) {
  const project = crctable("header-exhausts-memory");
  project.tag("v1.0");
  project.work(17);
  const culprit = project.enable("wide-index", "Look up more bits at a time");
  project.work();
  project.write(folder);
  return { culprits: [culprit.id], kind: "oom" };
}
