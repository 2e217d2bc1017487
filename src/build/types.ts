/** How a commit becomes a compiler. With neither `build` nor `fetch`, the repository is a library. */
export interface Recipe {
  /** Shell script, run in the worktree. A preset is rendered to one. */
  build?: string;
  /** Shell script that installs a prebuilt compiler, or fails to say that there is none. */
  fetch?: string;
  /** The compiler that a build leaves in place: relative to the worktree, and may use `$CRASHBISECT_…`. */
  compiler?: string;
}

export type Way = "fetch" | "build";

export interface BuildSettings {
  recipe: Recipe;
  /** Identifies the recipe, the scripts that it calls and the host compiler, for each way to get a toolchain. */
  keys: Record<Way, string>;
  /** The user's repository, as an absolute path. */
  repo: string;
  cacheDir: string;
  cacheLimitBytes: number;
  jobs: number;
  timeoutMs: number;
}

/** A usable compiler, or for a library its sources. The paths hold only while it is lent out. */
export interface Toolchain {
  /** Where the build installed. Missing for a library. */
  prefix?: string;
  /** `Recipe.compiler`, resolved to an absolute path. */
  compiler?: string;
  /** For a library: the checked-out sources, and the user's folder for which they stand. */
  library?: { worktree: string; repo: string };
  /** No other toolchain of its recipe can be lent until this one is back. */
  exclusive?: boolean;
}

/** What came of one attempt to get a toolchain. */
export interface BuildRecord {
  /**
   * `failed` is a fact about the commit. `unavailable`: only a fetch was allowed, and there is nothing prebuilt.
   * `stopped`: the machine is at fault (full disk, missing tool), which says nothing about the commit.
   * `conflicts`: an edit does not apply, so there was nothing to build.
   */
  status: "ready" | "failed" | "unavailable" | "stopped" | "conflicts";
  source: Way | "checkout";
  /** True if the cache answered, with a toolchain or with a failure. */
  cached: boolean;
  durationMs: number;
  /** The first real error, on one line. */
  error?: string;
  /** The failure may be the machine's, so a later run tries again. */
  transient?: boolean;
  /** Set if the build was ended at this limit. */
  timeoutMs?: number;
  /** Things the user should know, such as a retry with fewer jobs. */
  notes: string[];
}
