// The bisections of one night.
import { join } from "node:path";
import { backendsOf } from "../../command/targets.js";
import { sameCrash } from "../../diagnosis/same-crash.js";
import { lines } from "../../git/client.js";
import { refuseShallow, resolveSkips } from "../../git/ends.js";
import type { GitHistory } from "../../git/history.js";
import { findCommit } from "../../git/repository.js";
import type { JobContext } from "../../jobs/dispatch.js";
import type { Diagnosis } from "../../model/diagnosis.js";
import type { Ends, Ref, Result } from "../../model/result.js";
import type { Reproducer } from "../../model/run.js";
import { commitInfoOf } from "../../model/snapshot.js";
import { OwnFiles } from "../../output/own-files.js";
import { inputsOf, REPORT_NAMES, writeReports } from "../../output/reports.js";
import { replayWords } from "../../settings/replay.js";
import { historyFor, investigate, type Investigation, questionFor } from "../investigate.js";
import type { CorpusFile } from "./corpus.js";
import type { Memory, Outcome } from "./state.js";

export interface CorpusEntry extends CorpusFile {
  reproducer: Reproducer;
  memory: Memory;
  /** From `--good`, or the file's `good`. */
  givenGood: Ref[];
}

export type NightHooks = Pick<Investigation, "signal" | "deadline" | "endsAt" | "onProgress">;

const asRef = (commit: string): Ref => ({ name: commit, commit });
const MOST_CANDIDATES = 200;

export class Searches {
  /** Why a search could not end, if one could not. */
  halted?: Pick<Result, "reason"> & { status: "out-of-time" | "stopped" };
  private readonly histories = new Map<string, GitHistory>();
  private readonly reported: { crash: Diagnosis; culprits: string; report: string }[] = [];
  private readonly older = new Map<string, Promise<boolean>>();

  constructor(
    private readonly jobs: JobContext,
    private readonly tip: Ref,
    private readonly hooks: NightHooks,
  ) {}

  /** After a force-push a commit may be gone, or be no older than tonight's. */
  private isUsable(commit: string): Promise<boolean> {
    const { git } = this.jobs.workspace.clone.user;
    const check = async (): Promise<boolean> => {
      if ((await findCommit(git, commit)) === null) return false;
      const bases = lines(await git(["merge-base", "--all", commit, this.tip.commit], { okExits: [1, 128] }));
      return bases.length > 0 && !bases.includes(this.tip.commit);
    };
    const answer = this.older.get(commit) ?? check();
    this.older.set(commit, answer);
    return answer;
  }

  /** The good ends to try, newest first: a crash that comes and goes may have passed by luck on some nights. */
  async goodRefs({ memory, givenGood }: CorpusEntry): Promise<Ref[][]> {
    const usable = async (refs: Ref[]): Promise<Ref[]> => {
      const answers = await Promise.all(refs.map(({ commit }) => this.isUsable(commit)));
      return refs.filter((_, at) => answers[at]);
    };
    // Each costs a build, so the steps back double: the first night, the second, the fourth, and so on.
    const passes = (await usable(memory.passedAt.map(asRef))).filter(
      (_, at, all) => (at & (at + 1)) === 0 || at === all.length - 1,
    );
    return [...passes.map((ref) => [ref]), await usable(givenGood)].filter((refs) => refs.length > 0);
  }

  private async search(
    entry: CorpusEntry,
    ends: Ends,
    find: "crash" | "fix",
    others: CorpusEntry[],
    files: OwnFiles,
    reduce: boolean,
  ): Promise<Result> {
    const { jobs: context } = this;
    const { reproducer, expected, name } = entry;
    const settings = { ...entry.settings, find, reduce: reduce && entry.settings.reduce };
    const focus = JSON.stringify([settings.paths, backendsOf(reproducer.command)]);
    const history = this.histories.get(focus) ?? historyFor(context, settings.paths, reproducer);
    this.histories.set(focus, history);
    this.hooks.onProgress({
      type: "notice",
      text: `${name}: looking for the ${find === "fix" ? "fix" : "culprit"}`,
    });
    return investigate({
      ...this.hooks,
      context,
      settings,
      ends,
      reproducer,
      history,
      files,
      notes: [],
      question: questionFor(context, settings, ends, reproducer, {
        skip: await resolveSkips(context.workspace.clone.user, settings.skip),
        expected,
      }),
      companions: others.map((other) => other.reproducer),
      replay: replayWords(
        { ...settings, given: { ...settings.given, find, budget: undefined }, out: "crashbisect-out" },
        ends,
        reproducer.command,
      ),
    });
  }

  /** Which reports a night writes is not known before its work. So where the user has a file, it takes another folder. */
  private async folderFor(
    { name, command }: CorpusEntry,
    suffix = "",
  ): Promise<{ report: string; files: OwnFiles }> {
    for (let attempt = 1; ; attempt++) {
      const report = `reports/${name}-${this.tip.commit.slice(0, 12)}${suffix}${attempt > 1 ? `-${attempt}` : ""}`;
      const files = new OwnFiles(join(this.jobs.workspace.out, report), "bisection", inputsOf(command));
      if ((await files.obstacles(REPORT_NAMES)).length === 0) return { report, files };
    }
  }

  /** False if one of the culprits was reverted after the commit `since`, or if the branch was rewritten without it. */
  async stillHas(culprits: { commit: string }[], since: string): Promise<boolean> {
    const { git } = this.jobs.workspace.clone.user;
    const tip = this.tip.commit;
    const ask = async (...words: string[]): Promise<string[]> =>
      lines(await git(words, { okExits: [1, 128] }));
    for (const { commit } of culprits) {
      if ((await findCommit(git, commit)) === null) {
        // A shallow clone may lack any commit, and no clone has those of its submodules.
        const isShallow = (await ask("rev-parse", "--is-shallow-repository")).includes("true");
        if (isShallow || (await ask("ls-tree", "--full-tree", tip, ".gitmodules")).length > 0) continue;
        return false;
      }
      if (!(await ask("merge-base", commit, tip)).includes(commit)) return false;
      if (
        (await ask("rev-list", "-1", "-F", `--grep=reverts commit ${commit}`, `${since}..${tip}`)).length > 0
      )
        return false;
    }
    return true;
  }

  /** Reproducers with one crash need no builds of their own: the first one's were tried on them too. */
  async culpritOf(entry: CorpusEntry, row: Outcome, others: CorpusEntry[]): Promise<Outcome> {
    const [newest, ...older] = await this.goodRefs(entry);
    if (newest === undefined)
      return {
        ...row,
        state: "new",
        reason: "No good commit is known for it. Name one with `--good`, or with `good` in its file.",
      };
    if (this.halted) return { ...row, state: "pending", reason: this.halted.reason };
    const { report: own, files } = await this.folderFor(entry);
    const alike = this.reported.filter(({ crash }) => row.crash && sameCrash(crash, row.crash));
    const searchFrom = async (good: Ref[]): Promise<Result> => {
      await refuseShallow(
        this.jobs.workspace.clone.user,
        [this.tip.commit],
        good.map(({ commit }) => commit),
      );
      return this.search(entry, { bad: this.tip, good }, "crash", others, files, alike.length === 0);
    };
    let result = await searchFrom(newest);
    for (const good of older) if (result.status === "always-crashes") result = await searchFrom(good);
    const { status, reason, culprits, candidates, flakiness } = result;
    const ids = culprits.map(({ commit }) => commit).join() || status;
    const shared = alike.find((other) => other.culprits === ids)?.report;
    const isOpen = status === "out-of-time" || status === "stopped";
    if (isOpen) this.halted = { status, reason };
    const problems: string[] = [];
    if (isOpen || shared !== undefined)
      await files.withdraw().catch(() => "leaves only files of ours behind");
    else
      problems.push(
        ...(await writeReports(result, files, this.jobs.workspace.out)).notes.slice(result.notes.length),
      );
    const why = status === "missing-fix" ? "The branch has lost this commit, which fixed the crash." : reason;
    if (!isOpen && shared === undefined && row.crash)
      this.reported.push({ crash: row.crash, culprits: ids, report: own });
    return {
      ...row,
      state: isOpen ? "pending" : "new",
      report: isOpen ? null : (shared ?? own),
      wasSearched: true,
      compiledInSearch: result.steps.some(({ kind }) => kind === "pass"),
      candidates: candidates.slice(0, isOpen ? undefined : MOST_CANDIDATES),
      passesRequired: flakiness?.passesRequired,
      culprits: culprits.map(commitInfoOf),
      reason: problems.length === 0 ? why : [...problems, ...(why === null ? [] : [why])].join("\n"),
    };
  }

  async fixOf(entry: CorpusEntry, row: Outcome, crashedAt: string, others: CorpusEntry[]): Promise<Outcome> {
    if (this.halted || !(await this.isUsable(crashedAt)))
      return { ...row, reason: "The commit that cured it was not looked for." };
    const { files } = await this.folderFor(entry, "-fix");
    const { status, culprits, reason } = await this.search(
      { ...entry, settings: { ...entry.settings, verify: false } },
      { bad: asRef(crashedAt), good: [this.tip] },
      "fix",
      others,
      files,
      false,
    );
    await files.withdraw().catch(() => "leaves only files of ours behind");
    if (status === "always-crashes")
      return {
        ...row,
        state: "known",
        crash: entry.memory.crashing?.crash ?? null,
        culprits: entry.memory.crashing?.culprits ?? [],
      };
    return {
      ...row,
      reason,
      culprits: culprits.map(commitInfoOf),
    };
  }
}
