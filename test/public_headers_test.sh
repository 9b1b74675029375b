#!/usr/bin/env bash
# Each public header, each example and each kept program compiles with nothing but the public headers in reach.
set -euo pipefail

mkdir "$TEST_TMPDIR/madrigal"
for file in "$@"; do
  [[ $file != *.h || $file == docs/* ]] || cp --parents --dereference "$file" "$TEST_TMPDIR/madrigal"
done
for file in "$@"; do
  [[ $file != docs/*.h ]] || continue # An example includes it.
  [[ $file != *.h ]] || file=madrigal/$file
  echo "#include <$file>" | g++ -std=c++20 -fsyntax-only -Wall -Wextra -Wconversion -Werror \
    -I "$TEST_TMPDIR" -I . -x c++ -
done
