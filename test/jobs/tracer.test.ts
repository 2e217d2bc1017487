import { readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { scratch, testWith } from "../support/index.js";
import { nativeWorld } from "../support/native.js";

const test = testWith("cc", "valgrind");

test("the lines that ran lead to the culprit, and a second run does not trace again", async () => {
  const world = nativeWorld();
  const first = await world.run();
  // The bad ref, the culprit, its parent and the revert.
  expect(first.json).toMatchObject({ culprits: [{ commit: world.culprit }], builds: 4, notes: [] });
  expect(first.json.culprits[0].reasons[0]).toBe(
    "it wrote lines that run for this input and not for a trivial one (`steps.h:74`)",
  );
  const second = await world.run();
  expect(second.json.culprits).toEqual(first.json.culprits);
  expect(second.json.builds).toBe(4);
  expect(readFileSync(join(world.home, "out/journal.jsonl"), "utf8").match(/"trace":/g)).toHaveLength(1);
});

test("with symbols alone, the functions that ran are used", async () => {
  const { json } = await nativeWorld({ length: 8, culprit: 5, flags: "" }).run();
  expect(json.culprits[0].reasons[0]).toMatch(/^it changes functions that do more for this input.*`fold`/);
  expect(json.notes).toEqual([expect.stringMatching(/weighed by the functions that ran.*-g1/)]);
});

test("a stripped build is searched all the same, with one line of advice", async () => {
  const world = nativeWorld({ length: 4, culprit: 2, flags: "-s" });
  const { json, stderr } = await world.run();
  expect(json.culprits).toMatchObject([{ commit: world.culprit }]);
  expect(stderr.match(/no line tables. Add -g1/g)).toHaveLength(1);
});

test("without valgrind, the advice is to install it", async () => {
  const bin = scratch();
  for (const name of readdirSync("/usr/bin"))
    if (!/^(valgrind|gdb)/.test(name)) symlinkSync(join("/usr/bin", name), join(bin, name));
  const world = nativeWorld({ length: 4, culprit: 2 });
  const { json } = await world.run([], { env: { PATH: bin } });
  expect(json).toMatchObject({
    culprits: [{ commit: world.culprit }],
    notes: expect.arrayContaining([expect.stringContaining("install valgrind")]),
  });
});
