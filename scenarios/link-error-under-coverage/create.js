import { tinyrt } from "../projects/tinyrt/index.js";

export const needs = ["gcc"];

export function create(folder) {
  const project = tinyrt("link-error");
  project.tag("v1.0");
  project.work(9);
  const culprit = project.enable("no-merge-stub", "Remove a stub that nothing calls");
  project.work();
  project.write(folder);
  return { culprits: [culprit.id], kind: "link-error" };
}
