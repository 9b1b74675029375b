# shellcheck shell=bash
# What .ci/run and test/release share. They source it from the top of the checkout.

if [ -d ../shared ]; then
  export MADRIGAL_CORPUS=${MADRIGAL_CORPUS:-../shared}
  MADRIGAL_CORPUS=$(readlink -f "$MADRIGAL_CORPUS")
fi

# A test may be skipped only for what this machine is seen to lack.
expect_skips() {
  local reasons=()
  [ -n "${MADRIGAL_CORPUS:-}" ] || reasons+=("needs the corpus")
  [ "$(id -u)" -eq 0 ] || reasons+=("needs root")
  [ "$(uname -m)" = x86_64 ] || reasons+=("needs x86-64")
  command -v micromamba >/dev/null || reasons+=("needs micromamba")
  unshare --map-root-user --mount true 2>/dev/null || reasons+=("needs user namespaces")
  MADRIGAL_EXPECTED_SKIPS=$(IFS='|'; echo "${reasons[*]}")
  export MADRIGAL_EXPECTED_SKIPS
}

stage_times=()

# stage NAME BUDGET_IN_SECONDS COMMAND...: a budget is for two cores and no cache, and only warns.
stage() {
  local began=$SECONDS status=0 line
  echo "== $1"
  "${@:3}" || status=$?
  printf -v line '%5d s  %s' $((SECONDS - began)) "$1"
  [ $((SECONDS - began)) -le "$2" ] || line+=" (over its budget of $2 s)"
  [ "$status" -eq 0 ] || line+=" (FAILED)"
  echo "$line"
  stage_times+=("$line")
  return "$status"
}

finish_stages() {
  bazel shutdown </dev/null
  printf '%s\n' "== Stages" "${stage_times[@]}"
  printf '%5d s  in all\n' "$SECONDS"
}

expect_skips
trap finish_stages EXIT
