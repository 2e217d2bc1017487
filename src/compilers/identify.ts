import { itemAt, required } from "../model/invariant.js";
import { fileName } from "../text/paths.js";
import type { Options } from "./compiler.js";
import { GCC_STYLE } from "./gcc-style.js";
import { COMPILERS, type Family } from "./table.js";

export interface Tool {
  /** Without folder or `.exe`. */
  name: string;
  /** Also without target, version and vendor: the name under which an upstream build installs it. */
  plain: string;
  /** Null for a program that is no compiler, such as a test script. */
  family: Family | null;
  /** From a name such as `aarch64-linux-gnu-gcc`. */
  target?: string;
  version?: string;
}

const FAMILY_OF = new Map(
  COMPILERS.flatMap(({ family, programs }) => programs.map((name) => [name, family])),
);
const OPTIONS_OF = new Map(COMPILERS.map(({ family, options }) => [family, options]));

/** What may follow a program's name, as in `gcc-12`, `clang-mp-17` and `g++-posix`. It matches every name. */
const SUFFIX = /(?:-(?:mp-)?(\d[\d.]*))?(?:-posix|-win32)?$/;
const VENDOR_NAMES = /^(?:amd|arm|ohos-|ibm-)(?=clang|flang|lld)/;
/** The names under which distributions also install GCC's drivers. */
const OTHER_NAMES = new Map(
  Object.entries({ f77: "gfortran", f90: "gfortran", f95: "gfortran", g77: "gfortran", gnatgcc: "gcc" }),
);
const LAUNCHERS = new Set("ccache sccache distcc icecc buildcache pump gomacc colorgcc".split(" "));

export function identifyTool(program: string): Tool {
  const name = fileName(program).replace(/\.(exe|bat)$/i, "");
  // Android and Buildroot put a wrapper in the compiler's place, and rename the compiler.
  const short = name.slice(0, 255).replace(/[.-](?:br_)?real$/, "");
  const suffix = required(SUFFIX.exec(short), "the end of a program's name");
  const [bare, version] = [short.slice(0, suffix.index), suffix[1]];
  const parts = bare.toLowerCase().replace(VENDOR_NAMES, "").split("-");
  for (let skipped = 0; skipped < parts.length; skipped++) {
    const rest = parts.slice(skipped).join("-");
    const plain = OTHER_NAMES.get(rest) ?? rest;
    const family = FAMILY_OF.get(plain);
    // A target has two parts or more, but for a few such as `avr`. That keeps `run-clang` a script.
    const isTarget = skipped !== 1 || /^(avr|msp430|mingw32|musl)$/.test(itemAt(parts, 0));
    // The last word of a script's name, as in `check-the-link`, is often one of these.
    const isOrdinaryWord = skipped > 0 && ["link", "opt", "cl", "cxx", "c89", "c99"].includes(plain);
    if (family === undefined || !isTarget || isOrdinaryWord) continue;
    return { name, plain, family, version, target: parts.slice(0, skipped).join("-") || undefined };
  }
  // The BSDs put the version straight after the name, as in `g++13`.
  const [, unversioned, digits] = /^(clang\+\+|clang|gcc|g\+\+|gfortran|llc|opt)(\d{1,3})$/.exec(bare) ?? [];
  if (unversioned !== undefined) return { ...identifyTool(unversioned), name, version: digits };
  return {
    name,
    plain: bare,
    version,
    family: /^[a-z\d]+(?<!\bc|dist|ice)(cc|c\+\+)$/.test(bare) ? "cc" : null,
  };
}

/** GCC and the programs of LLVM find their parts beside themselves, or through `COMPILER_VARIABLES`. */
export const findsOwnParts = ({ family }: Tool): boolean => ["gcc", "clang", "llvm"].includes(String(family));

/** False for a compiler that only the ending of its name shows to be one, such as `tcc`. */
export const isListed = ({ plain }: Tool): boolean => FAMILY_OF.has(plain);

function isLauncher(word: string): boolean {
  return LAUNCHERS.has(
    fileName(word)
      .replace(/\.exe$/i, "")
      .toLowerCase(),
  );
}

/** Leaves out compiler caches, which can hide a crash, and distributors, which would run it elsewhere. */
export function dropLaunchers(words: string[]): string[] {
  const first = words.findIndex((word) => !isLauncher(word));
  return first < 0 ? words : words.slice(first);
}

/** How to read the tool's arguments. A script most likely hands them to a compiler with the usual options. */
export function optionsOf({ family }: Tool): Options {
  return family === null ? GCC_STYLE : required(OPTIONS_OF.get(family), `the options of ${family}`);
}

/** Whether the tool is a driver with the options that GCC made usual. */
export function takesGccOptions(tool: Tool): boolean {
  return tool.family !== null && optionsOf(tool).isGccStyle === true;
}

/** Whether it is a program that a driver runs, such as `cc1plus`. */
export function isInnerProgram({ plain }: Tool): boolean {
  return COMPILERS.some(({ innerPrograms }) => innerPrograms?.test(plain));
}
