# shellcheck shell=bash
# The shop of test/cluster/stream_shop.sql under load, for tests that break its server.

source test/support/cluster.sh

# The id of each order whose commit a till has heard of.
receipts=$SANDBOX/receipts

create_shop() {
  sql -f test/cluster/stream_shop.sql -f test/cluster/fault_views.sql -c 'SELECT follow(), sell(0, 5)'
  touch "$receipts"
}

# keep_running NAME SQL: repeats it in a session of that name, until the connection is lost.
keep_running() { { yes "$2" | PGAPPNAME=$1 sql 2>>"$SANDBOX/complaints" || true; } & }

# open_tills DAY: one till commits plainly, one in two phases, and a third voids sales.
open_tills() {
  local sale="SELECT sell($1), currval('orders_id_seq') AS id, pg_sleep(0.005) \\gset" before
  before=$(wc -l <"$receipts")
  keep_running till "$sale"$'\n\\echo :id' >>"$receipts"
  keep_running till "BEGIN; $sale"$'\n'"PREPARE TRANSACTION :'id'; SELECT pg_sleep(0.01) \\gset
    COMMIT PREPARED :'id'; \\echo :id" >>"$receipts"
  keep_running till "UPDATE orders SET paid = NOT paid
    WHERE id = (SELECT max(id) FROM orders) AND day = $1 AND id % 3 = 0; SELECT pg_sleep(0.02);" >/dev/null
  await "SELECT count(*) >= 8 FROM orders WHERE day = $1 AND paid"
  (($(wc -l <"$receipts") > before)) || fail 'the tills print no receipts'
}

# Sessions may lose their server, but no statement of theirs may fail.
await_lost_sessions() {
  wait
  ! grep ERROR "$SANDBOX/complaints" || fail 'a session got an error'
}

expect_right_views() { expect '' 'SELECT wrong_views()'; }

# Commits what was prepared. Then no acknowledged sale is missing, and the worker catches up by itself.
expect_recovery() {
  local missing
  await 'SELECT NOT pg_is_in_recovery()'
  expect_right_views
  sql <<<"SELECT format('COMMIT PREPARED %L', gid) FROM pg_prepared_xacts \\gexec"
  expect_right_views
  missing=$(sql -c 'CREATE TEMP TABLE receipts (id int)' -c '\copy receipts FROM pstdin' \
    -c 'TABLE receipts EXCEPT SELECT id FROM orders JOIN (SELECT order_id AS id FROM lines) l USING (id)' <"$receipts")
  [[ -z $missing ]] || fail "committed sales are missing: $missing"
  await 'SELECT pending_baskets = 0 FROM itemsets.streams'
  expect 't|0' "SELECT itemsets.verify('s'), count(*) FROM wrong_views()"
}
