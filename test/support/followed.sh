# shellcheck shell=bash
# For the cases of tea_shop.sh in which sales lie in several tables.

source test/support/tea_shop.sh

# The stream "best" shows what a plain query does.
expect_exact() {
  expect "$(sql -c "SELECT items, utility, support FROM itemsets.top_k((
                      SELECT itemsets.collect(receipt, sku, pence) FROM sales
                      WHERE day IN (SELECT DISTINCT day FROM sales ORDER BY 1 DESC LIMIT 7)), 10, min_size => 2)")" \
    'SELECT itemset, utility, support FROM best_top_k ORDER BY rank'
}

# logged BASKETS STATEMENT...: the triggers see what the statements change, so that no window is read again.
logged() {
  refresh best
  run "${@:2}"
  expect "$1|" 'SELECT pending_baskets, last_error FROM itemsets.streams'
  expect_exact
}

# settles STATEMENT...: the stream is right after them, and follows the log again after a refresh.
settles() {
  refresh best
  run "$@"
  expect_exact
  refresh best
  expect '0|' 'SELECT pending_baskets, last_error FROM itemsets.streams'
  expect_exact
}

# expect_captures COUNT [TABLE]
expect_captures() {
  expect "$1" "SELECT count(*) FROM pg_trigger
               WHERE tgfoid = 'itemsets._capture'::regproc AND tgrelid::regclass::text LIKE '${2-%}'"
}

# shellcheck disable=SC2034  # The tests use it.
as_replica='SET session_replication_role = replica'
