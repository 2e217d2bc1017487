import type { Kind } from "../crash/types.js";

/**
 * What a user can say about a bisection: the flags of `run`, the keys of a scenario file (in kebab case) and the
 * options of the library's `bisect`. Sizes and durations are text with a unit, such as `8G` or `90s`.
 */
export interface Options {
  /** One string as pasted, or separate words. */
  command?: string | string[];
  /** The folder that the command runs in. Default: the current one, or the scenario file's. */
  cwd?: string;
  fromLog?: string;
  /** Which of the log's different crashes, from 1. */
  crash?: number;
  repo?: string;
  good?: string | string[];
  bad?: string;
  skip?: string | string[];
  firstParent?: boolean;
  path?: string | string[];
  find?: "crash" | "fix";
  expect?: Kind;
  match?: string;
  build?: string;
  preset?: "llvm" | "gcc";
  /** Extra CMake or configure options for the preset. */
  presetOption?: string | string[];
  fetch?: string;
  compiler?: string;
  patch?: string | string[];
  wrap?: string;
  out?: string;
  cache?: string;
  cacheLimit?: string;
  timeout?: string;
  memory?: string;
  jobs?: number;
  buildJobs?: number;
  buildTimeout?: string;
  budget?: string;
  retryFailed?: boolean;
  verify?: boolean;
  reduce?: boolean;
  reduceSource?: boolean;
  runner?: "local" | "slurm";
  slurmPartition?: string;
  slurmCpus?: number;
  slurmMemory?: string;
  slurmTime?: string;
}

export interface SlurmSettings {
  partition?: string;
  cpus?: number;
  memoryBytes?: number;
  timeMs?: number;
}

/** `Options`, checked, with defaults filled in, units parsed and paths absolute. */
export interface Settings {
  command?: string | string[];
  cwd: string;
  /** Whether the user named `cwd`, which then outranks the folder in a log. */
  hasCwd: boolean;
  fromLog?: string;
  crash?: number;
  repo: string;
  good: string[];
  bad: string;
  skip: string[];
  firstParent: boolean;
  /** Relative to the repository's root. */
  paths: string[];
  find: "crash" | "fix";
  expect?: Kind;
  match?: string;
  build?: string;
  preset?: "llvm" | "gcc";
  presetOptions: string[];
  fetch?: string;
  compiler?: string;
  /** Each is the absolute path of a file, or else names a commit. */
  patches: string[];
  wrap?: string[];
  out: string;
  cache: string;
  cacheLimitBytes: number;
  timeoutMs: number;
  memoryBytes: number;
  jobs: number;
  buildJobs: number;
  buildTimeoutMs: number;
  budgetMs?: number;
  retryFailed: boolean;
  verify: boolean;
  reduce: boolean;
  reduceSource: boolean;
  /** Set when jobs run on Slurm. */
  slurm?: SlurmSettings;
}
