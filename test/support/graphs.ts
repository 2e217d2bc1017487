import fc from "fast-check";

/** Parents by commit, for a history with branches and merges. Commit 0 is the root, and the last reaches all. */
export const randomHistory = fc
  .array(fc.record({ back: fc.nat(12), merges: fc.nat(40) }), { minLength: 1, maxLength: 70, size: "max" })
  .map((steps) => {
    const parents = [[]];
    const heads = new Set([0]);
    const add = (...own) => {
      for (const parent of own) heads.delete(parent);
      heads.add(parents.push([...new Set(own)]) - 1);
    };
    for (const { back, merges } of steps) {
      const pick = (distance) => Math.max(0, parents.length - 1 - distance);
      add(pick(back < 8 ? 0 : back - 6), ...(merges < 6 ? [pick(merges + 1)] : []));
    }
    if (heads.size > 1) add(...heads);
    return parents;
  });

/** For each commit, itself and its ancestors. */
export function ancestry(parents) {
  const sets = [];
  parents.forEach((own, at) => sets.push(new Set([at, ...own.flatMap((parent) => [...sets[parent]])])));
  return sets;
}
