import { setTimeout as sleep } from "node:timers/promises";
import { guard, MARK } from "./guardian.js";
import { processTable, type ProcessInfo, type ProcessTable } from "./platform.js";

const GRACE_MS = 1000;
/** A process stuck in the kernel, or one of another user, cannot be killed. */
const GIVE_UP_MS = 10_000;

let trees = 0;

/**
 * One process and all that it starts. A process belongs if it is in the root's session, if its parent belongs, or
 * if it carries the tree's mark, as a daemon does that has left both.
 */
export class ProcessTree {
  // Of fixed width, because the size of the environment moves the stack, and with it some crashes.
  private readonly id = String(++trees).padStart(9, "0");
  /** Add this to the root's environment. */
  readonly mark = { [MARK]: this.id };
  private root = -1;
  private members = new Set<number>();
  /** Known not to belong, so that each look reads only new processes and our own. */
  private strangers: Set<number>;

  /** Call this before starting the root. */
  constructor(private readonly readTable: () => ProcessTable = processTable) {
    guard(this, []);
    this.strangers = new Set(readTable().pids);
  }

  /** `root` must lead a session of its own. */
  plant(root: number): void {
    this.root = root;
    this.members.add(root);
    guard(this, [root]);
  }

  /** Resident memory now, or the peak of one process if that was more. */
  measure(): { memoryBytes: number; rootRuns: boolean } {
    const table = this.readTable();
    const running = this.running(table);
    const uses = new Map(running.map(({ pid }) => [pid, table.memory(pid)]));
    let [sum, peak] = [0, 0];
    for (const { pid, parent } of running) {
      const [own, parents] = [uses.get(pid), uses.get(parent)];
      if (!own) continue;
      // Between fork and exec, a child shows its parent's memory as its own.
      const borrowed =
        own.virtualBytes === parents?.virtualBytes && own.residentBytes <= parents.residentBytes;
      if (!borrowed) sum += own.residentBytes;
      peak = Math.max(peak, own.peakBytes);
    }
    return { memoryBytes: Math.max(sum, peak), rootRuns: uses.has(this.root) };
  }

  /** Resolves when nothing of the tree runs. SIGTERM is followed by SIGKILL for those that linger. */
  async end(first: "SIGTERM" | "SIGKILL"): Promise<void> {
    const started = performance.now();
    for (let round = 0; ; round++) {
      const running = this.running(this.readTable());
      const waited = performance.now() - started;
      if (running.length === 0 || waited > GIVE_UP_MS) break;
      if (first === "SIGKILL" || waited > GRACE_MS) signalGroups(running, "SIGKILL");
      else if (round === 0) signalGroups(running, "SIGTERM");
      await sleep(Math.min(2 ** round, 25));
    }
    guard(this, []);
  }

  private running(table: ProcessTable): ProcessInfo[] {
    const [members, strangers] = [new Set<number>(), new Set<number>()];
    const running: ProcessInfo[] = [];
    for (const pid of table.pids) {
      const info = this.strangers.has(pid) ? undefined : table.info(pid);
      const belongs = info === undefined ? false : info && this.belongs(info, table);
      if (belongs === false) strangers.add(pid);
      if (!info || !belongs) continue;
      members.add(pid);
      this.members.add(pid);
      if (!info.ended) running.push(info);
    }
    [this.members, this.strangers] = [members, strangers];
    guard(this, groupsOf(running));
    return running;
  }

  /** Null where it is too early to tell: the environment reads as empty in the middle of an exec. */
  private belongs({ pid, parent, session }: ProcessInfo, table: ProcessTable): boolean | null {
    if (session === this.root || this.members.has(pid) || this.members.has(parent)) return true;
    const environment = table.environment(pid);
    if (environment === null) return false;
    return environment.length === 0 ? null : environment.includes(`${MARK}=${this.id}`);
  }
}

function groupsOf(processes: ProcessInfo[]): number[] {
  return [...new Set(processes.map(({ group }) => group))].filter((group) => group > 1);
}

/** By group, so that a child forked since we looked gets the signal too. */
function signalGroups(processes: ProcessInfo[], signal: NodeJS.Signals): void {
  for (const group of groupsOf(processes)) {
    try {
      process.kill(-group, signal);
    } catch {
      // It has ended by itself, or is not ours to signal.
    }
  }
}
