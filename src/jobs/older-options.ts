// A command of today's compiler may have options that older commits do not know:
//
//   good ── culprit ── ── adds -fnew ── bad       up to "adds -fnew", the command stops with "unknown argument"
//
// Those commits are untestable, unless the crash does not need the option. So once a commit has refused one, the bad
// ref runs without it. If it behaves as before, the whole search goes on without the option, so that every verdict is
// still on one command. The builds so far are in the cache. Like the policy, this reads only the journal.
//
// The bad ref may behave the same only because the option has become the default, and the commit that made it so would be
// blamed. So each later build runs the longer command once too, and if only that shows the symptom, the option is put back.
import { optionsNamed } from "../command/named-options.js";
import { argsOf, toUnits } from "../command/units.js";
import { sameCrash } from "../diagnosis/same-crash.js";
import type { Reproducer, Run } from "../model/run.js";
import { plain, type Snapshot } from "../model/snapshot.js";
import type { Question } from "../policy/facts.js";
import { sameBehaviour } from "../symptoms/contrast.js";
import { digest } from "../system/digest.js";
import { clip, shortId } from "../text/format.js";
import { quote } from "../text/quote.js";
import type { Journal } from "./journal.js";

/** A slowdown is still there if this part of the time is left. */
const LEAST_TIME_LEFT = 0.8;

function behavesAlike(before: Run, after: Run): boolean {
  if (before.program && after.program) return sameBehaviour(before.program, after.program);
  if (before.cpuMs !== undefined && after.cpuMs !== undefined)
    return after.cpuMs >= LEAST_TIME_LEFT * before.cpuMs;
  return sameCrash(before, after);
}

/**
 * The reproducer to search with now. It may be one that has yet to run at the bad ref, where every search starts.
 * `longer` has those that it stands in for.
 */
export function withoutUnknownOptions(
  journal: Journal,
  question: Question,
  reproducer: Reproducer,
): { reproducer: Reproducer; longer: Reproducer[]; notes: string[] } {
  const { bad, symptom, target } = question;
  const evidence = journal.evidence(reproducer);
  const names = evidence.withGuesses().flatMap(({ runs }) => runs[0]?.unknownOptions ?? []);
  const notes: string[] = [];
  const before = evidence.at(plain(bad))?.runs.filter((run) => symptom.shows(run, target)) ?? [];
  if (names.length === 0 || before.length === 0) return { reproducer, longer: [], notes };
  const isLikeBadRef = (run: Run): boolean =>
    symptom.shows(run, target) && before.some((earlier) => behavesAlike(earlier, run));
  const failing = evidence.all().filter(({ runs }) => runs.some(isLikeBadRef));

  const units = toUnits(reproducer.command);
  // In the order in which they were refused, so that a later refusal does not change the earlier choices.
  for (const option of new Set(
    names.flatMap((name) => optionsNamed(units, [name]).map(({ words }) => quote(words))),
  )) {
    const args = argsOf(units.filter(({ words }) => quote(words) !== option));
    const key = digest([reproducer.key, option]);
    const shorter = { ...reproducer, key, releasedKey: key, command: { ...reproducer.command, args } };
    const without = journal.evidence(shorter);
    if (without.at(plain(bad)) === undefined) return { reproducer: shorter, longer: [], notes };
    const needsOption = (snapshot: Snapshot): boolean =>
      without.at(snapshot)?.runs.some(isLikeBadRef) === false;
    const needing = [plain(bad), ...failing.map(({ snapshot }) => snapshot)].find(needsOption);
    const refused = `Some commits do not know \`${clip(option, 100)}\``;
    if (needing === undefined) {
      const further = withoutUnknownOptions(journal, question, shorter);
      const note = `${refused}. The bad ref behaves the same without it, so the search left it out.`;
      return { ...further, longer: [reproducer, ...further.longer], notes: [note, ...further.notes] };
    }
    const name = needing.commit === bad ? "the bad ref" : shortId(needing.commit);
    notes.push(`${refused}, and ${name} behaves otherwise without it. They count as untestable.`);
  }
  return { reproducer, longer: [], notes };
}
