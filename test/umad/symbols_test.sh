#!/usr/bin/env bash
# The replacement has the real library's name, symbols and versions, and exports nothing else.
set -euo pipefail

interface_of() {
  objdump -p "$1" | grep SONAME
  nm -D --defined-only "$1" | awk '{ print $3 }' | sort
}

# Stock programs may have another version of each.
if objdump -p "$1" | grep -E 'NEEDED.*(absl|fmt|stdc|gcc_s)'; then exit 1; fi
[ "$(interface_of "$1" | grep -c umad_)" -eq 42 ]
# Whatever the machine's own library has is there too.
[ -z "$(comm -23 <(interface_of "$(gcc -print-file-name=libibumad.so.3)" | sort) <(interface_of "$1" | sort))" ]
current=$MADRIGAL_PEERS/rdma-core-65/lib/libibumad.so.3
[ ! -e "$current" ] || diff <(interface_of "$current") <(interface_of "$1")
