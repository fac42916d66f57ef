#!/usr/bin/env bash
# A stream whose window outgrows itemsets.max_memory keeps its exact views, and a long call shows its progress.
source test/support/tea_shop.sh

lines=$(rounds 240000 4000000)
limit=$(rounds 4 48)
views="views => '{top_k,top_k_items,bundles,partners,stats,events}', max_size => 3, keep_history => 1"

# The lines come in no order, half of them on the last day. Every thousandth basket began the day before.
fill() {
  run "INSERT INTO sales (receipt, sku, pence, day)
       SELECT receipt, item, item * 37 % 500 - 10, least(receipt * 12 / ($lines / 4), 6) - (receipt % 1000 = 999 AND receipt > $lines / 48 AND n % 2 = 0)::int
       FROM generate_series(1, $lines) n, LATERAL (SELECT n / 4) basket (receipt),
            LATERAL (SELECT CASE WHEN receipt % 9 = 0 AND n % 4 < 2 THEN 100 + receipt % 7 * 2 + n % 2
                                 ELSE (abs(hashint4(n)) % 9) * (abs(hashint4(-n)) % 9) END) line (item)
       ORDER BY hashint4(n)" 'ANALYZE sales'
}

small() { with_setting "itemsets.max_memory=${limit}MB" "$@"; }

# same_rows COLUMNS VIEW FUNCTION
same_rows() {
  local expected
  expected=$(sql -c "SELECT $1 FROM (SELECT itemsets.collect(receipt, sku, pence) b FROM sales) merged, itemsets.$3 ORDER BY $1")
  (($(wc -l <<<"$expected") >= 5)) || fail "too few rows to tell: $3"
  small expect "$expected" "SELECT $1 FROM best_$2 ORDER BY $1"
}

expect_exact_views() {
  same_rows 'rank, utility, support, lift' top_k 'top_k(b, 10, 2, 3)'
  same_rows 'rank, utility, support, own_utility, p_value' bundles 'bundles(b, 10, 2, 3)'
  same_rows 'item, rank, partner, score, utility' partners 'partners(b, 10)'
  small expect "$(sql -c 'SELECT sum(utility) FROM best_top_k')" 'SELECT sum(utility) FROM best_top_k_items'
}

expect_no_temporary_file() { as postgres expect 0 'SELECT count(*) FROM pg_ls_tmpdir()'; }

case_first_load_and_changes() {
  fill
  follow best "refresh => 'manual', $views"
  local said
  said=$(peak_megabytes "SET itemsets.max_memory = '${limit}MB'" 'SET jit = off' "SELECT itemsets.refresh('best')")
  lacks ERROR "$said"
  ((${said##*$'\n'} <= limit + 32)) || fail "${said##*$'\n'} MB under a limit of $limit"
  expect_no_temporary_file
  expect_exact_views
  small expect "$(sql -c 'SELECT count(DISTINCT receipt), sum(pence) FROM sales')|f|t" \
    'SELECT basket_count, utility, exact, mean_error IS NULL FROM best_stats'
  expect t "SELECT bool_and(NOT exact AND e.support = m.support AND e.utility = m.utility)
                  FROM best_events e, (SELECT itemsets.collect(receipt, sku, pence) b FROM sales) s, itemsets.measure(b, string_to_array(e.label, ' + ')) m"

  run "$(sale 5 6)" 'UPDATE sales SET pence = pence + 5000 WHERE receipt % 500 = 9' 'DELETE FROM sales WHERE receipt = 18'
  expect_exact_views
  small refresh best
  small expect t "SELECT itemsets.verify('best')"
  same_rows 'rank, utility, support, lift' top_k 'top_k(b, 10, 2, 3)'
}

case_movers_hold_up_no_other_view() {
  fill
  run "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'pence', 'day', window_size => 5,
                                     refresh => 'manual', views => '{top_k,movers}', keep_history => 1)"
  small refresh best
  expect 10 'SELECT count(*) FROM best_top_k'
  refused 53400 'TABLE best_movers'
}

case_the_worker() {
  as postgres run "ALTER DATABASE tea_shop SET itemsets.max_memory = '${limit}MB'"
  fill
  follow best 'max_size => 3, keep_history => 1'
  sell 5 6
  await "SELECT refreshed_at IS NOT NULL AND pending_baskets = 0 AND last_error IS NULL FROM itemsets.streams"
  with_setting itemsets.max_memory=1GB same_rows 'rank, utility, support' top_k 'top_k(b, 10, 2, 3)'
}

# The query falls asleep after five batches of its second pass.
case_progress_and_cancel() {
  lines=240000 limit=4
  fill
  run 'CREATE TABLE batches AS SELECT receipt % 40 AS batch, itemsets.collect(receipt, sku, pence) AS baskets
       FROM sales GROUP BY 1 ORDER BY 1'
  run "CREATE FUNCTION dozes() RETURNS boolean BEGIN ATOMIC
         SELECT pg_stat_clear_snapshot(); SELECT pg_sleep(60) FROM itemsets.progress WHERE pass = 2; SELECT true; END"
  local query='SELECT baskets FROM batches WHERE batch <> 5 OR dozes()'
  small sql -c "SELECT itemsets.top_k_over(\$\$$query\$\$)" 2>"$SANDBOX/error" &
  await "SELECT (phase, pass, batches_done, batches_total) = ('checking keys', 2, 5, 40) FROM itemsets.progress"
  as stranger expect 0 'SELECT count(*) FROM itemsets.progress'
  as stranger expect 0 'SELECT count(*) FROM itemsets._progress()'
  expect t 'SELECT pg_cancel_backend(pid) FROM itemsets.progress'
  if wait $!; then fail 'it was not cancelled'; fi
  has 'canceling statement' "$(<"$SANDBOX/error")"
  expect 0 'SELECT count(*) FROM itemsets.progress'

  # A refresh that has written pieces to its temporary file, and waits to store them.
  follow best "refresh => 'manual', views => '{top_k}', keep_history => 1"
  as postgres attempt 'BEGIN' 'LOCK itemsets.stream_store IN SHARE MODE' 'SELECT pg_sleep(61)' >/dev/null &
  as postgres await "SELECT count(*) = 1 FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(61)'"
  with_setting "itemsets.max_memory=$((limit / 4))MB" attempt "SELECT itemsets.refresh('best')" 'SELECT pg_sleep(60)' >/dev/null &
  as postgres await "SELECT bool_or(pg_cancel_backend(pid)) FROM itemsets.progress, pg_ls_tmpdir() WHERE phase = 'storing'"
  await "SELECT count(*) = 1 FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(60)'"
  expect_no_temporary_file
  as postgres run "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE 'SELECT pg_sleep%'"
  wait
}

run_cases
