import type { Result, Step } from "../investigation/result.js";
import { escapeHtml } from "./escape.js";
import { clip, shortId, size } from "./format.js";
import { refName } from "./phrases.js";
import { commitLine, VERDICT_TONES } from "./progress.js";

const [WIDTH, LEFT, RIGHT] = [960, 70, 930];
const ROW = 13;
const EDIT_LABELS = {
  pin: "in the submodule",
  revert: "with a revert",
  pick: "patched",
  "pick-partly": "patched",
};

type Placed = Step & { position: number; number: number };

function placedSteps({ steps }: Result): Placed[] {
  return steps.flatMap((step, at) =>
    step.position === null ? [] : [{ ...step, position: step.position, number: at + 1 }],
  );
}

const across = ({ range }: Result, position: number): number =>
  Math.round(LEFT + ((RIGHT - LEFT) * position) / Math.max(1, range.commits));

const label = (x: number, y: number, anchor: string, text: string): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${escapeHtml(text)}</text>`;

/** The shape tells the verdict too, for those who do not see the colour. */
function marker(step: Placed, x: number, y: number): string {
  const shapes = {
    good: `<circle class="mark" cx="${x}" cy="${y}" r="5"/>`,
    bad: `<rect class="mark" x="${x - 4.5}" y="${y - 4.5}" width="9" height="9"/>`,
    untestable: `<path class="mark" d="M${x} ${y - 6}l6 10h-12z"/>`,
  };
  const title = escapeHtml(`${step.number}. ${step.verdict}: ${commitLine(step.commit, step.subject)}`);
  return `<a href="#step-${step.number}"><g class="${VERDICT_TONES[step.verdict]}">${shapes[step.verdict]}<title>${title}</title></g></a>`;
}

function frame(result: Result, name: string, base: number, parts: string[]): string {
  const { good, bad } = result.range;
  const [older, newer] = result.find === "fix" ? [bad, good[0]] : [good[0], bad];
  const culprits = result.culprits.flatMap((culprit) => {
    const id = culprit.submodule?.bump.commit ?? culprit.commit;
    const step = placedSteps(result).find(({ commit }) => commit === id);
    const x = across(result, step?.position ?? 0);
    return step
      ? [
          `<path class="rule bad" d="M${x} 16V${base}"/>`,
          label(x, 11, x > RIGHT - 50 ? "end" : "middle", shortId(id)),
        ]
      : [];
  });
  const ends = [
    label(LEFT, base + 17, "start", older ? clip(refName(older), 40) : ""),
    label(RIGHT, base + 17, "end", newer ? clip(refName(newer), 40) : ""),
  ];
  return `<svg viewBox="0 0 ${WIDTH} ${base + 24}" role="img" aria-label="${name}"><path class="axis" d="M${LEFT} ${base}H${RIGHT}"/>${[...culprits, ...ends, ...parts].join("")}</svg>`;
}

/** The range from left to right, and the probes in their order from top to bottom. */
export function rangeChart(result: Result): string {
  const steps = placedSteps(result);
  const row = Math.min(ROW, 500 / steps.length);
  const rows = steps.map((step, at) => {
    const [x, y] = [across(result, step.position), Math.round(28 + at * row)];
    const edit = step.edits.at(-1)?.op;
    return marker(step, x, y) + (edit === undefined ? "" : label(x - 10, y + 4, "end", EDIT_LABELS[edit]));
  });
  return frame(result, "The probes along the range", Math.round(30 + steps.length * row), [
    label(LEFT - 10, 32, "end", "step 1"),
    ...rows,
  ]);
}

export function memoryChart(result: Result): string {
  const [top, base] = [24, 190];
  const steps = placedSteps(result).filter(
    ({ peakMemoryBytes, edits }) => peakMemoryBytes !== null && edits.length === 0,
  );
  const most = Math.max(
    result.limits.memoryBytes,
    ...steps.map(({ peakMemoryBytes }) => peakMemoryBytes ?? 0),
  );
  const up = (bytes: number): number => Math.round(base - ((base - top) * bytes) / most);
  const cap = up(result.limits.memoryBytes);
  return frame(result, "Peak memory by commit", base, [
    `<path class="rule dim" d="M${LEFT} ${cap}H${RIGHT}"/>`,
    label(LEFT - 8, cap + 4, "end", size(result.limits.memoryBytes)),
    label(LEFT - 8, base + 4, "end", "0"),
    ...steps.map((step) => marker(step, across(result, step.position), up(step.peakMemoryBytes ?? 0))),
  ]);
}
