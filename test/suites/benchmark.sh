#!/usr/bin/env bash
# Under `make test-all`, every section of the benchmark on small inputs: its answers count, its times do not.
set -euo pipefail
source test/support/harness.sh

[[ ${THOROUGH-} == 1 ]] || exit 0
if [[ -d $SHARED ]]; then
  run_test trial env TRIAL=1 OUTPUT=build/trial bench/run all
else
  record skipped "trial (no data sets in $SHARED; set SHARED)"
fi
