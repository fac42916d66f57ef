#!/usr/bin/env bash
# History is the user's data: late sales reach it, and nothing that cannot be computed again is lost.
source test/support/tea_shop.sh

purged="SELECT window_end, utility FROM best_top_k_history WHERE label = 'bun + tea' ORDER BY 1"

case_a_late_sale_reaches_every_window_of_its_batch() {
  follow best
  run "$(sale 1 1)" "$(sale 2 2)" "$(sale 3 3)" "$(sale 4 4)"
  refresh best
  sell 9 2
  local utilities="SELECT string_agg(utility::text, ' ' ORDER BY window_end) FROM best_top_k_history"
  refresh best
  expect '350 1050 1400 1750' "$utilities"
  expect '1 3 4 5' "SELECT string_agg(basket_count::text, ' ' ORDER BY window_end) FROM best_stats_history"
  # So does its correction.
  run 'UPDATE sales SET pence = 0 WHERE receipt = 9'
  refresh best
  expect '350 700 1050 1400' "$utilities"
}

case_a_late_sale_leaves_a_purged_window_as_stored() {
  follow best
  trade_and_purge
  local past
  past=$(past_windows)
  # Each window before the current one holds a purged day.
  sell 20 6
  refresh best
  expect_best $'bun + tea|350\njam + scone|14'
  diff <(echo "$past") <(past_windows)
}

case_upkeep_keeps_purged_windows() {
  follow best
  trade_and_purge
  local before change
  before=$(sql -c "$purged")
  for change in "SELECT itemsets.alter_stream('best', "{'k => 20','min_support => 2',"utility => 'pence * 2'"}")" \
    "SELECT itemsets.rebuild('best')" 'VACUUM FULL sales' \
    "SELECT itemsets.suspend('best'); ALTER TABLE sales ALTER pence TYPE bigint; SELECT itemsets.resume('best')"; do
    run "$change"
    expect "$before" "$purged"
    refresh best
    expect "$before" "$purged"
  done
  expect_best 'jam + scone|28'
  server_control main restart -m immediate
  expect "$before" "$purged"
}

case_altering_computes_again_what_it_can() {
  follow best
  run "$(sale 1 1)" "$(sale 2 2)"
  refresh best
  run "SELECT itemsets.alter_stream('best', utility => 'pence * 2')"
  refresh best
  expect $'700\n1400' 'SELECT utility FROM best_top_k_history ORDER BY window_end'
}

case_a_definition_that_cannot_show_the_history_is_refused() {
  follow best
  trade_and_purge
  local before said
  before=$(sql -c "$purged")
  said=$(attempt "SELECT itemsets.alter_stream('best', order_by => \$\$date '2024-01-01' + day\$\$)")
  has ERROR "$said"
  has HINT "$said"
  has history "$said"
  expect "$before" "$purged"
  expect_best 'jam + scone|14'
}

case_the_last_stored_window_survives_too() {
  run "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'pence', 'day', window_size => 1, k => 1,
                                     refresh => 'manual')" "$(sale 1 1)"
  local day=1 change
  for change in "rebuild('best')" "alter_stream('best', utility => 'pence + 0')"; do
    refresh best
    ((++day))
    run "$(sale 0 "$day")" "DELETE FROM sales WHERE day < $day" "SELECT itemsets.$change"
    expect "$day" 'SELECT count(*) FROM best_top_k_history'
  done
}

run_cases
