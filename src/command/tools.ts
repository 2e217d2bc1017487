/** How a tool reads its command line. `cc` is any other compiler that takes the usual `-c` and `-o`. */
export type Family = "clang" | "gcc" | "cc" | "msvc" | "nvcc" | "llvm" | "linker" | "rustc" | "swift";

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

const FAMILIES: [Family, string][] = [
  ["clang", "clang clang++ clang-cpp flang flang-new hipcc icx icpx emcc em++ ftn-flang"],
  ["gcc", "gcc g++ gfortran gdc gccgo gccrs xgcc xg++ cc1 cc1plus f951 lto1"],
  ["cc", "cc c++ mpicc mpicxx mpic++ mpif90 nvc nvc++ nvfortran icc icpc ifx ifort"],
  ["msvc", "cl clang-cl icx-cl"],
  ["nvcc", "nvcc ptxas cicc"],
  ["llvm", "llc opt lli llvm-tblgen llvm-min-tblgen clang-tblgen mlir-tblgen mlir-opt mlir-translate"],
  ["llvm", "llvm-mc llvm-as llvm-dis llvm-link llvm-lto2 llvm-spirv clang-tidy clang-scan-deps"],
  ["linker", "ld ld.lld lld lld-link ld64.lld wasm-ld ld.gold ld.bfd mold link"],
  ["rustc", "rustc rustdoc clippy-driver"],
  ["swift", "swiftc swift-frontend"],
];
const FAMILY_OF = new Map(
  FAMILIES.flatMap(([family, names]) => names.split(" ").map((name) => [name, family])),
);

const VENDOR_NAMES = /^(?:amd|arm|ohos-)(?=clang|flang|lld)/;
const LAUNCHERS = new Set("ccache sccache distcc icecc buildcache pump gomacc colorgcc".split(" "));

/** The last part of a path of any system. */
export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

export function identifyTool(program: string): Tool {
  const name = fileName(program).replace(/\.(exe|bat)$/i, "");
  const [, bare = "", version] =
    /^(.*?)(?:-(?:mp-)?(\d[\d.]*))?(?:-posix|-win32)?$/s.exec(name.slice(0, 255)) ?? [];
  const parts = bare.toLowerCase().replace(VENDOR_NAMES, "").split("-");
  for (let skipped = 0; skipped < parts.length; skipped++) {
    const plain = parts.slice(skipped).join("-");
    const family = FAMILY_OF.get(plain);
    // A target has two parts or more, but for a few such as `avr`. That keeps `run-clang` a script.
    const isTarget = skipped !== 1 || /^(avr|msp430|mingw32|musl)$/.test(parts[0] ?? "");
    const isOrdinaryWord = skipped > 0 && ["link", "opt", "cl"].includes(plain);
    if (family === undefined || !isTarget || isOrdinaryWord) continue;
    return { name, plain, family, version, target: parts.slice(0, skipped).join("-") || undefined };
  }
  const [, glued, digits] = /^(clang\+\+|clang|gcc|g\+\+|gfortran|llc|opt)(\d{1,3})$/.exec(bare) ?? [];
  if (glued !== undefined) return { ...identifyTool(glued), name, version: digits };
  return {
    name,
    plain: bare,
    version,
    family: /^[a-z\d]+(?<!\bc|dist|ice)(cc|c\+\+)$/.test(bare) ? "cc" : null,
  };
}

/** Leaves out compiler caches, which can hide a crash, and distributors, which would run it elsewhere. */
export function dropLaunchers(words: string[]): string[] {
  const first = words.findIndex(
    (word) =>
      !LAUNCHERS.has(
        fileName(word)
          .replace(/\.exe$/i, "")
          .toLowerCase(),
      ),
  );
  return first < 0 ? words : words.slice(first);
}

/** Whether the tool is a driver with the options that GCC made usual. */
export function takesGccOptions({ family }: Tool): boolean {
  return family === "clang" || family === "gcc" || family === "cc" || family === "nvcc";
}
