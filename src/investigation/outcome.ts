// How a search along one line can end.
import { type Situation } from "../search/probes.js";
import type { Culprit } from "./result.js";
import type { Line, SearchRecord } from "./types.js";

interface Searched {
  line: Line;
  record: SearchRecord;
  reasons: (commit: string) => string[];
}

/** `commit` was seen to be new, and each of its parents to be old. */
export interface Found extends Searched {
  type: "found";
  commit: string;
  parents: string[];
  borrowed: string[];
  earlierForm?: { crash: NonNullable<Culprit["earlierForm"]>["crash"]; changedAt: string };
}

/** Nothing that can be tested tells the candidates apart. */
export interface Stuck extends Searched {
  type: "stuck";
  situation: Situation;
  /** Likeliest first. */
  ranked: string[];
  sawOld: boolean;
  /** What else was tried, in sentences. */
  remarks: string[];
}

/** A commit before the range is new already. */
export interface NewBase {
  type: "new-base";
  commit: string;
}

export type Outcome = Found | Stuck | NewBase;
