#!/usr/bin/env bash
# The right answers in $SHARED/expected, reproduced through SQL from the public data sets.
set -euo pipefail
source test/support/harness.sh

# top_k ANSWER DATA_SET QUERY [ARGUMENTS]
top_k() {
  test/data/load "$2" "$1_expected"
  sql -v table="$2" -v expected="$1_expected" -v arguments="${4-}" -f "test/answers/$3.sql"
}

# support_stats DATA_SET BASKETS
support_stats() {
  test/data/load "$1" support_stats_expected
  sql -v table="$1" -v baskets="$2" -f test/answers/support_stats.sql
}

# compression DATA_SET ARGUMENTS MOST_BYTES_A_LINE
compression() {
  test/data/load "$1"
  sql -v table="$1" -v arguments="$2" -v most="$3" -f test/answers/compression.sql
}

if [[ ! -d $SHARED/expected ]]; then
  record skipped "all (no data sets in $SHARED; set SHARED)"
  exit
fi
need_server

for name in mushroom mushroom_negative chess retail connect fruithut chain; do
  run_test "$name" top_k "$name" "$name" windows
done

bundles='min_size => 2, max_size => 4, min_support => 5'
while read -r name query arguments; do
  run_test "$name" top_k "$name" online_retail "$query" "$arguments"
done <<END
online_retail_year year 100
online_retail_year_pairs year 100, min_size => 2, max_size => 2
online_retail_year_bundles year 100, $bundles
online_retail_weeks weeks 10
online_retail_weeks_bundles weeks 10, $bundles
END

run_test "compression online_retail" compression online_retail 'basket, item, utility' 2.8
run_test "compression mushroom" compression mushroom 'basket, item' 0.3

while read -r file baskets _; do
  run_test "support_stats $file $baskets" support_stats "${file%.*}" "$baskets"
done < <(tail -n +2 "$SHARED/expected/support_stats.tsv")
