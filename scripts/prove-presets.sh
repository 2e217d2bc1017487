#!/usr/bin/env bash
# Proves the presets on Debian's sources of GCC 12 and LLVM 14. It takes the better part of an hour, so CI does not
# run it. Each source becomes a repository with a few commits, one of which adds a crash.
#
# Usage: scripts/prove-presets.sh FOLDER [gcc] [tblgen] [steps]
# Needs: npm run build; apt install gcc-12-source flex libgmp-dev libmpfr-dev libmpc-dev cmake ninja-build; deb-src lines.
set -euo pipefail
cli=${CRASHBISECT_CLI:-$(cd "$(dirname "$0")/.." && pwd)/dist/cli/main.js}
mkdir -p "${1:?name a folder to work in}" && cd "$1" && shift
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_NAME=crashbisect GIT_{AUTHOR,COMMITTER}_EMAIL=crashbisect@example.org

# history REPOSITORY FILE SED_SCRIPT OTHER_FILE...: two commits for each other file, with the crash between them.
history() {
  local repo=$1 file=$2 edit=$3
  shift 3
  harmless() { for other; do echo "/* Reviewed. */" >>"$repo/$other" && git -C "$repo" commit -qam "Comment $other"; done; }
  git -C "$repo" init -q && git -C "$repo" -c core.looseCompression=1 add -Af && git -C "$repo" -c gc.auto=0 commit -qm Import
  git -C "$repo" config gc.auto 0 && git -C "$repo" tag good
  harmless "$@"
  sed -i "$edit" "$repo/$file" && git -C "$repo" commit -qam "Check an invariant" && git -C "$repo" tag culprit
  harmless "$@"
}

# prove REPOSITORY OPTION... -- COMMAND...
prove() {
  local repo=$1
  shift
  node "$cli" run --repo "$repo" --good good --cache cache --out "$repo-out" "$@"
  node -e 'const [{ commit, revert }] = require(process.argv[1]).culprits; process.exit(commit === process.argv[2] && revert === "fixes" ? 0 : 1)' \
    "$PWD/$repo-out/report.json" "$(git -C "$repo" rev-parse culprit)"
  echo "PROVED: $repo"
}

gcc_repository() {
  [ ! -d gcc/.git ] || return 0
  mkdir -p gcc && tar xf /usr/src/gcc-12/gcc-12*.tar.xz -C gcc --strip-components=1 --exclude="gcc*/gcc/testsuite/g*/*"
  # Debian leaves out the manuals, and this patch lets GCC build without them.
  patch -s -d gcc -p2 </usr/src/gcc-12/debian/patches/gcc-gfdl-build.diff
  history gcc gcc/tree-tailcall.cc '/^eliminate_tail_call (/,/^}/s/^  bb = gsi_bb (t->call_gsi);/&\n  gcc_assert (gimple_call_num_args (stmt) < 3);/' \
    gcc/tree-ssa-dce.cc gcc/cfgloop.cc gcc/c/c-convert.cc
}

llvm_repository() {
  [ ! -d llvm/.git ] || return 0
  apt-get source --download-only llvm-toolchain-14
  mkdir -p llvm && tar xf llvm-toolchain-14_*.orig.tar.xz -C llvm --strip-components=1 --exclude='*/llvm/test' --exclude='*/clang/test' \
    --wildcards --no-wildcards-match-slash '*/llvm' '*/clang' '*/lld' '*/libunwind' '*/cmake' '*/third-party'
  history llvm llvm/lib/TableGen/JSONBackend.cpp 's/^    obj\["kind"\] = "dag";/    if (Dag->arg_empty())\n      llvm_unreachable("A dag has arguments");\n&/' \
    llvm/lib/TableGen/SetTheory.cpp llvm/lib/Support/Regex.cpp llvm/utils/TableGen/Types.cpp
}

# Ninja's steps for one program, with the preset's configuration and with LLVM's default one.
count_steps() {
  local program=$1 projects=$2
  shift 2
  node "$cli" run --json --dry-run --repo llvm --good good --preset llvm -- "$program" "$@" |
    node -e 'process.stdout.write(JSON.parse(require("fs").readFileSync(0)).recipe.build.split(/^ninja -j/m)[0])' >configure.sh
  rm -rf preset default && mkdir preset
  (cd llvm && CRASHBISECT_BUILD_DIR=$OLDPWD/preset CRASHBISECT_JOBS=2 CRASHBISECT_MEMORY_GB=8 sh ../configure.sh >/dev/null)
  cmake -G Ninja -S llvm/llvm -B default -DCMAKE_BUILD_TYPE=Release -DLLVM_ENABLE_PROJECTS="$projects" -DLLVM_INCLUDE_TESTS=OFF >/dev/null
  steps() { ninja -C "$1" -t commands "$2" | wc -l; }
  echo "STEPS: $program: preset $(steps preset "$program"), default $(steps default "$program"), default with all programs $(steps default all)"
}

[ $# -gt 0 ] || set -- gcc tblgen steps
for part; do
  case $part in
  gcc)
    gcc_repository
    echo 'int sum(int n, int step, int total) { return n <= 0 ? total : sum(n - step, step, total + n); }' >sum.c
    prove gcc --preset gcc --preset-option 'CXXFLAGS=-O0 -g1' -- gcc-12 -O3 -g -Wall -fPIC -DNDEBUG -c sum.c -o sum.o
    ;;
  tblgen)
    llvm_repository
    echo 'def ops; def Empty { dag Operands = (ops); }' >empty.td
    prove llvm --preset llvm -- llvm-tblgen --dump-json -I include empty.td -o empty.json
    ;;
  steps)
    llvm_repository
    echo 'int x;' >x.c && echo '' >x.ll
    count_steps clang clang -c x.c
    count_steps llc '' x.ll
    ;;
  *) echo "no such part: $part" >&2 && exit 2 ;;
  esac
done
