import { findCulprits, findsCulprit } from "./culprits.js";
import { beginInquiry } from "./ends.js";
import { findFix } from "./fix.js";
import { Inquiry } from "./inquiry.js";
import { type Conclusion, EvidenceNeeded, type Request, type World } from "./types.js";

/** `inquiry` is missing until the bad ref has shown what is hunted. */
export type Decision = { inquiry?: Inquiry } & ({ request: Request } | { conclusion: Conclusion });

async function conclude(inquiry: Inquiry): Promise<Conclusion> {
  const { find, good, bad } = inquiry.world.question;
  const found =
    find === "fix" ? await findFix(inquiry, good[0] ?? bad, bad, "found") : await findCulprits(inquiry);
  const notes = [...inquiry.notes, ...found.notes];
  if (!inquiry.trustsPrebuilt)
    notes.push(
      "A prebuilt compiler behaved unlike our build of the same commit, so only builds were counted.",
    );
  if (inquiry.standard.errorsAreGood)
    notes.push("The good ref rejects the input with an ordinary error, so such errors counted as good.");
  return { ...found, crash: inquiry.crash, notes };
}

/** The policy: from all that was observed, either the jobs to run next or the answer. */
export async function decide(world: World): Promise<Decision> {
  let inquiry: Inquiry | undefined;
  try {
    const begun = await beginInquiry(world);
    if (!(begun instanceof Inquiry)) return { conclusion: begun };
    inquiry = begun;
    const lenient = await conclude(inquiry);
    if (inquiry.expectedError === undefined) return { inquiry, conclusion: lenient };
    // The other error is either the good one reworded, or it hides the crash. It hides it if the crash shows before.
    const strict = new Inquiry(
      world,
      { ...inquiry.standard, goodError: inquiry.expectedError },
      inquiry.crash,
    );
    if (!(await findsCulprit(strict))) return { inquiry, conclusion: lenient };
    inquiry = strict;
    return { inquiry, conclusion: await conclude(strict) };
  } catch (error) {
    if (!(error instanceof EvidenceNeeded)) throw error;
    return { inquiry, request: error.request };
  }
}
