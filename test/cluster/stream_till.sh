#!/usr/bin/env bash
# Nothing of a stream's fails a sale, or takes what sales need.
source test/support/tea_shop.sh

# expect_fewer_locks COUNT STATEMENT
expect_fewer_locks() {
  local locks
  locks=$(sql -c BEGIN -c "$2" -c 'SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()' -c COMMIT | tail -n 1)
  ((locks < $1)) || fail "$2: $locks locks"
}

case_a_thousand_partitions() {
  sql >/dev/null <<'SQL'
CREATE TABLE daily (receipt int, sku text, day date) PARTITION BY RANGE (day);
SELECT format('CREATE TABLE day_%s PARTITION OF daily FOR VALUES FROM (%L) TO (%L)', n, day, day + 1)
FROM generate_series(0, 999) n, LATERAL (SELECT date '2024-01-01' - n) days (day) \gexec
CREATE INDEX ON daily (receipt);
CREATE INDEX ON daily (day);
INSERT INTO daily SELECT n, 'tea', date '2024-01-01' - n FROM generate_series(0, 999) n;
SELECT itemsets.create_stream('best', 'daily', 'receipt', 'sku', '1', 'day', '1 day', window_size => 7,
                              keep_history => 2, refresh => 'manual');
SELECT itemsets.refresh('best');
SQL
  expect_fewer_locks 200 'TABLE best_top_k'
  expect_fewer_locks 30 "INSERT INTO daily VALUES (1000, 'tea', '2024-01-01')"
  expect_fewer_locks 200 'TABLE best_top_k'
  expect_fewer_locks 200 "SELECT itemsets.refresh('best')"
  expect_best 'tea|8'
}

case_fifty_streams_on_a_large_insert() {
  local rows said
  rows=$(rounds 250000 1000000)
  run 'CREATE TABLE bulk (receipt int, sku int, day int)' \
    "SELECT itemsets.create_stream('s' || n, 'bulk', 'receipt', 'sku', '1', 'day', refresh => 'manual')
     FROM generate_series(1, 50) n" "SELECT itemsets.refresh('s' || n) FROM generate_series(1, 50) n"
  said=$(peak_megabytes "INSERT INTO bulk SELECT n, n % 3, 1 FROM generate_series(1, $rows) n")
  lacks ERROR "$said"
  ((said < 100)) || fail "the INSERT took $said MB"
  expect "$rows|$rows" 'SELECT (SELECT sum(utility) FROM s1_top_k), (SELECT sum(utility) FROM s50_top_k)'
}

case_a_sale_with_no_memory_for_us() {
  follow best
  refresh best
  with_setting itemsets.max_memory=64kB run "INSERT INTO sales (receipt, sku, pence, day)
    SELECT n, sku, 1, 1 FROM generate_series(1, 20000) n, unnest('{bun,tea}'::text[]) sku"
  expect_best 'bun + tea|40000'
}

case_a_sale_on_which_every_expression_fails() {
  run "SELECT itemsets.create_stream('best', 'sales', '1 / receipt', '1 / receipt', '1 / receipt', '1 / receipt',
                                     filter => '1 / receipt > 0')"
  refresh best
  sell 0 1
  refused 22012 'TABLE best_top_k'
  run 'UPDATE sales SET receipt = 1'
  expect_best '1|2'
}

# The sale would wait for ever, as the other transaction ends only after it.
case_a_sale_waits_for_no_reader_or_refresh() {
  follow best
  sell 1 1
  local level work
  for level in 'READ COMMITTED' SERIALIZABLE; do
    for work in 'TABLE best_top_k' "SELECT itemsets.refresh('best')"; do
      has sold "$(attempt "BEGIN ISOLATION LEVEL $level" "$work" \
        "\\! psql -X -c \"SET lock_timeout = '20s'; $(sale 2 1)\" && echo sold" COMMIT)"
    done
  done
  expect_best 'bun + tea|1750'
}

follow_slowly() {
  run "CREATE FUNCTION slowly(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS
       'BEGIN PERFORM pg_sleep(current_setting(''shop.delay'')::int); RETURN n; END'" \
    "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'slowly(pence)', 'day', refresh => '$1')"
}

await_sleeper() { as postgres await "SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND $1"; }

case_a_sale_waits_for_no_reindex_behind_the_worker() {
  as postgres run "ALTER DATABASE $PGDATABASE SET shop.delay = 100"
  sell 1 1
  follow_slowly background
  await_sleeper "application_name LIKE '%slow streams'"
  with_setting lock_timeout=5s run 'REINDEX TABLE sales' "$(sale 2 1)"
}

case_a_sale_waits_for_no_change_to_a_suspended_stream() {
  run "$(sale 1 1)" "$(sale 2 2)"
  follow_slowly manual
  with_setting shop.delay=0 run "SELECT itemsets.refresh('best')" "SELECT itemsets.suspend('best')"
  with_setting shop.delay=100 attempt "SELECT itemsets.alter_stream('best', utility => 'pence')" >/dev/null &
  await_sleeper true
  with_setting lock_timeout=5s sell 3 2
}

case_streams_of_one_name_on_a_table_and_its_partition() {
  run 'DROP TABLE sales' 'CREATE TABLE sales (receipt int, sku text, pence int, day int) PARTITION BY LIST (day)' \
    'CREATE TABLE rest PARTITION OF sales DEFAULT' 'CREATE SCHEMA north' \
    "SELECT itemsets.create_stream('north.best', 'rest', 'receipt', 'sku', 'pence', 'day', min_size => 2)"
  follow best
  sell 1 1
  expect_best 'bun + tea|350'
  expect_best 'bun + tea|350' north.best
}

run_cases
