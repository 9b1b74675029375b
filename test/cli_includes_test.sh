#!/usr/bin/env bash
# What a command can find out, a program can too. So tools/cli, and the headers of tools/program that
# it uses, include only public headers of the layers, those of al/base, and the listed exceptions.
#
# usage: cli_includes_test.sh EXCEPTIONS FILE...: the files are those sources and the public headers.
set -euo pipefail

readonly exceptions_max=6 # Lower it when an exception goes. Never raise it.
exceptions=$1
mapfile -t sources < <(printf '%s\n' "${@:2}" | grep -E '^tools/(cli/|program/.*\.h$)' | grep -v '_test\.cc$')
public=$(printf '%s\n' "${@:2}" | grep -v '^tools/')
listed=$(awk '/^[a-z]/ { print $1 }' "$exceptions" | sort)

# refuse MESSAGE LINES
refuse() { [ -z "$2" ] || { printf '%s\n' "$2" "$1" >&2; exit 1; }; }

included=$(sed -nE 's|^\s*#\s*include\s*["<]madrigal/([^">]*)[">].*|\1|p' "${sources[@]}" | sort -u)
grep -qx ca/survey.h <<<"$included" || refuse "No includes were found." none
refuse "This test was not given those. Add their folders to //tools/cli:all_sources." \
  "$(grep '^tools/cli/' <<<"$included" | grep -vxFf <(printf '%s\n' "${sources[@]}") || true)"

private=$(grep -vE '^(tools|al/base)/' <<<"$included" | grep -vxFf <(echo "$public") || true)
refuse "The commands include those private headers. Publish what they need instead." \
  "$(comm -23 <(echo "$private") <(echo "$listed"))"
refuse "No command includes those any more. Take them out of $exceptions." \
  "$(comm -13 <(echo "$private") <(echo "$listed"))"
refuse "Those exceptions give no reason." "$(awk '/^[a-z]/ && NF < 4' "$exceptions")"
[ "$(wc -l <<<"$listed")" -eq "$exceptions_max" ] ||
  refuse "The list may only shrink, and exceptions_max must shrink with it." "$listed"
