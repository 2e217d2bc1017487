// A commit whose submodule cannot be had is built without it, since many submodules hold only documents or tests. But a
// build may also succeed and quietly leave out the code that crashes:
//
//   good ── A ── B ── C ── D ── bad      A brought the crash, in code that is built only if `lib` is there
//   ╰─ `lib` is lost ─╯                  D pins `lib` to a commit that can be had, and so looks like the culprit
//
// So the search first counts every build, and then we look at whether its answer could be owed to a missing submodule.
// If so, the builds that lacked it count as failed, and the search is decided again.
import type { RunVerdict } from "../symptoms/symptom.js";
import type { Conclusion } from "./conclusion.js";
import { decide, type Decision } from "./decide.js";
import type { Observation } from "./evidence.js";
import type { Facts } from "./facts.js";
import { isPass } from "./flakiness.js";
import type { Criteria } from "./verdict.js";

const lacks = ({ build }: Observation, path: string): boolean =>
  build.status === "ready" && build.missingSubmodules?.includes(path) === true;

/** The paths of the submodules whose absence may have made the answer what it is. */
function doubtedSubmodules(all: Observation[], { culprits }: Conclusion, criteria?: Criteria): string[] {
  const ready = all.filter(({ build }) => build.status === "ready");
  const missing = [...new Set(ready.flatMap(({ build }) => build.missingSubmodules ?? []))];
  // Without criteria, the bad ref did not show the crash.
  if (criteria === undefined) return missing;
  const verdictsOf = ({ runs }: Observation): RunVerdict[] =>
    runs.map((run) => criteria.judge.verdictOf(run));
  const crashing = ready.filter((seen) => verdictsOf(seen).includes("bad"));
  const passing = ready.filter((seen) => !crashing.includes(seen) && verdictsOf(seen).some(isPass));
  const proofs = culprits.map(({ commit, parents, submodule }) =>
    ready.filter(({ snapshot }) =>
      (submodule ? [submodule.bump.commit] : [commit, ...parents]).includes(snapshot.commit),
    ),
  );
  return missing.filter((path) => {
    const anyLacks = (some: Observation[]): boolean => some.some((seen) => lacks(seen, path));
    // Of the builds without it some passed and some crashed, so it does not decide whether the compiler crashes.
    if (anyLacks(passing) && anyLacks(crashing)) return false;
    if (culprits.length === 0) return anyLacks(passing);
    // Other builds only steered the search. A culprit and its parents that all had the submodule prove the answer.
    return proofs.some(anyLacks);
  });
}

function asFailed(seen: Observation, path: string): Observation {
  const error = `Cannot get the submodule ${path}, and the verdict may depend on it. If it is not needed, leave it out with --submodules`;
  return { ...seen, runs: [], build: { ...seen.build, status: "failed", error } };
}

/** The decision, and the facts that it used. In those, a build that lacked a doubted submodule counts as failed. */
export async function decideDespiteMissingSubmodules(
  facts: Facts,
): Promise<{ facts: Facts; decision: Decision }> {
  const decision = await decide(facts);
  const all = facts.evidence.all();
  const [path] =
    "conclusion" in decision ? doubtedSubmodules(all, decision.conclusion, decision.criteria) : [];
  if (path === undefined) return { facts, decision };
  const evidence = facts.evidence.mapped((seen) => (lacks(seen, path) ? asFailed(seen, path) : seen));
  return decideDespiteMissingSubmodules({ ...facts, evidence });
}
