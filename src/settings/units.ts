const SIZES: Record<string, number> = { k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };
const DURATIONS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];
/** Timers take no more. */
const LONGEST_MS = 24 * 86_400_000;

/** `8G`, `8GB`, `8GiB` and `8 gb` are all 8 × 2³⁰, as people mean when they speak of memory. Null if it is no size. */
export function parseSize(text: string): number | null {
  const [, amount, unit = ""] =
    /^(\d{1,15}(?:\.\d{1,9})?|\.\d{1,9})\s*([kmgt])(?:i?b?|(?:ilo|ega|iga|era)bytes?)$/.exec(
      text.trim().toLowerCase(),
    ) ?? [];
  return Math.round(Number(amount) * (SIZES[unit] ?? 0)) || null;
}

/** Such as `90s`, `1.5h`, `1h30m` or `5 minutes`. Null if it is no duration. */
export function parseDuration(text: string): number | null {
  const part = /(\d{1,15}(?:\.\d{1,9})?|\.\d{1,9})\s*([a-z]+)\s*/gy;
  const lower = text.trim().toLowerCase();
  const parts = [...lower.matchAll(part)];
  if (parts.map(([whole]) => whole).join("") !== lower) return null;
  const ms = parts.reduce(
    (sum, [, amount, unit = ""]) =>
      sum + Number(amount) * (DURATIONS.find(([name]) => name.test(unit))?.[1] ?? NaN),
    0,
  );
  return ms >= 1 && ms <= LONGEST_MS ? Math.round(ms) : null;
}
