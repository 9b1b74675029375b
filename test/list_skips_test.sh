#!/usr/bin/env bash
# A skip in a real test program's log is listed, and fails the run unless its reason is expected.
set -euo pipefail
log=$TEST_TMPDIR/log
unset MADRIGAL_CORPUS XML_OUTPUT_FILE

"$1" --gtest_filter='*OfARealCluster*' >"$log"
diff <(test/list_skips "$log") - <<END
Skipped (needs the corpus):
  Cli.SaqueryListsEveryNodeOfARealClusterAlsoUnderLoss
END
diff <(test/list_skips "$log") <(test/list_skips <(sed 's/$/\r/' "$log"))
MADRIGAL_EXPECTED_SKIPS='needs root|needs the corpus' test/list_skips "$log"
for expected in '' 'needs root' 'needs the'; do
  if MADRIGAL_EXPECTED_SKIPS=$expected test/list_skips "$log"; then exit 1; fi
done

"$1" --gtest_filter='*MisuseExitsWithTwo' >"$log"
[ "$(MADRIGAL_EXPECTED_SKIPS='' test/list_skips "$log")" = "No test was skipped." ]
