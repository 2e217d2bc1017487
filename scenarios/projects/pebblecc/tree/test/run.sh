#!/bin/sh
# Each test is a program that exits with 0 at every optimisation level.
set -e
for test in test/*.c; do
  for level in -O0 -O2; do
    build/pebblecc $level -S "$test" -o build/test.s && ${CC:-cc} -o build/test build/test.s && build/test ||
      { echo "FAIL: $test $level"; exit 1; }
  done
done
