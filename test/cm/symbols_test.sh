#!/usr/bin/env bash
# The replacement has the real library's name, symbols and versions, and no others.
set -euo pipefail

ours=$(readlink -f "$1")

interface_of() {
  objdump -p "$1" | grep SONAME
  nm -D --defined-only "$1" | awk '{ print $3 }'
}

# Stock programs may have another version of each.
if objdump -p "$ours" | grep -E 'NEEDED.*(absl|fmt|stdc|gcc_s|umad)'; then exit 1; fi
if nm -D --defined-only "$ours" | grep -v RDMACM_; then exit 1; fi
for folder in "$(dirname "$(gcc -print-file-name=librdmacm.so.1)")" "$MADRIGAL_PEERS/rdma-core-65/lib"; do
  [ -d "$folder" ] || continue
  [ "$(interface_of "$folder/librdmacm.so.1" | wc -l)" -gt 60 ]
  if comm -23 <(interface_of "$folder/librdmacm.so.1" | sort) <(interface_of "$ours" | sort) | grep .; then
    exit 1
  fi
done
