import { setTimeout as sleep } from "node:timers/promises";
import type { Snapshot } from "../git/types.js";
import { snapshotKey } from "../investigation/evidence.js";

export interface Flight {
  snapshot: Snapshot;
  startedAt: number;
  cancel: AbortController;
  landed: Promise<void>;
}

/** Builds that began together end together. A short wait for the rest saves probes that would be cancelled at once. */
const GRACE_SHARE = 0.1;

/** The jobs that are running, at most one for each snapshot. */
export class Flights {
  private readonly running = new Map<string, Flight>();
  /** How many jobs have ended by themselves. */
  landings = 0;
  private readonly errors: unknown[] = [];

  constructor(private readonly signal: AbortSignal) {}

  all(): Flight[] {
    return [...this.running.values()];
  }

  has(snapshot: Snapshot): boolean {
    return this.running.has(snapshotKey(snapshot));
  }

  start(snapshot: Snapshot, work: (signal: AbortSignal) => Promise<void>): void {
    const cancel = new AbortController();
    const signal = AbortSignal.any([this.signal, cancel.signal]);
    const landed = work(signal)
      .catch((error: unknown) => void (signal.aborted || this.errors.push(error)))
      .finally(() => {
        this.running.delete(snapshotKey(snapshot));
        this.landings += Number(!signal.aborted);
      });
    this.running.set(snapshotKey(snapshot), { snapshot, startedAt: Date.now(), cancel, landed });
  }

  /** Resolves when they have really ended. */
  async cancelAllBut(kept: Snapshot[]): Promise<void> {
    const keys = kept.map(snapshotKey);
    const useless = this.all().filter(({ snapshot }) => !keys.includes(snapshotKey(snapshot)));
    for (const { cancel } of useless) cancel.abort();
    await Promise.all(useless.map(({ landed }) => landed));
  }

  /** Throws what a job threw, or the signal's reason. */
  check(): void {
    this.signal.throwIfAborted();
    if (this.errors.length > 0) throw this.errors[0];
  }

  async nextLanding(): Promise<void> {
    const flights = this.all();
    if (flights.length === 0) return;
    const first = await Promise.race(flights.map(async (flight) => flight.landed.then(() => flight)));
    const graceMs = GRACE_SHARE * (Date.now() - first.startedAt);
    const peers = this.all().filter(({ startedAt }) => Math.abs(startedAt - first.startedAt) <= graceMs);
    if (peers.length > 0)
      await Promise.race([
        Promise.all(peers.map(({ landed }) => landed)),
        sleep(graceMs, undefined, { ref: false }),
      ]);
  }
}
