// `--run`: the compiler succeeds, and the program that it made misbehaves. The good ref says what is right.
import { diagnosisOf } from "../diagnosis/same-crash.js";
import type { Contrast, ProgramRun, WrongCode } from "../model/contrast.js";
import { isCrash } from "../model/diagnosis.js";
import type { Run } from "../model/run.js";
import {
  asksToSkip,
  behaviourText,
  contrasted,
  looksCured,
  sameBehaviour,
  showsContrast,
} from "./contrast.js";
import { cannotCompare } from "./failure.js";
import type { Symptom } from "./symptom.js";

/** Enough to see whether the program's own output varies. */
const RUNS_AT_GOOD_REF = 5;

const VARIES = {
  ending:
    "The program's output varies from run to run at the good ref, so only its exit status was compared. Filter what varies in `--run` to compare the rest.",
  expected:
    "The program's output varies from run to run at the bad ref, so any output but the good ref's counted as bad. Another bug could be taken for this one.",
};

const MAY_BE_CURE =
  "The program dies at the good ref and succeeds at the bad one. Unless it is meant to die, this commit is a fix, and no culprit.";

const programsOf = (runs: Run[]): ProgramRun[] =>
  runs.flatMap(({ program }) => (program === undefined || asksToSkip(program) ? [] : program));

function whyNoProgram(end: "good" | "bad", runs: Run[]): string {
  return runs.some(({ program }) => program !== undefined)
    ? `\`--run\` exits 125 at the ${end} ref, which means that the commit cannot be tested.\nName another ref. If 125 is the program's own status, print it: \`./a.out; echo $?\`.`
    : cannotCompare(end, runs);
}

function compareEnds(atBad: ProgramRun[], atGood: ProgramRun[]): WrongCode | undefined {
  const [expected] = atGood;
  if (expected === undefined || atGood.some(({ ending }) => ending !== expected.ending)) return undefined;
  if (!atGood.every((each) => sameBehaviour(each, expected))) {
    const actual = atBad.find(({ ending }) => ending !== expected.ending);
    return actual && { expected, actual, comparedBy: "ending" };
  }
  // A bad ref that is sometimes right is flaky, which the policy measures.
  const wrong = atBad.filter((each) => !sameBehaviour(each, expected));
  const [actual] = wrong;
  if (actual === undefined) return undefined;
  const isSteady = wrong.every((each) => sameBehaviour(each, actual));
  return { expected, actual, comparedBy: isSteady ? "both" : "expected" };
}

export const wrongCode: Symptom = {
  isAskedFor: ({ kind }) => kind === "wrong-code",
  shows: showsContrast,
  comparesEnds: true,
  calibrate({ atBadRef, atGoodRef }) {
    const atBad = programsOf(atBadRef);
    const ends = atBad.length > 0 ? compareEnds(atBad, programsOf(atGoodRef(RUNS_AT_GOOD_REF))) : undefined;
    const contrast: Contrast | undefined = ends && { kind: "wrong-code", ...ends };
    const wrong = atBadRef.map((run) => contrasted(run, contrast)).find(({ kind }) => kind === "wrong-code");
    if (ends === undefined || wrong === undefined) return undefined;
    return {
      target: { kind: "wrong-code", contrast },
      diagnosis: diagnosisOf(wrong),
      notes: [
        ...(ends.comparedBy === "both" ? [] : [VARIES[ends.comparedBy]]),
        ...(looksCured(contrast) ? [MAY_BE_CURE] : []),
      ],
      verdictOf(run) {
        const { kind } = contrasted(run, contrast);
        if (kind === "wrong-code") return "bad";
        if (kind === "pass") return "good";
        return isCrash(kind) ? "other-crash" : "untestable";
      },
    };
  },
  explainAbsence(_asked, atBadRef, _instead, atGoodRef) {
    const [atBad] = programsOf(atBadRef);
    if (atBad === undefined) return whyNoProgram("bad", atBadRef);
    const [atGood, ...again] = programsOf(atGoodRef());
    if (atGood === undefined) return whyNoProgram("good", atGoodRef());
    const other = again.find((each) => !sameBehaviour(each, atGood));
    if (other !== undefined) {
      return (
        "The program's own output or exit status varies from run to run at the good ref, so the ends cannot be compared.\n" +
        `One run ends with ${behaviourText(atGood, other)}. Another ends with ${behaviourText(other, atGood)}.\n` +
        "Make it steady, or filter what varies in `--run`."
      );
    }
    const advice = /^exit 12[67]$/.test(atBad.ending)
      ? "That status means that the shell could not start it. Name the program as the command's output is named, as in `./a.out`."
      : "Check the refs, and that `--run` prints or tests what goes wrong.";
    return `The program behaves alike at the good and the bad ref: it ends with ${behaviourText(atBad)}.\n${advice}`;
  },
};
