// The library. What is exported here keeps working in every later release.
export { bisect } from "./bisect/bisect.js";
export type { Hooks, ProgressEvent } from "./bisect/progress.js";
export type { Diagnosis, Frame, Kind } from "./crash/types.js";
export { InputError } from "./errors.js";
export type { Culprit, Result, Status, Step } from "./investigation/result.js";
export { classify, type ClassifyOptions } from "./oracle/classify.js";
export type { Run } from "./oracle/types.js";
export { reduce, type Reduced, type ReduceOptions } from "./reduce/installed.js";
export { triage } from "./reproducer/logs.js";
export type { Options } from "./settings/types.js";
export type { Failure, Group, Triage } from "./triage/types.js";
