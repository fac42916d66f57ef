#!/usr/bin/env bash
# Right answers, reproduced through SQL: those of brute force on generated data, and those in $SHARED/expected on the
# public data sets.
set -euo pipefail
source test/support/harness.sh

# top_k ANSWER DATA_SET QUERY [ARGUMENTS]
top_k() {
  test/data/load "$2" "$1_expected"
  sql -v table="$2" -v expected="$1_expected" -v arguments="${4-}" -f "test/answers/$3.sql"
}

# support_stats DATA_SET BASKETS ANSWERS
support_stats() {
  test/data/load "$1" "$3"
  sql -v table="$1" -v baskets="$2" -v expected="$3" -f test/answers/support_stats.sql
}

# compression DATA_SET ARGUMENTS MOST_BYTES_A_LINE
compression() {
  test/data/load "$1"
  sql -v table="$1" -v arguments="$2" -v most="$3" -f test/answers/compression.sql
}

# spmf_round_trip DATA_SET
spmf_round_trip() {
  test/data/load "$1"
  sql -v table="$1" -f test/answers/spmf_round_trip.sql
}

need_server

for name in generated_sparse generated_dense; do
  run_test "$name" top_k "$name" "$name" windows
  run_test "$name through a stream" top_k "$name" "$name" stream
  run_test "support_stats $name" support_stats "$name" 400 "${name}_statistics"
  run_test "spmf $name" spmf_round_trip "$name"
done

need_shared 'the public data sets'

for name in mushroom mushroom_negative chess retail connect fruithut chain; do
  run_test "$name" top_k "$name" "$name" windows
  [[ ${THOROUGH-} == 1 || ! $name =~ connect|chain ]] || continue # millions of lines
  run_test "spmf $name" spmf_round_trip "$name"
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
  run_test "support_stats $file $baskets" support_stats "${file%.*}" "$baskets" support_stats_expected
done < <(tail -n +2 "$SHARED/expected/support_stats.tsv")
