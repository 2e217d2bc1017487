import { quote } from "../command/quote.js";
import { type Diagnosis, isCrash } from "../crash/types.js";

export interface Release {
  /** As it was typed, or found on PATH. */
  compiler: string;
  /** Such as `19.1.7`. Null if the compiler does not tell. */
  version: string | null;
  /** The upstream tag of that version. */
  tag: string | null;
}

export type ReleaseResult = Release & Pick<Diagnosis, "kind" | "message">;

export interface Ladder {
  /** Oldest first. */
  results: ReleaseResult[];
  lastGood: string | null;
  firstBad: string | null;
  /** False if a release passes after one that crashes. */
  monotonic: boolean;
  /** The command that bisects between the two. */
  run: string | null;
}

/** From the output of `--version`. */
export function releaseOf(compiler: string, banner: string, versionInName: string | undefined): Release {
  const llvm = /^(.*?)(?:clang|flang\S*|LLVM|LLD) (?:version )?(\d+\.\d+\.\d+)(git)?/m.exec(banner);
  const gcc = /^.*\) (\d+)\.(\d+)\.(\d+)/.exec(banner);
  const [, vendor = "", version, isSnapshot] = llvm ?? [];
  if (version !== undefined) {
    // Apple and AMD number their own branches.
    const tag = /Apple|AMD/.test(vendor)
      ? null
      : isSnapshot
        ? `llvmorg-${parseInt(version)}-init`
        : `llvmorg-${version}`;
    return { compiler, version, tag };
  }
  if (gcc === null)
    return { compiler, version: /\d+\.\d+[\d.]*/.exec(banner)?.[0] ?? versionInName ?? null, tag: null };
  const [, major, minor] = gcc;
  // x.y.1 is the branch after x.y.0, and x.0 is the trunk before x.1.
  return {
    compiler,
    version: gcc.slice(1).join("."),
    tag: minor === "0" ? `basepoints/gcc-${major}` : `releases/gcc-${major}.${minor}.0`,
  };
}

export function compareVersions(a: string | null, b: string | null): number {
  return (a ?? "999999").localeCompare(b ?? "999999", "en", { numeric: true });
}

/** `own` is the version of the command's own compiler. `rest`: the words of `run` after its refs. */
export function climb(unsorted: ReleaseResult[], own: string | null, rest: string[]): Ladder {
  const results = unsorted.toSorted((a, b) => compareVersions(a.version, b.version));
  const goodAt = results.findLastIndex(
    ({ kind, version }) => kind === "pass" && compareVersions(version, own) < 0,
  );
  const [good, bad] = [results[goodAt], results.slice(goodAt + 1).find(({ kind }) => isCrash(kind))];
  const firstCrash = results.findIndex(({ kind }) => isCrash(kind));
  const project = bad?.tag?.startsWith("llvmorg")
    ? ["--repo", "llvm-project", "--preset", "llvm"]
    : ["--repo", "gcc", "--preset", "gcc"];
  return {
    results,
    lastGood: good?.compiler ?? null,
    firstBad: bad?.compiler ?? null,
    monotonic: firstCrash < 0 || results.slice(firstCrash).every(({ kind }) => kind !== "pass"),
    run:
      good?.tag && bad?.tag
        ? quote(["crashbisect", "run", ...project, "--good", good.tag, "--bad", bad.tag, ...rest])
        : null,
  };
}
