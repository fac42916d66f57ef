#!/usr/bin/env bash
# The tests of the core under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
source test/support/harness.sh

run_googletest build/sanitize_test
