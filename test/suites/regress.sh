#!/usr/bin/env bash
# pg_regress on sql/regress/. REGRESS names the tests to run.
set -euo pipefail
source test/support/harness.sh

need_server
files=(sql/regress/*.sql)
for file in ${REGRESS:-${files[*]}}; do
  name=$(basename "$file" .sql)
  run_test "$name" run_installcheck REGRESS "$name"
done
