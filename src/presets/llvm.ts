import { quote } from "../command/quote.js";
import { backendsOf } from "../command/targets.js";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { InputError } from "../errors.js";
import type { PresetRecipe } from "./types.js";

export interface LlvmNeeds {
  commands: Command[];
  /** The backend of this machine, and those that IR files among the inputs name. */
  host: string;
  inputBackends: string[];
  assertions: boolean;
  options: string[];
}

interface Parts {
  projects: string[];
  programs: string[];
  /** Programs that only some releases have. */
  optional: string[];
  backends: string[];
}

const ALIASES: Record<string, string[]> = {
  clang: ["clang++", "clang-cl", "clang-cpp", "cc", "c++"],
  lld: ["ld.lld", "ld64.lld", "lld-link", "wasm-ld"],
};
const OFFLOAD_TOOLS = [
  "clang-offload-bundler",
  "clang-offload-packager",
  "llvm-offload-binary",
  "clang-linker-wrapper",
];

function partsFor(command: Command, { host, inputBackends }: LlvmNeeds): Parts {
  const { plain, name, family } = identifyTool(command.program);
  const { own, offload } = backendsOf(command);
  const backends = [
    ...(own.length > 0 ? own : family === "llvm" && inputBackends.length > 0 ? inputBackends : [host]),
    ...offload,
  ];
  if (family === null || plain === "clang" || ALIASES.clang?.includes(plain)) {
    // Code for AMD's GPUs is linked by lld even under -c.
    const lld = offload.includes("AMDGPU") || command.args.includes("-fuse-ld=lld") ? ["lld"] : [];
    return {
      projects: ["clang", ...lld],
      programs: ["clang", ...lld],
      optional: offload.length > 0 ? OFFLOAD_TOOLS : [],
      backends,
    };
  }
  if (plain === "lld" || ALIASES.lld?.includes(plain))
    return { projects: ["lld"], programs: ["lld"], optional: [], backends };
  if (plain.startsWith("flang"))
    return { projects: ["clang", "mlir", "flang"], programs: [], optional: ["flang", "flang-new"], backends };
  if (family !== "llvm") {
    const cure =
      plain === "hipcc"
        ? "Give the clang++ command that it runs: HIPCC_VERBOSE=1 prints it."
        : "Give a recipe of your own with --build.";
    throw new InputError(`--preset llvm does not build ${name}.`, cure);
  }
  const projects =
    plain === "clang-tidy"
      ? ["clang", "clang-tools-extra"]
      : ["clang", "mlir"].filter((project) => plain.startsWith(project));
  return { projects, programs: [plain], optional: [], backends };
}

export function llvmRecipe(needs: LlvmNeeds): PresetRecipe {
  const all = needs.commands.map((command) => partsFor(command, needs));
  const merged = (part: keyof Parts): string[] => [...new Set(all.flatMap((parts) => parts[part]))].sort();
  const [projects, programs, optional, backends] = [
    merged("projects"),
    merged("programs"),
    merged("optional"),
    merged("backends"),
  ];
  const analyses = needs.commands.some(
    ({ program, args }) => /tidy/.test(program) || args.some((word) => /^--?analyze/.test(word)),
  );
  const defines = {
    CMAKE_BUILD_TYPE: "Release",
    // CMake 4 refuses the older releases without this.
    CMAKE_POLICY_VERSION_MINIMUM: "3.5",
    LLVM_ENABLE_ASSERTIONS: needs.assertions ? "ON" : "OFF",
    LLVM_ENABLE_PROJECTS: projects.join(";"),
    LLVM_TARGETS_TO_BUILD: backends.join(";"),
    // Else every commit changes a header, and all programs are linked again.
    LLVM_APPEND_VC_REV: "OFF",
    ...Object.fromEntries(
      ["TESTS", "EXAMPLES", "BENCHMARKS", "DOCS"].map((part) => [`LLVM_INCLUDE_${part}`, "OFF"]),
    ),
    LLVM_ENABLE_BINDINGS: "OFF",
    ...(projects.includes("clang") && {
      CLANG_ENABLE_ARCMT: "OFF",
      CLANG_ENABLE_STATIC_ANALYZER: analyses ? "ON" : "OFF",
    }),
  };
  const words = [...Object.entries(defines).map(([name, value]) => `-D${name}=${value}`), ...needs.options];
  const links = programs.flatMap((program) =>
    (ALIASES[program] ?? []).map((alias) => `ln -s ${program} "$bin/${alias}"`),
  );
  const script = `set -e
# As many jobs as fit into memory, at $1 GB each.
fitting() { n=$((CRASHBISECT_MEMORY_GB / $1)); [ $n -le $CRASHBISECT_JOBS ] || n=$CRASHBISECT_JOBS; echo $((n < 1 ? 1 : n)); }
source=$PWD; [ ! -f llvm/CMakeLists.txt ] || source=$PWD/llvm
cd "$CRASHBISECT_BUILD_DIR"
cmake -G Ninja --no-warn-unused-cli "$source" \\
  -DLLVM_PARALLEL_LINK_JOBS=$(fitting 4) -DLLVM_PARALLEL_TABLEGEN_JOBS=$(fitting 3) \\
  ${words.map((word) => quote([word])).join(" \\\n  ")}
programs="${programs.join(" ")}"
for name in ${optional.join(" ")}; do if ninja -t query "bin/$name" >/dev/null 2>&1; then programs="$programs $name"; fi; done
ninja -j $(fitting 1) $programs
bin=$CRASHBISECT_PREFIX/bin; mkdir -p "$bin" "$CRASHBISECT_PREFIX/lib"
for name in $programs; do cp -L "bin/$name" "$bin/$name"; done
${links.join("\n")}
for part in lib/clang lib/*.so* lib/*.dylib; do if [ -e "$part" ]; then cp -RP "$part" "$CRASHBISECT_PREFIX/lib/"; fi; done
`;
  const summary = `${[...programs, ...optional].join(", ")} for ${backends.join(", ")}, ${needs.assertions ? "with" : "without"} assertions`;
  return { script, summary, tools: ["cmake", "ninja", "python3", "cc", "c++"] };
}
