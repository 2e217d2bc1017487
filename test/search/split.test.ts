import fc from "fast-check";
import { expect, test } from "vitest";
import { graphFrom } from "../../src/search/graph.js";
import { locate } from "../../src/search/position.js";
import { chooseProbes } from "../../src/search/probes.js";
import { reachWeights } from "../../src/search/split.js";
import { ancestry, randomHistory } from "../support/graphs.js";

test("the weight that a commit reaches is that of its ancestors", () => {
  fc.assert(
    fc.property(randomHistory, (parents) => {
      const graph = graphFrom(parents.map((own, at) => [at, ...own].map(String)));
      const weights = Float64Array.from(parents, (_, at) => 1 + (at % 5));
      const expected = ancestry(parents).map((set) => [...set].reduce((sum, at) => sum + weights[at], 0));
      expect([...reachWeights(graph, [...parents.keys()], weights)]).toEqual(expected);
    }),
  );
});

function probes({ marks = {}, weights = new Float64Array(100).fill(1), ...rest }) {
  const graph = graphFrom(Array.from({ length: 100 }, (_, at) => [`${at}`, `${at - 1}`]));
  const known = new Map(Object.entries(marks).map(([at, mark]) => [Number(at), mark]));
  const usual = { isAllowed: () => true, capacity: 1, running: [], cached: [], cachedCost: 0 };
  return chooseProbes({
    graph,
    marks: known,
    weights,
    position: locate(graph, known, 99),
    ...usual,
    ...rest,
  });
}

test("N jobs split N + 1 ways", () => expect(probes({ capacity: 3 })).toEqual([24, 49, 74]));

test("a probe that a verdict has made useless is not wanted", () => {
  expect(probes({ capacity: 2, running: [24, 74], marks: { 49: "old" } })).not.toContain(24);
});

test("the weight is halved, and not the number", () => {
  expect(probes({ weights: Float64Array.from({ length: 100 }, (_, at) => (at < 10 ? 100 : 1)) })).toEqual([
    4,
  ]);
});

test("a cached commit wins while it tells more than it costs", () => {
  expect(probes({ cached: [9], cachedCost: 0.1 })).toEqual([9]);
  expect(probes({ cached: [9], cachedCost: 0.9 })).toEqual([49]);
});

test("between two untestable commits nothing is probed, and the heavier gap is halved", () => {
  expect(probes({ marks: { 10: "untestable", 59: "untestable" } })).toEqual([79]);
  expect(probes({ marks: { 9: "old", 10: "untestable", 59: "untestable", 60: "new" } })).toEqual([]);
});
