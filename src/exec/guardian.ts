// If we are killed outright, no code of ours runs to end the processes that we started. So a small shell waits
// outside our session for its input to close, which happens however we end, and kills what is left.
import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { execa } from "execa";
import { LIST_MARKED_PROCESSES } from "./platform.js";

/**
 * Set in the environment of all that we start. It finds processes that left their session and their parent.
 * The name is ours alone, so that a crashbisect started by another keeps the marks of both.
 */
export const MARK = `CRASHBISECT_MARK_${randomBytes(8).toString("hex")}`;

// Each line of input is the whole list of process groups that are running.
const SCRIPT = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for round in 1 2 3 4 5 6 7 8; do
  marked=$(${LIST_MARKED_PROCESSES})
  [ -n "$marked" ] || break
  kill -s KILL $marked
done`;

const groupsByOwner = new Map<object, number[]>();
let input: Socket | undefined;
let lastSent = "";

function start(): Socket {
  const guardian = execa("/bin/sh", ["-c", SCRIPT, "guardian", MARK], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    reject: false,
  });
  guardian.unref();
  return (guardian.stdin as Socket).unref();
}

/** Sets the process groups to kill for `owner` if we die. Call it with none before the first of them starts. */
export function guard(owner: object, groups: number[]): void {
  if (!input?.writable) [input, lastSent] = [start(), ""];
  if (groups.length > 0) groupsByOwner.set(owner, groups);
  else groupsByOwner.delete(owner);
  const line = [...groupsByOwner.values()].flat().join(" ");
  if (line !== lastSent) input.write(`${(lastSent = line)}\n`);
}
