/** Whether these items are enough. It is asked about each set only once. */
export type Test<T> = (kept: T[]) => Promise<boolean>;

/** Most crashes need few flags, so after each of the first finds it pays to ask whether that was all. */
const EAGER_FINDS = 3;

/**
 * A part of `items`, in their order, that is enough. `items` as a whole must be. Each needed item costs about
 * log2(n) tests: halving finds the shortest start of the list that is enough, and its last item is needed.
 */
export async function findNeeded<T>(items: T[], isEnough: Test<T>): Promise<T[]> {
  let needed: T[] = [];
  for (let open = items.length; open > 0;) {
    const isEager = needed.length <= EAGER_FINDS;
    if (isEager && (await isEnough(needed))) break;
    let [tooFew, enough] = [isEager ? 0 : -1, open];
    while (enough - tooFew > 1) {
      const middle = (tooFew + enough) >> 1;
      if (await isEnough([...items.slice(0, middle), ...needed])) enough = middle;
      else tooFew = middle;
    }
    open = Math.max(0, enough - 1);
    needed = [...items.slice(open, enough), ...needed];
  }
  return needed;
}

/** Drops items until no single one can go. One flag may need another, so halving alone does not promise that. */
export async function dropSingles<T>(items: T[], isEnough: Test<T>): Promise<T[]> {
  const fewer = items.map((item) => items.filter((other) => other !== item));
  const smaller = fewer[(await Promise.all(fewer.map(isEnough))).indexOf(true)];
  return smaller === undefined ? items : dropSingles(smaller, isEnough);
}

/** Tries without whole classes first: all together, then each alone. Items without a class stay. */
export async function dropClasses<T>(
  items: T[],
  classOf: (item: T) => string | undefined,
  isEnough: Test<T>,
): Promise<T[]> {
  const classes = [...new Set(items.flatMap((item) => classOf(item) ?? []))];
  const without = (dropped: string[]): T[] => items.filter((item) => !dropped.includes(classOf(item) ?? ""));
  if (classes.length === 0 || (await isEnough(without(classes)))) return without(classes);
  const spare = await Promise.all(classes.map((name) => isEnough(without([name]))));
  const rest = without(classes.filter((_, at) => spare[at]));
  return rest.length < items.length && (await isEnough(rest)) ? rest : items;
}
