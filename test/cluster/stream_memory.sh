#!/usr/bin/env bash
# A read or a refresh stays within itemsets.max_memory, or fails with an error that says so.
source test/support/tea_shop.sh

lines=$(rounds 400000 4000000)
limit=$(rounds 16 64)
# A session's catalogs and plans, a sort's work_mem, and what malloc keeps.
allowance=32

# fill RECEIPT SKU DAY: expressions of the line's number, n.
fill() {
  run 'DROP TABLE sales' \
    "CREATE TABLE sales AS SELECT $1 AS receipt, ($2)::text AS sku, 1 AS pence, $3 AS day FROM generate_series(1, $lines) n"
}

# expect_within MEGABYTES STATEMENT...
expect_within() {
  local statement said
  for statement in "${@:2}"; do
    said=$(peak_megabytes "SET itemsets.max_memory = '$1MB'" 'SET jit = off' "$statement")
    [[ $said != *ERROR* ]] || has itemsets.max_memory "$said"
    ((${said##*$'\n'} <= $1 + allowance)) || fail "$statement: ${said##*$'\n'} MB under a limit of $1"
  done
}

# From the lines, and then from what a refresh with enough memory has stored.
expect_all_within_limit() {
  local work=('SELECT count(*) FROM best_'{top_k,top_k_items,events} "SELECT itemsets.refresh('best')")
  expect_within "$limit" "${work[@]}"
  with_setting itemsets.max_memory=8GB refresh best
  sell 0 1
  expect_within "$limit" "${work[@]}"
}

case_many_batches_with_long_names() {
  fill 'n / 4' "repeat(md5((n % ($lines / 2))::text), 3)" "n / 4 / ($lines / 400)"
  run "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'pence', 'day', keep_history => 1,
                                     stats_min_support => 2, refresh => 'manual')"
  expect_all_within_limit
}

case_many_groups() {
  fill 'n / 4' 'n % 1000' 1
  follow best "refresh => 'manual', group_by => 'receipt / 20', keep_history => 1"
  expect_all_within_limit
}

case_many_groups_with_long_names() {
  lines=100000
  fill 'n / 2' 'n % 50' 1
  follow best "refresh => 'manual', group_by => 'repeat(md5(receipt::text), 60)', keep_history => 1"
  expect_within 32 'SELECT count(*) FROM best_top_k' "SELECT itemsets.refresh('best')"
}

# Each group's answer is small, and together they are several times the limit.
case_many_stored_answers() {
  lines=20000
  fill 'n / 10' "repeat(md5(n::text), 8)" 1
  follow best "refresh => 'manual', group_by => 'receipt', keep_history => 1, k => 20"
  refresh best
  expect_within 4 'SELECT count(*) FROM best_top_k'
  with_setting itemsets.max_memory=4MB expect '2000|40000' 'SELECT count(DISTINCT group_key), count(*) FROM best_top_k'
}

case_many_changes_with_long_keys() {
  lines=60000
  fill 'repeat(md5((n / 2)::text), 30)' 'n % 2' 'n / 2000'
  follow best
  refresh best
  run "UPDATE sales SET pence = 2 WHERE day = "{0..30}
  expect_within 16 'SELECT count(*) FROM best_top_k' "SELECT itemsets.refresh('best')"
}

case_a_large_answer() {
  lines=2000
  fill 'n / 20' n 1
  follow best "refresh => 'manual', k => $(rounds 200000 2000000)"
  expect_within "$limit" 'SELECT count(*) FROM best_'{top_k,top_k_items} "SELECT itemsets.refresh('best')"
}

case_what_fits_is_answered() {
  fill 'n / 2' 'n % 2' 1
  follow best
  with_setting "itemsets.max_memory=$((4 * limit))MB" expect_best "0 + 1|$((lines - 2))"
  with_setting "itemsets.max_memory=$((4 * limit))MB" refresh best
  with_setting "itemsets.max_memory=$((limit / 16))MB" run "SELECT itemsets.rebuild('best')"
  expect_best "0 + 1|$((lines - 2))"
}

run_cases
