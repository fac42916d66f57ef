#!/usr/bin/env bash
# Under `make test-all`, libFuzzer on the reader of baskets values for FUZZ_SECONDS. What it learns stays in
# build/fuzz/corpus, and an input that fails in build/fuzz/. The core's tests run the same target briefly.
set -euo pipefail
source test/support/harness.sh

need_thorough

fuzz_values() {
  build build/fuzz/value_fuzzer
  mkdir -p build/fuzz/corpus
  build/fuzz/value_fuzzer -max_total_time="${FUZZ_SECONDS:-120}" -max_len=2048 -timeout=10 \
    -artifact_prefix=build/fuzz/ build/fuzz/corpus
}

run_test values fuzz_values
