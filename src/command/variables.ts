// Which variables of the environment a build or a run depends on.

/** Compilers, linkers and the loader read these, so the same command can do another thing when one changes. */
export const COMPILER_VARIABLES = [
  ...["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH"],
  ...["GCC_EXEC_PREFIX", "GCC_COMPARE_DEBUG", "CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG", "SDKROOT"],
  ...["MACOSX_DEPLOYMENT_TARGET", "INCLUDE", "CL", "_CL_", "CUDA_PATH", "ROCM_PATH", "HIP_PATH"],
  ...[
    "HIP_DEVICE_LIB_PATH",
    "HIPCC_COMPILE_FLAGS_APPEND",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "DYLD_LIBRARY_PATH",
  ],
  ...[
    "MALLOC_PERTURB_",
    "MALLOC_CHECK_",
    "GLIBC_TUNABLES",
    "ASAN_OPTIONS",
    "UBSAN_OPTIONS",
    "RUSTC_BOOTSTRAP",
  ],
  ...["RUSTFLAGS", "RUST_MIN_STACK", "GOFLAGS", "GOOS", "GOARCH", "GOEXPERIMENT", "PYTHONPATH"],
];

/** These choose the host compiler and its options. */
export const BUILD_VARIABLES = ["CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"];

/** Build tools read these too, though no recipe names them. */
export const BUILD_TOOL_VARIABLE =
  /^(CMAKE_(?!BUILD_PARALLEL)\w+|CONFIG_SITE|CPATH|C(?:PLUS)?_INCLUDE_PATH|LIBRARY_PATH|FC|FFLAGS|LIBS|PKG_CONFIG_\w+|RUSTFLAGS|GOFLAGS)$/;

/** These differ between two shells of one user. If they counted, a search that is resumed would repeat its builds. */
const SESSION_VARIABLE =
  /^(_|PATH|HOME|USER|LOGNAME|SHELL|SHLVL|PWD|OLDPWD|TERM\w*|COLUMNS|LINES|DISPLAY|HOSTNAME|MAIL|TMP|TEMP|TMPDIR|TMUX\w*|STY|LANG|LANGUAGE|(LC|SSH|XDG|DBUS|SLURM|CCACHE|CRASHBISECT)_\w+|\w+_proxy)$/i;

type Environment = Record<string, string | undefined>;

/** The variables of these names that are set, in an order that does not depend on the shell. */
export function valuesOf(names: Iterable<string>, environment: Environment): string[] {
  return [...new Set(names)]
    .sort()
    .flatMap((name) => (environment[name] ? `${name}=${environment[name]}` : []));
}

/** The names that a script could read. Any word counts, so that this holds for make and Python as for a shell. */
export function variablesNamedIn(text: string, environment: Environment): string[] {
  const words = new Set(text.match(/\w+/g));
  return Object.keys(environment).filter((name) => words.has(name) && !SESSION_VARIABLE.test(name));
}

export function lastingVariables(environment: Environment): string[] {
  return Object.keys(environment).filter((name) => /^\w+$/.test(name) && !SESSION_VARIABLE.test(name));
}
