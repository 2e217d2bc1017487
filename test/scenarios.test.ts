import { expect } from "vitest";
import { loadScenario, scenarioNames, setUp } from "../scenarios/lib/scenario.js";
import { crashbisectJson, scratch, testWith } from "./support/index.js";

function check(json, { results, culprits, kind, reducedCommand, borrowed, bump, note }) {
  const ids = (commits) => commits.map(({ commit }) => commit);
  if (results)
    return expect(
      Object.fromEntries(json.results.map((row) => [row.name, [row.state, ...ids(row.culprits)]])),
    ).toEqual(results);
  expect({
    status: json.status,
    kind: json.crash.kind,
    culprits: ids(json.culprits),
    revert: json.culprits.at(-1).revert,
    borrowed: ids(json.culprits[0].borrowed),
    bump: json.culprits[0].submodule?.bump.commit,
  }).toEqual({ status: "found", kind, culprits, revert: "fixes", borrowed: borrowed ?? [], bump });
  if (reducedCommand) expect(json.reducedCommand).toEqual(reducedCommand);
  if (note) expect(json.notes.join()).toContain(note);
}

for (const name of scenarioNames()) {
  testWith(...(await loadScenario(name)).needs)(name, async () => {
    const cwd = scratch();
    for (const { args, expected } of await setUp(name, cwd)) {
      // Shrinking a source takes minutes, so it is left out where nothing of the reduction is checked.
      const skipsReduction = args[0] === "run" && !expected.reducedCommand && !expected.note;
      const words = skipsReduction ? args.toSpliced(1, 0, "--no-reduce") : args;
      check((await crashbisectJson(words, { cwd })).json, expected);
    }
  });
}
