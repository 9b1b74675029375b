#!/usr/bin/env bash
# The replacement has the real library's name, symbols and versions, and exports nothing else.
set -euo pipefail

interface_of() {
  objdump -p "$1" | grep SONAME
  nm -D --defined-only "$1" | awk '{ print $3 }' | sort
}

# Stock programs may have another version of either.
if objdump -p "$1" | grep -E 'NEEDED.*(absl|fmt)'; then exit 1; fi
diff <(interface_of "$(gcc -print-file-name=libibumad.so.3)") <(interface_of "$1")
[ "$(interface_of "$1" | grep -c umad_)" -eq 39 ]
