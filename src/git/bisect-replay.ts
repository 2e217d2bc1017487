// search/ picks the probes, in place of `git bisect`. As a check on that, real `git bisect` is given the verdicts in
// the end, and must come to the same answer.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { BisectRecord } from "../policy/bisection.js";
import { remove } from "../system/files.js";
import { lines } from "./client.js";
import type { Clone } from "./clone.js";

function termsOf({ seeks }: BisectRecord): [older: string, newer: string] {
  return seeks === "crash" ? ["good", "bad"] : ["broken", "fixed"];
}

/** For `git bisect replay`. */
export function bisectLog(record: BisectRecord): string {
  const [older, newer] = termsOf(record);
  const terms = record.seeks === "fix" ? [`--term-old=${older}`, `--term-new=${newer}`] : [];
  const options = ["--no-checkout", ...(record.firstParent ? ["--first-parent"] : []), ...terms];
  const [tip, ...news] = record.news;
  return [
    `start ${options.map((option) => `'${option}'`).join(" ")}`,
    `${newer} ${tip}`,
    ...record.olds.map((commit) => `${older} ${commit}`),
    ...record.candidates.slice(0, -1).map((commit) => `skip ${commit}`),
    // git takes the last one that it is given for the oldest.
    ...news.map((commit) => `${newer} ${commit}`),
  ]
    .map((line) => `git bisect ${line}\n`)
    .join("");
}

/** Whether git, given the log, is left with the record's candidates. */
export async function gitAgrees({ dir, git }: Clone, record: BisectRecord): Promise<boolean> {
  const [older, newer] = termsOf(record);
  const file = join(dir, "replayed.log");
  // An earlier search may have left refs to commits that a force-push has since removed.
  await remove(join(dir, "refs/bisect"));
  await writeFile(file, bisectLog(record));
  // Other git commands run in the clone meanwhile, and would take it for no repository while HEAD is empty.
  await writeFileAtomic(join(dir, "HEAD"), `${record.news[0]}\n`, { fsync: false });
  // It exits 2 when only skipped commits are left.
  await git(["bisect", "replay", file], { okExits: [1, 2] });
  const range = [`refs/bisect/${newer}`, "--not", `--glob=refs/bisect/${older}-*`];
  const left = lines(await git(["rev-list", ...(record.firstParent ? ["--first-parent"] : []), ...range]));
  return left.toSorted().join() === record.candidates.toSorted().join();
}
