import { setTimeout as sleep } from "node:timers/promises";
import { Synthetic } from "../../scenarios/lib/synthetic.js";
import { crashbisect, crashbisectJson, scratch } from "./index.js";

export { git } from "../../scenarios/lib/history.js";
export * from "../../scenarios/lib/synthetic.js";

/** Writes a history into a scratch folder. `before` runs at the start of each build. */
export function install(history, { before = "", home = scratch() } = {}) {
  const made = history.install(home, before);
  const words = (options, command) => ["run", ...made.options, ...options, "--", ...command];
  return {
    ...made,
    home,
    /** Options given here override the usual ones. */
    run: (options = [], { command = made.command, ...rest } = {}) =>
      crashbisectJson(words(options, command), { cwd: home, ...rest }),
    start: (options = [], rest = {}) => crashbisect(words(options, made.command), { cwd: home, ...rest }),
  };
}

/** A straight history. `ids` has its commits by position. */
export function straight(length, changes, { files, ...rest } = {}) {
  const history = new Synthetic(files);
  const commits = history.line(length, changes);
  return { ...install(history, rest), ids: commits.map(({ id }) => id), root: history.root.id };
}

export const blamed = ({ json }) => json.culprits.map(({ commit }) => commit);

export async function until(condition) {
  while (!(await condition())) await sleep(25);
}
