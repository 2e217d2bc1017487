// A provider is one way to get a commit's toolchain, such as building it or downloading it.
import type { Download } from "../model/prebuilt.js";
import type { Sources } from "../model/snapshot.js";
import type {
  BuildMode,
  BuildRecord,
  BuildSettings,
  ProviderIdentity,
  Recipe,
  Toolchain,
} from "../model/toolchain.js";
import type { Release } from "../system/lock.js";

/** One request for the toolchain of one commit. */
export interface Order {
  sources: Sources;
  settings: BuildSettings;
  /** That of the provider that is asked. */
  provider: ProviderIdentity;
  /** The commit's prebuilt compiler, if a provider lists one. */
  download?: Download;
  mode: BuildMode;
  /** See `Job.notBefore`. */
  notBefore?: number;
  /** Build even if the cache remembers a failure. */
  retryFailed: boolean;
  logFile: string;
  /** Tells the user how a download goes. */
  notify?: (text: string) => void;
  signal?: AbortSignal;
}

/** The part of an order that the cache reads. */
export type CacheOrder = Omit<Order, "sources" | "settings"> & {
  sources: Pick<Sources, "origin" | "commit" | "tree" | "variant" | "missingSubmodules">;
  settings: Pick<BuildSettings, "cacheDir" | "cacheLimitBytes" | "timeoutMs">;
};

export interface Provided {
  record: BuildRecord;
  /** Set if the record's status is `ready`. */
  toolchain?: Toolchain;
}

/** The answer of a provider whose list lacks the commit. */
export const NOT_LISTED: Provided = {
  record: {
    status: "unavailable",
    source: "fetch",
    cached: false,
    trust: "download",
    durationMs: 0,
    error: "None is listed",
    notes: [],
  },
};

/** Takes what must be undone once the toolchain is no longer used, such as a lock. The last is undone first. */
export type OnReturn = (release: Release) => void;

export interface Provider {
  name: string;
  /**
   * Its cost: a search tries to `fetch` its probes before it will `build` one. The policy knows only this and, if the
   * provider has a `list`, its name and its commits.
   */
  source: BuildRecord["source"];
  isAskedFor(recipe: Recipe): boolean;
  /** The cache and the journal store this. `repo` is the user's repository. */
  identify(recipe: Recipe, repo: string): Promise<ProviderIdentity>;
  /** All prebuilt compilers that it has. Without such a list, the search finds them by trying commits. */
  list?(settings: BuildSettings, notify: (text: string) => void): Promise<Download[] | undefined>;
  /** Whether it has this toolchain finished already. If so, it is asked before a cheaper provider. */
  isAtHand?(order: Order): boolean;
  /** With the status `unavailable`, the next provider is asked. */
  provide(order: Order, onReturn: OnReturn): Promise<Provided>;
}
