/** A change made on top of a commit. `path` is the submodule that it applies to, or "" for the top level. */
export interface Edit {
  /**
   * `pin` moves the submodule to `commit`. `revert` does nothing where `commit` is no ancestor.
   * `pick-partly` leaves out the hunks that conflict.
   */
  op: "pin" | "revert" | "pick" | "pick-partly";
  commit: string;
  path: string;
}

/** What gets built: a commit of the user's repository, and edits applied in order. */
export interface Snapshot {
  commit: string;
  edits: Edit[];
}

/** A snapshot made real, as a commit in the private clone. Enough to check it out on any machine. */
export interface Sources {
  /** The private clone. It can read the objects of the user's repository and of every submodule. */
  gitDir: string;
  commit: string;
  tree: string;
  hasSubmodules: boolean;
  /** The user's commit that this was made from: `CRASHBISECT_COMMIT`. */
  origin: string;
  /** Identifies the edits and patches that it was made with. */
  variant: string;
}

/** A fix of the user's, applied to every commit to which it applies. */
export type Patch = { commit: string } | { diff: string };

export interface SubmoduleMove {
  path: string;
  from: string;
  to: string;
}

export interface CommitInfo {
  commit: string;
  author: string;
  /** ISO 8601. */
  date: string;
  subject: string;
}
