#!/usr/bin/env bash
# The isolation tester on test/isolation/specs/.
set -euo pipefail
source test/support/harness.sh

need_server
for spec in test/isolation/specs/*.spec; do
  name=$(basename "$spec" .spec)
  run_test "$name" run_installcheck ISOLATION "$name"
done
