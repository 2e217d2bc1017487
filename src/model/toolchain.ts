import type { PrebuiltChoice } from "./prebuilt.js";
import type { SubmoduleSelection } from "./snapshot.js";

/** How a commit becomes a compiler. With neither `build` nor `fetch`, the repository is a library. */
export interface Recipe {
  /** Shell script, run in the worktree. A preset is rendered to one. */
  build?: string;
  /** Shell script that installs a prebuilt compiler, or fails to say that there is none. */
  fetch?: string;
  /** A script that prints the commits which `fetch` has. */
  fetchList?: string;
  prebuilt?: PrebuiltChoice;
  /** The compiler that a build leaves in place: relative to the worktree, and may use `$CRASHBISECT_…`. */
  compiler?: string;
  /** There is no script of ours, and the command is a test that may build the commit itself. */
  isBuiltByTest?: boolean;
  /** Missing for the default. */
  submodules?: SubmoduleSelection;
  /** `--build-input`: further variables, by name, and files or folders, by absolute path, that the scripts read. */
  inputs?: string[];
  /** Set if `build` is a preset's. `releasedScript` is what the first release made of it, and keys its old builds. */
  preset?: { releasedScript: string };
  /** Identifies what the repository's own build files may read from outside the commit, such as variables and tags. */
  surroundings?: string;
  /** Variables that the build reads and that lead into the user's checkout: see reproducer/worktree-variables.ts. */
  checkoutVariables?: string[];
}

export function isLibrary({ build, fetch, prebuilt }: Recipe): boolean {
  return (build ?? fetch ?? prebuilt) === undefined;
}

/** How a toolchain is had: prebuilt, which is cheap but which not every commit is, or by a build. */
export type Way = "fetch" | "build";

/** Why a toolchain is known to be its commit's. One that has none of these reasons is a guess: see policy/trust.ts. */
export const TRUSTS = ["clean", "preset", "download", "checkout"] as const;
export type Trust = (typeof TRUSTS)[number];

/**
 * `incremental` builds on what the slot holds, and `clean` starts from nothing. Both take a guess from the cache if it
 * has one. `trusted` is like `clean`, but takes no guess.
 */
export type BuildMode = "incremental" | "clean" | "trusted";

export type CleanSetting = "auto" | "always" | "proof";

/** What a provider's toolchains depend on, apart from the commit. */
export interface ProviderIdentity {
  /** Covers what the recipe surely reads. A stored toolchain with another key is not used at all. */
  key: string;
  /** The key that the first release had for this recipe. What it stored under that is used as guesses. */
  releasedKey?: string;
  /** Covers what the recipe may read. A stored toolchain with another context is used as a guess. */
  context?: string;
  /** The hashes of the files in `key`, by path. They must not change during a search. */
  watched?: Record<string, string>;
  /** Files and folders that the recipe names, outside those that we give it. */
  outside?: string[];
  /** `--compiler`, if it is the same path for every build. The next build may replace that file. */
  fixedCompiler?: string;
}

/** A provider that the recipe asks for, as plain data. See toolchain/provider.ts. */
export interface ChosenProvider extends ProviderIdentity {
  name: string;
  source: BuildRecord["source"];
}

export interface BuildSettings {
  recipe: Recipe;
  /** The cheapest first. */
  providers: ChosenProvider[];
  /** The user's repository, as an absolute path. */
  repo: string;
  cacheDir: string;
  cacheLimitBytes: number;
  jobs: number;
  timeoutMs: number;
  clean: CleanSetting;
}

export function waysOf({ providers }: Pick<BuildSettings, "providers">): Way[] {
  return (["fetch", "build"] as const).filter((way) => providers.some(({ source }) => source === way));
}

/** A usable compiler, or for a library its sources. The paths hold only while it is lent out. */
export interface Toolchain {
  /** Where the build installed. Missing for a library. */
  prefix?: string;
  /** `Recipe.compiler`, resolved to an absolute path. */
  compiler?: string;
  /** Where the compiler was built, if it runs from there. No other toolchain of its recipe can then be lent until this one is back. */
  worktree?: string;
  /** For a library: the checked-out sources, and the user's folder for which they stand. */
  library?: { worktree: string; repo: string };
  /** Its programs are those that the test script makes in that worktree. */
  isBuiltByTest?: boolean;
  /** For that script: `Recipe.checkoutVariables`. */
  checkoutVariables?: string[];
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
  /** Missing for a guess. */
  trust?: Trust;
  /** When the build in the cache was begun, in milliseconds since 1970. Older caches do not say. */
  startedAt?: number;
  durationMs: number;
  /** The first real error, on one line. */
  error?: string;
  /** The failure may be the machine's, so a later run tries again. */
  transient?: boolean;
  /** The paths of the submodules that could not be had, and that it was built without. */
  missingSubmodules?: string[];
  /** Set if the build was ended at this limit. */
  timeoutMs?: number;
  /** Things the user should know, such as a retry with fewer jobs. */
  notes: string[];
}

/** Why the toolchain is trusted, given that no build from before `notBefore` is. A download does not age. */
export function trustSince(
  { trust, startedAt = 0 }: Pick<BuildRecord, "trust" | "startedAt">,
  notBefore = 0,
): Trust | undefined {
  return (trust === "clean" || trust === "preset") && startedAt < notBefore ? undefined : trust;
}

/** The record of a job that did not get as far as a build. */
export function notBuilt(
  status: "stopped" | "failed" | "conflicts",
  ways: Way[],
  error: string,
): BuildRecord {
  return { status, source: ways.at(-1) ?? "checkout", cached: false, durationMs: 0, error, notes: [] };
}

export interface CacheSurvey {
  folder: string;
  /** Most recently used first. `error` is set for a commit that does not build. */
  entries: {
    commit: string;
    recipe: string;
    bytes: number;
    usedAt: string;
    buildMs: number;
    error: string | null;
  }[];
  /** What the finished builds take together, which the limit is for. */
  bytes: number;
  /** Worktrees, build folders and ccache's files. */
  workspaceBytes: number;
  /** The clones that `--repo URL` has made. */
  cloneBytes: number;
  removed?: number;
}
