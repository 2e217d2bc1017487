import { costmodel } from "../projects/costmodel/index.js";

export { needs } from "../projects/costmodel/index.js";

export function create(folder) {
  const project = costmodel("plugin-unreachable");
  project.tag("v1.0");
  project.work(19);
  const culprit = project.enable("scale-load", "Charge more for wide loads");
  project.work();
  project.write(folder);
  const plugin = "-fpass-plugin=$CRASHBISECT_PREFIX/costmodel.so";
  return {
    culprits: [culprit.id],
    kind: "unreachable",
    reducedCommand: ["clang++-19", "-O1", plugin, "-c", "clamp.cpp"],
  };
}
