#!/usr/bin/env bash
# Under `make test-all` or `make test-sanitize`, the tests of the core under AddressSanitizer and
# UndefinedBehaviorSanitizer.
set -euo pipefail
source test/support/harness.sh

need_thorough
THOROUGH='' run_googletest build/sanitize_test
