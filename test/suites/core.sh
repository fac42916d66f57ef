#!/usr/bin/env bash
# The unit and property tests of the core.
set -euo pipefail
source test/support/harness.sh

run_googletest build/core_test
