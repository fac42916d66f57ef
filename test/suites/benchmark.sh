#!/usr/bin/env bash
# Under `make test-all`, every section of the benchmark on small inputs: its answers count, its times do not.
set -euo pipefail
source test/support/harness.sh

need_thorough
need_shared trial
run_test trial env TRIAL=1 OUTPUT=build/trial bench/run all
