import { quote } from "../command/quote.js";
import { backendOf } from "../command/targets.js";
import { identifyTool } from "../command/tools.js";
import type { Command } from "../command/types.js";
import { sourcesOf, toUnits } from "../command/units.js";
import { InputError } from "../errors.js";
import type { PresetRecipe } from "./types.js";

const LANGUAGES: Record<string, string> = {
  gcc: "c",
  cc: "c",
  xgcc: "c",
  cc1: "c",
  "g++": "c++",
  "c++": "c++",
  "xg++": "c++",
  cc1plus: "c++",
  gfortran: "fortran",
  f951: "fortran",
  gdc: "d",
  gccgo: "go",
  gccrs: "rust",
};

function languagesOf(command: Command): string[] {
  const { plain, name, family } = identifyTool(command.program);
  const language = family === null ? "c++" : LANGUAGES[plain];
  if (language === undefined)
    throw new InputError(`--preset gcc does not build ${name}.`, "Give a recipe of your own with --build.");
  const units = toUnits(command);
  const kinds = [
    ...sourcesOf(units).map((path) => path.split(".").at(-1)),
    ...units.map((unit) => unit.name === "-x" && unit.value),
  ];
  return [
    language,
    ...(kinds.some((kind) => /^(C|cc|cpp|cxx|ii|c\+\+.*)$/.test(kind || "")) ? ["c++"] : []),
    ...(kinds.some((kind) => /^f(or|\d\d)?$/i.test(kind || "")) ? ["fortran"] : []),
  ];
}

// `all-gcc` builds no libstdc++, so the new compiler gets the host's headers where it looks for its own.
const HOST_HEADERS = `headers=$CRASHBISECT_PREFIX/include/c++/$(gcc/xgcc -dumpversion); mkdir -p "$headers"
set -- $(c++ -E -v -x c++ /dev/null 2>&1 | sed -n 's|^ \\(/[^ ]*/c++/[^ ]*\\)$|\\1|p')
if [ $# -ge 2 ]; then ln -s "$1"/* "$headers/"; ln -sfn "$2" "$headers/$(gcc/xgcc -dumpmachine)"; fi
`;

export function gccRecipe(commands: Command[], host: string, options: string[]): PresetRecipe {
  const languages = [...new Set(commands.flatMap(languagesOf))].sort();
  const cross = commands
    .map(({ program }) => identifyTool(program).target)
    .find((target) => target && backendOf(target) !== host);
  const usesLto = commands.some(({ args }) => args.some((word) => word.startsWith("-flto")));
  const words = [
    // GCC finds its parts from where it stands, so one prefix serves every commit and nothing is configured again.
    ...["--prefix=/crashbisect", "--disable-bootstrap", "--disable-multilib", "--enable-checking=yes"],
    ...[`--enable-languages=${languages.join(",")}`, "--disable-nls", "--disable-werror", "--disable-plugin"],
    ...(usesLto ? [] : ["--disable-lto"]),
    ...(cross === undefined ? [] : [`--target=${cross}`]),
    // With line tables, GCC prints a backtrace.
    ...["CFLAGS=-O1 -g1", "CXXFLAGS=-O1 -g1", "MAKEINFO=missing", ...options],
  ];
  const script = `set -e
# git gives files the time of the checkout, so make would want to generate some again.
contrib/gcc_update --touch
source=$PWD
cd "$CRASHBISECT_BUILD_DIR"
[ -f Makefile ] || "$source/configure" \\
  ${words.map((word) => quote([word])).join(" \\\n  ")}
make -j "$CRASHBISECT_JOBS" all-gcc
rm -rf staged; make install-gcc DESTDIR="$PWD/staged"
mv staged/crashbisect/* "$CRASHBISECT_PREFIX/"
bin=$CRASHBISECT_PREFIX/bin
[ ! -e "$bin/gcc" ] || ln -s gcc "$bin/cc"
for part in "$CRASHBISECT_PREFIX"/libexec/gcc/*/*/cc1* "$CRASHBISECT_PREFIX"/libexec/gcc/*/*/f951; do
  [ ! -e "$part" ] || ln -s "$part" "$bin/"
done
${languages.includes("c++") && cross === undefined ? HOST_HEADERS : ""}`;
  const summary = `the compiler proper for ${languages.join(", ")}${cross === undefined ? "" : `, for ${cross}`}, with checking`;
  return { script, summary, tools: ["make", "flex", "cc", "c++"] };
}
