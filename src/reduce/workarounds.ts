// Single changes to the original command that make it compile.
import { quote } from "../command/quote.js";
import { isOffloadArchitecture } from "../command/targets.js";
import { argsOf, type Unit } from "../command/units.js";
import { isCrash } from "../crash/types.js";
import { isLevel, lowerLevels, withLevel } from "./flags.js";
import type { Trials } from "./trials.js";
import type { ArchitectureResult, Workaround } from "./types.js";

const MOST_TRIED = 12;
/** Without one of these, the result is not what the packager wanted built. */
const SAYS_WHAT_TO_BUILD = /^(--?target|-triple|-x|-m?arch$|--(cuda|offload)-\w+-only)/;

export async function tryArchitectures(all: Unit[], trials: Trials): Promise<ArchitectureResult[]> {
  const names = [...new Set(all.filter(isOffloadArchitecture).map(({ value = "" }) => value))];
  const results = names.map(async (architecture) => {
    const { kind, peakMemoryBytes } = await trials.run(
      all.filter((unit) => !isOffloadArchitecture(unit) || unit.value === architecture),
    );
    return { architecture, kind, peakMemoryBytes };
  });
  return names.length > 1 ? Promise.all(results) : [];
}

interface Change {
  change: string;
  units: Unit[];
}

/** Those that crash alone must go. If only all together take too much memory, the hungriest go first. */
function architectureChanges(all: Unit[], architectures: ArchitectureResult[]): Change[] {
  const ranked = architectures.toSorted(
    (a, b) => Number(isCrash(b.kind)) - Number(isCrash(a.kind)) || b.peakMemoryBytes - a.peakMemoryBytes,
  );
  const fewest = Math.max(1, ranked.filter(({ kind }) => isCrash(kind)).length);
  return ranked.slice(fewest).map((_, more) => {
    const dropped = ranked.slice(0, fewest + more).map(({ architecture }) => architecture);
    return {
      change: `leave out ${dropped.join(", ")}`,
      units: all.filter((unit) => !isOffloadArchitecture(unit) || !dropped.includes(unit.value ?? "")),
    };
  });
}

export async function findWorkarounds(
  all: Unit[],
  needed: Unit[],
  architectures: ArchitectureResult[],
  trials: Trials,
): Promise<Workaround[]> {
  const level = all.findLast(isLevel);
  const droppable = needed.filter(
    (unit) =>
      !["input", "action"].includes(unit.role) &&
      !isLevel(unit) &&
      !isOffloadArchitecture(unit) &&
      !SAYS_WHAT_TO_BUILD.test(unit.name),
  );
  // Of each list, the first that works is the smallest change.
  const lists: Change[][] = [
    architectureChanges(all, architectures),
    level
      ? lowerLevels(level)
          .reverse()
          .map((lower) => ({
            change: `use \`${lower}\` in place of \`${level.name}\``,
            units: withLevel(all, lower),
          }))
      : [],
    ...droppable.slice(0, MOST_TRIED).map(({ words }) => [
      {
        change: `drop \`${quote(words)}\``,
        units: all.filter((unit) => unit.words.join() !== words.join()),
      },
    ]),
  ];
  const firstThatWorks = async (changes: Change[]): Promise<Workaround[]> => {
    for (const { change, units } of changes) {
      const tried = await trials.run(units);
      if (tried.kind === "pass" && !tried.matched)
        return [{ change, command: [trials.reproducer.command.program, ...argsOf(units)] }];
    }
    return [];
  };
  return (await Promise.all(lists.map(firstThatWorks))).flat();
}
