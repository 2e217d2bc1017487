#!/bin/sh
# Usage: build.sh [FOLDER [JOBS]]. Leaves pebblecc in FOLDER.
set -e
out=${1:-build}
mkdir -p "$out"
#@if multiply-table
if ! [ "$out/mulgen" -nt tools/mulgen.cpp ]; then
  ${CXX:-c++} -pthread -o "$out/mulgen" tools/mulgen.cpp
fi
"$out/mulgen" "${2:-1}" >"$out/multiply.inc"
#@end
#@if vendored-intmath
CPPFLAGS="$CPPFLAGS -Ivendor"
#@end
${CC:-cc} -std=c99 -g -Werror=implicit-function-declaration $CPPFLAGS -I"$out" -o "$out/pebblecc" src/*.c
