#!/usr/bin/env bash
# Under `make test-all`, the pg_regress and isolation tests on a server that runs under Valgrind's memcheck. It sees
# uninitialised values, and bad accesses to what malloc gave; inside a memory context, only those past a whole block.
set -euo pipefail
source test/support/harness.sh

need_thorough
if ! command -v valgrind >/dev/null; then
  record_skip all 'valgrind is not installed'
  exit 0
fi
need_server

export TEST_OUTPUT=build/valgrind
reports=$SANDBOX/valgrind
# These repeat their calls over many rows or rounds, for minutes each under Valgrind. ONLY runs one by its name.
too_slow=' closed_limits closed_windows collect limits stream_changes stream_reuse stream_shop_views '

restart_under_valgrind() {
  as_server_user mkdir "$reports"
  install -m 644 test/support/valgrind.supp "$SANDBOX"
  install -m 755 /dev/stdin "$SANDBOX/postgres" <<END
#!/bin/sh
exec valgrind --quiet --fair-sched=yes --leak-check=no --read-inline-info=no --num-callers=30 \
  --suppressions=$SANDBOX/valgrind.supp --log-file=$reports/%p $(command -v postgres) "\$@"
END
  server_stop main
  server_configure main 'jit = off' 'autovacuum = off'
  server_control main start -p "$SANDBOX/postgres"
}

# checked REGRESS|ISOLATION NAME: the test passes, and no process has had anything to report.
checked() {
  local status=0 report
  run_installcheck "$@" || status=1
  for report in "$reports"/*; do
    [[ -s $report ]] || continue
    head -n 40 "$report"
    rm "$report"
    status=1
  done
  return "$status"
}

restart_under_valgrind
for file in sql/regress/*.sql; do
  name=$(basename "$file" .sql)
  [[ $too_slow != *" $name "* || ${ONLY-} == "$name" ]] || continue
  run_test "$name" checked REGRESS "$name"
done
for spec in test/isolation/specs/*.spec; do
  name=$(basename "$spec" .spec)
  run_test "$name" checked ISOLATION "$name"
done
