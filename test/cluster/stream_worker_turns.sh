#!/usr/bin/env bash
# A search that never ends holds up neither another stream, nor VACUUM, nor its owner.
source test/support/tea_shop.sh

worker="FROM pg_stat_activity a WHERE backend_type = 'pg_itemsets worker' AND datname = current_database()"

follow_the_impossible() {
  run 'CREATE TABLE hard AS SELECT basket, item, 1 AS day FROM generate_series(1, 2000) basket,
       generate_series(1, 200) item WHERE hashint4(basket * 1000 + item) > 0'
  start_the_impossible
}

start_the_impossible() {
  run "SELECT itemsets.create_stream('hard', 'hard', 'basket', 'item', order_by => 'day', min_size => 12)"
  await_mining
}

# Only a search has threads.
await_mining() {
  as postgres await "SELECT state = 'active' AND query LIKE '%hard%' AND backend_xmin IS NULL AND backend_xid IS NULL
    AND NOT EXISTS (SELECT FROM pg_locks l WHERE l.pid = a.pid AND locktype = 'relation')
    AND (SELECT count(*) > 1 FROM pg_ls_dir('/proc/' || pid || '/task', true, false)) $worker"
}

case_other_streams_get_their_turns() {
  follow best "refresh => 'background'"
  follow_the_impossible
  sell 1 1
  await "SELECT pending_baskets = 0 FROM itemsets.streams WHERE name = 'best'"
  # It says why it has no answer.
  await "SELECT last_error IS NOT NULL AND refreshed_at IS NULL FROM itemsets.streams WHERE name = 'hard'"
  sell 2 1
  await "SELECT pending_baskets = 0 FROM itemsets.streams WHERE name = 'best'"
  expect_best 'bun + tea|700'
  # An easier question is not held against it.
  run "SELECT itemsets.alter_stream('hard', min_size => 1, max_size => 1, stats_min_support => NULL)"
  await "SELECT pending_baskets = 0 AND last_error IS NULL FROM itemsets.streams WHERE name = 'hard'"
}

case_it_yields_to_its_owner() {
  follow_the_impossible
  local statement
  for statement in "SELECT itemsets.alter_stream('hard', k => 5)" "SELECT itemsets.suspend('hard')" \
    'ALTER TABLE hard ADD note text' 'VACUUM FULL hard' 'ALTER TABLE hard DROP item CASCADE'; do
    with_setting lock_timeout=5s run "$statement" "SELECT itemsets.drop_stream('hard', if_exists => true)"
    [[ $statement == *CASCADE ]] || start_the_impossible
  done
  as postgres await "SELECT count(*) = 0 $worker"
}

case_it_leaves_a_wanted_database_while_it_reads() {
  as postgres run 'ALTER ROLE keeper CREATEDB'
  extended_database slow
  local command
  for command in 'CREATE DATABASE copy TEMPLATE slow' 'DROP DATABASE slow'; do
    # A new stream has three seconds, and then a minute with the second worker.
    within slow run 'DROP TABLE IF EXISTS sales CASCADE' 'CREATE TABLE sales AS SELECT 1 AS n' \
      "CREATE OR REPLACE FUNCTION slowly(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(50); RETURN n; END'" \
      "SELECT itemsets.create_stream('slow', 'sales', 'n', 'n', 'slowly(n)', 'n')"
    as postgres await "SELECT bool_or(now() - xact_start > '4 s') FROM pg_stat_activity WHERE datname = 'slow'"
    with_setting lock_timeout=20s run "$command"
  done
}

case_it_logs_failures_and_obeys_a_reload() {
  run "INSERT INTO sales (receipt, sku, pence, day) SELECT n / 3, n, 1, 1 FROM generate_series(1, 9000) n"
  follow best "refresh => 'background'"
  await 'SELECT pending_baskets = 0 FROM itemsets.streams'
  # Sales keep one worker alive.
  pgbench --no-vacuum --rate=20 --time=120 --file=- <<<"$(sale 0 1)" >/dev/null 2>&1 &
  local till=$! pid
  as postgres await "SELECT count(*) = 1 $worker"
  pid=$(as postgres sql -c "SELECT pid $worker")
  as postgres run "LOAD 'pg_itemsets'" "ALTER SYSTEM SET itemsets.max_memory = '64kB'" 'SELECT pg_reload_conf()'
  as postgres await "SELECT pg_read_file('$(server_log main)') ~ '(?n)\\[$pid\\].*itemsets.max_memory allows'"
  kill "$till"
  as postgres run "LOAD 'pg_itemsets'" 'ALTER SYSTEM RESET itemsets.max_memory' 'SELECT pg_reload_conf()'
  sell 0 1
  await 'SELECT pending_baskets = 0 AND last_error IS NULL FROM itemsets.streams'
}

run_cases
