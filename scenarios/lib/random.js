import { createHash } from "node:crypto";

/** Returns a function that gives whole numbers from 0 up to, but not including, its argument: the same for one seed. */
export function seededRandom(seed) {
  let draws = 0;
  return (limit) => createHash("sha1").update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
}

export function shuffled(items, random) {
  const left = [...items];
  return items.map(() => left.splice(random(left.length), 1)[0]);
}
