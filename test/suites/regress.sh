#!/usr/bin/env bash
# pg_regress on sql/regress/. REGRESS names the tests to run.
set -euo pipefail
source test/support/harness.sh

need_server
files=(sql/regress/*.sql)
for name in ${REGRESS:-$(basename -s .sql "${files[@]}")}; do
  run_test "$name" run_installcheck REGRESS "$name"
done
