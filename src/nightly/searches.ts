// The bisections of one night.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { historyFor, questionFor, replayWords } from "../bisect/bisect.js";
import { type Case, investigate } from "../bisect/investigate.js";
import type { Lab } from "../bisect/lab.js";
import { type Ends, refuseShallow, resolveSkips } from "../bisect/range.js";
import { backendsOf } from "../command/targets.js";
import { sameCrash } from "../crash/same-crash.js";
import type { Diagnosis } from "../crash/types.js";
import { lines } from "../git/client.js";
import type { GitHistory } from "../git/history.js";
import { findCommit } from "../git/repository.js";
import type { Ref, Result } from "../investigation/result.js";
import type { Reproducer } from "../oracle/types.js";
import { writeReports } from "../output/reports.js";
import { remove } from "../storage/files.js";
import type { Member } from "./corpus.js";
import type { Memory, Outcome } from "./state.js";

export interface Subject extends Member {
  reproducer: Reproducer;
  memory: Memory;
  /** From `--good`, or the file's `good`. */
  seeds: Ref[];
}

const asRef = (commit: string): Ref => ({ name: commit, commit });
const MOST_CANDIDATES = 200;

export class Searches {
  /** Why a search could not end, if one could not. */
  halted?: Pick<Result, "reason"> & { status: "out-of-time" | "stopped" };
  private readonly histories = new Map<string, GitHistory>();
  private readonly reported: { crash: Diagnosis; culprits: string; report: string }[] = [];
  private readonly older = new Map<string, Promise<boolean>>();

  constructor(
    private readonly lab: Lab,
    private readonly tip: Ref,
    private readonly context: Pick<Case, "signal" | "deadline" | "endsAt" | "onProgress">,
  ) {}

  /** After a force-push a commit may be gone, or be no older than tonight's. */
  private isUsable(commit: string): Promise<boolean> {
    const { git } = this.lab.parts.clone.user;
    const check = async (): Promise<boolean> => {
      if ((await findCommit(git, commit)) === null) return false;
      const bases = lines(await git(["merge-base", "--all", commit, this.tip.commit], { okExits: [1, 128] }));
      return bases.length > 0 && !bases.includes(this.tip.commit);
    };
    this.older.set(commit, this.older.get(commit) ?? check());
    return this.older.get(commit) ?? check();
  }

  /** The good ends to try, newest first: a crash that comes and goes may have passed by luck on some nights. */
  async goodRefs({ memory, seeds }: Subject): Promise<Ref[][]> {
    const usable = async (refs: Ref[]): Promise<Ref[]> => {
      const answers = await Promise.all(refs.map(({ commit }) => this.isUsable(commit)));
      return refs.filter((_, at) => answers[at]);
    };
    // Each costs a build, so the steps back double.
    const passes = (await usable(memory.passedAt.map(asRef))).filter(
      (_, at, all) => (at & (at + 1)) === 0 || at === all.length - 1,
    );
    return [...passes.map((ref) => [ref]), await usable(seeds)].filter((refs) => refs.length > 0);
  }

  private async search(
    subject: Subject,
    ends: Ends,
    find: "crash" | "fix",
    others: Subject[],
    report: string,
    reduce: boolean,
  ): Promise<Result> {
    const { lab } = this;
    const { reproducer, options, expected, name } = subject;
    const settings = { ...subject.settings, find, reduce: reduce && subject.settings.reduce };
    const focus = JSON.stringify([settings.paths, backendsOf(reproducer.command)]);
    const history = this.histories.get(focus) ?? historyFor(lab, settings, reproducer);
    this.histories.set(focus, history);
    const reportDir = join(lab.parts.out, report);
    await mkdir(reportDir, { recursive: true });
    this.context.onProgress({
      type: "notice",
      text: `${name}: looking for the ${find === "fix" ? "fix" : "culprit"}`,
    });
    return investigate({
      ...this.context,
      lab,
      settings,
      ends,
      reproducer,
      history,
      reportDir,
      notes: [],
      question: questionFor(lab, settings, ends, reproducer, {
        skip: await resolveSkips(lab.parts.clone.user, settings.skip),
        expected,
      }),
      companions: others.map((other) => other.reproducer),
      replay: replayWords(
        { ...options, find, budget: undefined },
        { ...settings, out: "crashbisect-out" },
        ends,
        reproducer.command,
      ),
    });
  }

  private folderFor({ name }: Subject): string {
    return `reports/${name}-${this.tip.commit.slice(0, 12)}`;
  }

  /** Reproducers with one crash need no builds of their own: the first one's were tried on them too. */
  async culpritOf(subject: Subject, row: Outcome, others: Subject[]): Promise<Outcome> {
    const [newest, ...older] = await this.goodRefs(subject);
    if (newest === undefined)
      return {
        ...row,
        state: "new",
        reason: "No good commit is known for it. Name one with `--good`, or with `good` in its file.",
      };
    if (this.halted) return { ...row, state: "pending", reason: this.halted.reason };
    const own = this.folderFor(subject);
    const alike = this.reported.filter(({ crash }) => row.crash && sameCrash(crash, row.crash));
    const searchFrom = async (good: Ref[]): Promise<Result> => {
      await refuseShallow(
        this.lab.parts.clone.user,
        [this.tip.commit],
        good.map(({ commit }) => commit),
      );
      return this.search(subject, { bad: this.tip, good }, "crash", others, own, alike.length === 0);
    };
    let result = await searchFrom(newest);
    for (const good of older) if (result.status === "always-crashes") result = await searchFrom(good);
    const { status, reason, culprits, candidates, flakiness } = result;
    const ids = culprits.map(({ commit }) => commit).join() || status;
    const shared = alike.find((other) => other.culprits === ids)?.report;
    const isOpen = status === "out-of-time" || status === "stopped";
    if (isOpen) this.halted = { status, reason };
    if (isOpen || shared !== undefined) await remove(join(this.lab.parts.out, own));
    else await writeReports(result, join(this.lab.parts.out, own), this.lab.parts.out);
    if (!isOpen && shared === undefined && row.crash)
      this.reported.push({ crash: row.crash, culprits: ids, report: own });
    return {
      ...row,
      state: isOpen ? "pending" : "new",
      report: isOpen ? null : (shared ?? own),
      wasSearched: true,
      candidates: candidates.slice(0, isOpen ? undefined : MOST_CANDIDATES),
      passesRequired: flakiness?.passesRequired,
      culprits: culprits.map(({ commit, author, date, subject }) => ({ commit, author, date, subject })),
      reason: status === "missing-fix" ? "The branch has lost this commit, which fixed the crash." : reason,
    };
  }

  async fixOf(subject: Subject, row: Outcome, crashedAt: string, others: Subject[]): Promise<Outcome> {
    if (this.halted || !(await this.isUsable(crashedAt)))
      return { ...row, reason: "The commit that cured it was not looked for." };
    const folder = `${this.folderFor(subject)}-fix`;
    const { status, culprits, reason } = await this.search(
      { ...subject, settings: { ...subject.settings, verify: false } },
      { bad: asRef(crashedAt), good: [this.tip] },
      "fix",
      others,
      folder,
      false,
    );
    await remove(join(this.lab.parts.out, folder));
    if (status === "always-crashes")
      return {
        ...row,
        state: "known",
        crash: subject.memory.crashing?.crash ?? null,
        culprits: subject.memory.crashing?.culprits ?? [],
      };
    return {
      ...row,
      reason,
      culprits: culprits.map(({ commit, author, date, subject }) => ({ commit, author, date, subject })),
    };
  }
}
