#!/usr/bin/env bash
# Under `make test-all` or `make test-versions`, the suites that need a server, on conda-forge's builds of the
# later PostgreSQL versions. The copies of a stream are also taken through pg_upgrade from the first to the last.
set -euo pipefail
source test/support/harness.sh

need_thorough
if ! command -v micromamba >/dev/null; then
  record_skip all 'micromamba is not installed'
  exit 0
fi

# Not in the project, which the server's user may be unable to reach.
installations=$(mktemp -d /tmp/pg_itemsets_versions.XXXXXX)
trap 'rm -rf "$installations"' EXIT
chmod 755 "$installations"

fetch() {
  [[ -d $installations/$1 ]] ||
    (umask 022 && micromamba create -q -y -p "$installations/$1" --override-channels -c conda-forge "postgresql=$1")
}

# run_on VERSION SUITE [ONLY]: MAKEFLAGS may hold the caller's PG_CONFIG.
run_on() {
  fetch "$1"
  MAKEFLAGS='' THOROUGH='' ONLY=${3-} PG_CONFIG=$installations/$1/bin/pg_config test/run "$2"
}

upgrade() {
  fetch "$2"
  UPGRADE_PG_CONFIG=$installations/$2/bin/pg_config run_on "$1" cluster stream_copies
}

for version in 16 17 18; do
  for suite in regress isolation examples cluster; do
    run_test "$suite on $version" run_on "$version" "$suite"
  done
done
run_test 'answers on 18' run_on 18 answers
run_test 'pg_upgrade from 16 to 18' upgrade 16 18
