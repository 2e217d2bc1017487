// Every option once: the command line, scenario files and the library all read this table.
import { KINDS } from "../crash/types.js";
import type { Options } from "./types.js";

export interface OptionSpec {
  /** A `list` may be repeated, and a `path` in a scenario file is relative to that file. */
  type: "text" | "path" | "list" | "count" | "size" | "duration" | "switch" | readonly string[];
  /** What `--help` calls the value. */
  value?: string;
  help: string;
  /** A switch that is on unless `--no-…` is given. */
  isOn?: boolean;
}

export type OptionName = Exclude<keyof Options, "command">;

export const OPTIONS: Record<OptionName, OptionSpec> = {
  repo: { type: "path", value: "dir", help: "the repository (default: the current folder)" },
  good: { type: "list", value: "ref", help: "a commit that does not crash; can be repeated" },
  bad: { type: "text", value: "ref", help: "a commit that crashes (default: HEAD)" },
  skip: { type: "list", value: "commit|A..B", help: "commits not to test; can be repeated" },
  firstParent: { type: "switch", help: "do not search inside merged branches" },
  path: { type: "list", value: "path", help: "suspect the commits that touch this path; can be repeated" },
  find: {
    type: ["crash", "fix"],
    value: "what",
    help: "the commit that brought the crash, or the one that cured it",
  },
  cwd: { type: "path", value: "dir", help: "the folder that the command runs in" },
  fromLog: {
    type: "path",
    value: "file",
    help: "take the command, its folder and the crash from a build log",
  },
  crash: { type: "count", value: "n", help: "which of the log's crashes, as `triage` numbers them" },
  expect: {
    type: KINDS.filter((kind) => kind !== "pass" && kind !== "infrastructure"),
    value: "kind",
    help: "hunt this kind of failure",
  },
  match: { type: "text", value: "regex", help: "hunt output that matches this" },
  wrap: { type: "text", value: "cmd", help: "run the command through this chroot or container command" },
  timeout: { type: "duration", value: "time", help: "limit on one run of the command (default: 5m)" },
  memory: {
    type: "size",
    value: "size",
    help: "cap on one run's memory (default: half of the machine's, at most 16G)",
  },
  build: { type: "text", value: "shell", help: "builds a commit, and installs into $CRASHBISECT_PREFIX" },
  preset: { type: ["llvm", "gcc"], value: "name", help: "build LLVM or GCC without a script" },
  presetOption: {
    type: "list",
    value: "option",
    help: "an extra CMake or configure option; can be repeated",
  },
  fetch: {
    type: "text",
    value: "shell",
    help: "installs a prebuilt compiler for $CRASHBISECT_COMMIT, or fails",
  },
  compiler: { type: "text", value: "path", help: "the compiler that a build leaves in its worktree" },
  patch: { type: "list", value: "file|commit", help: "a fix to apply wherever it applies; can be repeated" },
  jobs: { type: "count", value: "n", help: "commits to test at once (default: 1)" },
  buildJobs: {
    type: "count",
    value: "n",
    help: "jobs within one build (default: the cores, divided by --jobs)",
  },
  buildTimeout: { type: "duration", value: "time", help: "limit on one build (default: 12h)" },
  retryFailed: { type: "switch", help: "try again the builds that failed in earlier runs" },
  budget: { type: "duration", value: "time", help: "stop cleanly after this long" },
  out: { type: "path", value: "dir", help: "for reports, logs and the journal (default: crashbisect-out)" },
  cache: { type: "path", value: "dir", help: "for finished builds (default: ~/.cache/crashbisect)" },
  cacheLimit: { type: "size", value: "size", help: "the most that finished builds may take (default: 50G)" },
  verify: { type: "switch", isOn: true, help: "leave out the revert test" },
  reduce: { type: "switch", isOn: true, help: "leave out the reduction of the command" },
  reduceSource: { type: "switch", help: "also shrink the source, with cvise" },
  runner: {
    type: ["local", "slurm"],
    value: "name",
    help: "where commits are built and tested (default: local)",
  },
  slurmPartition: { type: "text", value: "name", help: "Slurm's partition" },
  slurmCpus: { type: "count", value: "n", help: "CPUs for each Slurm job" },
  slurmMemory: { type: "size", value: "size", help: "memory for each Slurm job" },
  slurmTime: { type: "duration", value: "time", help: "time limit for each Slurm job" },
};

export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

export function kebab(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
