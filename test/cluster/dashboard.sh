#!/usr/bin/env bash
# The queries of the Superset dashboard run as its read-only role, have the columns that it declares, and say
# what plain queries on the sales say.
source test/support/cluster.sh

sql -o /dev/null -f examples/superset/stream.sql

for dataset in examples/superset/dashboard/datasets/shop/*.yaml; do
  query=$(awk '/^[^ ]/ { inside = /^sql: \|/; next } inside' "$dataset")
  declared=$(grep -oP 'column_name: \K\w+' "$dataset" | paste -sd '|')
  rows=$(sql -U dashboard -P tuples_only=off -P footer=off -c "$query")
  [[ $rows == "$declared"$'\n'?* ]] || fail "$dataset declares $declared, and gives: $rows"
  sql -c "CREATE VIEW $(basename "$dataset" .yaml) AS $query"
done

for chart in examples/superset/dashboard/charts/*.yaml; do
  columns=$(grep -oP 'all_columns: \[\K[^]]+' "$chart") || continue
  sql -o /dev/null -c "SELECT $columns FROM $(basename "$chart" .yaml)"
done

sql <<'END'
CREATE FUNCTION week_before(day timestamp) RETURNS itemsets.baskets RETURN (
  SELECT itemsets.collect(receipt, product, quantity * margin) FROM sales
  WHERE sold_at >= day - interval '7 days' AND sold_at < day);
END

# same_rows QUERY QUERY
same_rows() { expect "$(sql -c "$2 ORDER BY 1")" "$1 ORDER BY 1"; }

same_rows 'SELECT rank, bundle, own_utility FROM top_bundles' \
  "SELECT rank, array_to_string(items, ' + '), own_utility FROM itemsets.bundles(week_before('2025-06-14'))"
same_rows 'SELECT itemset, change, support_before, support_after FROM movers' \
  "SELECT array_to_string(items, ' + '), change, support_before, support_after
   FROM itemsets.compare(week_before('2025-06-13'), week_before('2025-06-14'), 5)"
same_rows 'SELECT item || rank, partner, confidence, lift FROM partners' \
  "SELECT item || rank, partner, confidence, lift FROM itemsets.partners(week_before('2025-06-14'), 3)"
same_rows 'SELECT window_end, low_threshold, mean_support, high_threshold FROM thresholds' \
  "SELECT day, low_threshold, mean_support, high_threshold
   FROM generate_series(timestamp '2025-05-28', '2025-06-14', '1 day') day, itemsets.support_stats(week_before(day))"
same_rows 'SELECT rank, event, support FROM events' \
  "SELECT rank, array_to_string(items, ' + '), support FROM itemsets.events(week_before('2025-06-14'), 'high', 100)
   WHERE cardinality(items) > 1"
