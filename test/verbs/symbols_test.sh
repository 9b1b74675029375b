#!/usr/bin/env bash
# The replacement has the real library's name, symbols and versions, and its providers load on it.
set -euo pipefail

ours=$(readlink -f "$1")

# What a program that was built in this decade can ask for.
interface_of() {
  objdump -p "$1" | grep SONAME
  nm -D --defined-only "$1" | awk -v mark="$2" 'index($3, mark) { sub("@@", "@", $3); print $3 }'
}

# Stock programs may have another version of each.
if objdump -p "$ours" | grep -E 'NEEDED.*(absl|fmt|stdc|gcc_s)'; then exit 1; fi
if nm -D --defined-only "$ours" | grep -v IBVERBS_; then exit 1; fi
for folder in "$(dirname "$(gcc -print-file-name=libibverbs.so.1)")" "$MADRIGAL_PEERS/rdma-core-65/lib"; do
  [ -d "$folder" ] || continue
  [ "$(interface_of "$folder/libibverbs.so.1" @@ | wc -l)" -gt 140 ]
  if comm -23 <(interface_of "$folder/libibverbs.so.1" @@ | sort) <(interface_of "$ours" @ | sort) | grep .; then
    exit 1
  fi
  for provider in libmlx5.so.1 libefa.so.1; do
    maps=$(LD_BIND_NOW=1 LD_PRELOAD="$ours:$folder/$provider" cat /proc/self/maps)
    grep -q "${provider%.1}" <<<"$maps"
    if grep libibverbs <<<"$maps" | grep -vF "$ours"; then exit 1; fi
  done
done
