#!/usr/bin/env bash
# Estimated support statistics, and events, on generated data and the public data sets.
set -euo pipefail
source test/support/harness.sh

# check DATA_SET QUERY [PSQL_OPTION]...
check() {
  test/data/load "$1" support_stats_expected
  sql -v table="$1" -v expected=support_stats_expected "${@:3}" -f "test/answers/$2.sql"
}

estimate_generated() {
  test/data/load generated_dense
  sql -v table=generated_dense -v expected=generated_dense_statistics -v baskets=400 -f test/answers/estimate.sql
}

trending_topics() {
  python3 "$SHARED/data/unpack.py" "$DATA" health_tweets.csv
  sql -f test/answers/trending_topics.sql <"$DATA/health_tweets.csv"
}

need_server
run_test "estimate generated_dense" estimate_generated
need_shared 'the public data sets'

while read -r file baskets _; do
  run_test "estimate $file $baskets" check "${file%.*}" estimate -v baskets="$baskets"
done < <(tail -n +2 "$SHARED/expected/support_stats.tsv")

run_test "coverage of the standard error" check online_retail estimate_coverage -v baskets=400 -v windows=64
run_test "the Online Retail year" check online_retail estimate_year
run_test "trending topics in health news" trending_topics
