#!/usr/bin/env bash
# The demo finds what its shop has planted, and is not taken in by the rest.
source test/support/cluster.sh

shown=$(sql -f examples/demo.sql)

expect 't|t|t|t' "SELECT bool_or(product = 'Delivery'), bool_or(margin = 0), bool_or(quantity >= 24), bool_or(quantity < 0)
                  FROM sales"

# Every bundle of every full week is planted, and no week misses one of those that sell all year.
expect '16|0' "SELECT count(DISTINCT window_end), count(*) FILTER (WHERE planted(itemset::text[]) = 'no')
               FROM weekly_bundles_history WHERE is_full"
expect $((16 * 4)) "SELECT count(DISTINCT (window_end, list)) FROM weekly_bundles_history, errands
                    WHERE is_full AND itemset::text[] <@ list AND hot_share <= mild_share"
expect 0 "SELECT count(*) FROM itemsets.top_k(itemsets.stream_baskets('weekly'), 5, min_size => 2)
          WHERE planted(items) <> 'no'"

# The one that rises leads in the heat wave, and not before or after it.
expect $'f\nt\nf' "SELECT label = 'Ice cream + Strawberries' FROM weekly_bundles_history
                   WHERE rank = 1 AND window_end IN ('2025-06-09', '2025-06-17', '2025-06-24') ORDER BY window_end"
[[ $(grep -m1 '^up|' <<<"$shown") == 'up|Ice cream + Strawberries|'* ]] || fail "another set rose most: $shown"

for suggestion in 'Clotted cream|Scones' 'Jam|Scones' 'Parmesan|Pesto' 'Pasta|Pesto'; do
  grep -qxF "$suggestion" <<<"$shown" || fail "no suggestion $suggestion: $shown"
done
