#!/usr/bin/env bash
# A standby is exact, and a subscriber to all tables takes no notice of its publisher's streams.
source test/support/tea_shop.sh

server_configure main 'wal_level = logical'
server_control main restart

case_a_standby_is_exact_at_every_step() {
  as postgres server_init_standby standby main
  server_start standby
  on_standby() {
    on_server standby await "SELECT pg_last_wal_replay_lsn() >= '$(sql -c 'SELECT pg_current_wal_flush_lsn()')'"
    on_server standby "$@"
  }
  follow best
  sell 1 1
  on_standby expect_best 'bun + tea|350'
  run 'TRUNCATE sales'
  trade_and_purge
  [[ $(on_standby past_windows) == "$(past_windows)" ]] || fail 'the histories differ'
  # expect_history_in_dump [OPTION]: of one schema, taken on the standby.
  expect_history_in_dump() {
    extended_database copy
    on_standby pg_dump --format=custom --schema=public "$@" >"$SANDBOX/dump"
    as postgres pg_restore --dbname=copy --exit-on-error --schema=public --schema=itemsets "$SANDBOX/dump"
    [[ $(within copy past_windows) == "$(past_windows)" ]] || fail "a standby's dump lacks the history"
    dropdb --force copy
  }
  expect_history_in_dump
  as postgres run 'CREATE PUBLICATION everything FOR ALL TABLES'
  expect_history_in_dump --extension=pg_itemsets
  sell 20 12
  on_standby expect_best $'bun + tea|350\njam + scone|14'
  run "SELECT itemsets.alter_stream('best', k => 1)"
  on_standby expect_best 'bun + tea|350'

  # One session keeps what it has read, while the primary moves on.
  local read='SELECT utility FROM best_top_k' wait_for_replay
  wait_for_replay="DO \$\$ BEGIN WHILE NOT EXISTS (SELECT FROM sales WHERE receipt = 22) LOOP
                     PERFORM pg_sleep(0.05); END LOOP; END \$\$"
  on_server standby sql -c "$read" -c "\\! touch $SANDBOX/read" -c "$wait_for_replay" -c "$read" >"$SANDBOX/seen" &
  as postgres await "SELECT pg_stat_file('$SANDBOX/read', true) IS DISTINCT FROM NULL"
  run "$(sale 21 12)" "SELECT itemsets.refresh('best')" "$(sale 22 12)"
  wait $!
  [[ $(<"$SANDBOX/seen") == $'350\n1050' ]] || fail "the standby showed $(<"$SANDBOX/seen")"
  server_stop standby
}

case_a_subscriber_goes_on_and_keeps_its_own_streams() {
  export PGUSER=postgres
  subscriber() { on_server subscriber "$@"; }
  # A last sale proves that all before it was applied.
  local receipt=100
  expect_in_step() {
    run "INSERT INTO sales (receipt, day) VALUES ($((++receipt)), 12)"
    subscriber await "SELECT EXISTS (SELECT FROM sales WHERE receipt = $receipt)"
    lacks ERROR "$(<"$(server_log subscriber)")"
  }
  server_init subscriber
  server_start subscriber
  subscriber create_database "$PGDATABASE"
  subscriber create_sales
  follow earlier
  refresh earlier
  run 'CREATE PUBLICATION everything FOR ALL TABLES'
  subscriber run "CREATE SUBSCRIPTION copy CONNECTION 'host=$PGHOST dbname=$PGDATABASE' PUBLICATION everything"
  subscriber await "SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel"

  follow best
  trade_and_purge
  expect_in_step
  subscriber expect 0 'SELECT count(*) FROM itemsets.streams'

  # The same name, with another meaning and another history.
  subscriber follow best "refresh => 'manual', excluding => '{jam}'"
  sell 20 10
  expect_in_step
  subscriber refresh best
  local past
  past=$(subscriber past_windows)
  has 'bun + tea' "$past"
  run "SELECT itemsets."{refresh,rebuild,suspend,resume}"('best')" "SELECT itemsets.alter_stream('best', k => 1)" \
    "SELECT itemsets.refresh('best')"
  subscriber run 'ALTER SUBSCRIPTION copy REFRESH PUBLICATION'
  run "SELECT itemsets.drop_stream('"{best,earlier}"')"
  sell 21 12
  expect_in_step
  subscriber expect_best 'bun + tea|700'
  [[ $(subscriber past_windows) == "$past" ]] || fail "the subscriber's history changed"
  subscriber expect t "SELECT itemsets.verify('best')"
  subscriber run 'DROP SUBSCRIPTION copy'
  server_stop subscriber
}

published_dumps="SELECT count(*) FROM pg_publication_tables WHERE tablename ~ '^_.*_dump$'"

case_no_publication_has_a_dump_table() {
  run 'CREATE SCHEMA north' 'CREATE SCHEMA tenant'
  local publish
  for publish in 'FOR ALL TABLES' 'FOR TABLES IN SCHEMA public, tenant' '; ALTER PUBLICATION wide ADD TABLES IN SCHEMA public, tenant'; do
    follow best
    follow north.other
    pg_dump --schema-only --schema=north | sed -E '/^CREATE SCHEMA/d; s/north/tenant/g' >"$SANDBOX/tenant.sql"
    as postgres run "CREATE PUBLICATION wide $publish"
    expect 0 "$published_dumps"
    follow later
    expect 0 "$published_dumps"
    sql --file="$SANDBOX/tenant.sql" >/dev/null
    expect 0 "$published_dumps"
    run 'ALTER TABLE _best_dump SET LOGGED' 'ALTER TABLE north._other_dump SET SCHEMA public'
    expect 0 "$published_dumps"
    as postgres run 'DROP PUBLICATION wide'
    run "SELECT itemsets.drop_stream('"{best,later,north.other,tenant.other}"')"
  done
}

case_a_publication_and_a_stream_that_are_made_at_once() {
  export PGUSER=postgres
  local publish='CREATE PUBLICATION everything FOR ALL TABLES' first second
  local create="SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'pence', 'day', refresh => 'manual')"
  for first in "$publish" "$create"; do
    [[ $first == "$create" ]] && second=$publish || second=$create
    run BEGIN "$first" "DO 'BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP; END'" COMMIT &
    await "SELECT count(*) = 1 FROM pg_stat_activity WHERE query LIKE 'DO %' AND state = 'active'"
    run 'BEGIN ISOLATION LEVEL REPEATABLE READ' SELECT "$second" COMMIT
    wait $!
    expect 0 "$published_dumps"
    run 'DROP PUBLICATION everything' "SELECT itemsets.drop_stream('best')"
  done
}

case_caches_do_not_travel() {
  export PGUSER=postgres
  published_bytes_of_trade() {
    local receipt
    for receipt in {1..20}; do printf '%s;\n%s;\n' "$(sale "$receipt" "$receipt")" "$1"; done | sql >/dev/null
    sql -c "SELECT sum(length(data)) FROM pg_logical_slot_get_binary_changes('meter', NULL, NULL,
              'proto_version', '1', 'publication_names', 'everything')"
  }
  run 'CREATE PUBLICATION everything FOR ALL TABLES' "SELECT pg_create_logical_replication_slot('meter', 'pgoutput')"
  local without with
  without=$(published_bytes_of_trade SELECT)
  follow best
  with=$(published_bytes_of_trade "SELECT itemsets.refresh('best')")
  run "SELECT pg_drop_replication_slot('meter')"
  ((without > 0 && with < 2 * without)) || fail "$with bytes with a stream, and $without without"
}

run_cases
