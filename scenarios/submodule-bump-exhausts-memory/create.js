import { git, History } from "../lib/history.js";
import { crctable } from "../projects/crctable/index.js";

export const needs = ["g++"];

export function create(folder) {
  const library = crctable("submodule-bump");
  const pins = [library.latest];
  library.work(6);
  pins.push(library.latest);
  library.work(9);
  const culprit = library.enable("wide-index", "Look up more bits at a time");
  library.work(8);
  pins.push(library.latest);
  library.work();
  pins.push(library.latest);
  library.write(`${folder}-crctable`);

  const bundle = new History("bundle");
  const modules = '[submodule "crctable"]\n\tpath = libs/crctable\n\turl = ../repo-crctable\n';
  const bumps = pins.map((pin, at) => {
    const bump = bundle.commit(at === 0 ? "Add crctable" : "Bump crctable", {
      ".gitmodules": modules,
      "libs/crctable": pin,
    });
    if (at === 0) bundle.tag("v1.0");
    for (const patch of [0, 1, 2])
      bundle.commit(`Release 1.${at}.${patch}`, { VERSION: `1.${at}.${patch}\n` });
    return bump;
  });
  bundle.write(folder);
  git(folder, ["-c", "protocol.file.allow=always", "submodule", "update", "--init"]);
  return { culprits: [culprit.id], kind: "oom", bump: bumps[2].id };
}
