import { costmodel } from "../projects/costmodel/index.js";

export { needs } from "../projects/costmodel/index.js";

export function create(folder) {
  const project = costmodel("two-culprits");
  project.tag("v1.0");
  project.work(7);
  const first = project.enable("scale-select", "Charge more for wide selects");
  project.work(15);
  const second = project.enable("scale-load", "Charge more for wide loads");
  project.work();
  project.write(folder);
  return { culprits: [first.id, second.id], kind: "unreachable" };
}
