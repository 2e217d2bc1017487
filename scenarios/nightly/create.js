import { pebblecc } from "../projects/pebblecc/index.js";

export const needs = ["cc"];

export function create(folder) {
  const project = pebblecc("nightly");
  project.work(5);
  project.tag("monday");
  project.work(9);
  const folding = project.enable("fold-branches", "fold: remove branches on a constant");
  project.work(11);
  const registers = project.enable("scratch-registers", "gen: keep left operands in registers at -O2");
  project.work(8);
  project.tag("tuesday");
  project.work(6);
  const fix = project.enable("fold-missing-else", "fold: allow for an if without an else");
  project.work(7);
  project.tag("wednesday");
  project.write(folder);
  const build = 'sh build.sh "$CRASHBISECT_PREFIX/bin"';
  const night = (day, dead, deep) => ({
    args: [
      "nightly",
      "--repo",
      "repo",
      "--bad",
      day,
      "--corpus",
      "corpus",
      "--state",
      "state",
      "--build",
      build,
    ],
    results: { "dead-call": dead, "dead-return": dead, "deep-expression": deep, plain: ["passing"] },
  });
  return [
    night("monday", ["passing"], ["passing"]),
    night("tuesday", ["new", folding.id], ["new", registers.id]),
    night("wednesday", ["fixed", fix.id], ["known", registers.id]),
  ];
}
