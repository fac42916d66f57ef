#!/usr/bin/env bash
# A stream and stored values come through a dump, pg_upgrade, a standby and logical replication with no manual
# step. UPGRADE_PG_CONFIG names another PostgreSQL to upgrade to.
source test/support/cluster.sh

history="SELECT md5(string_agg((window_start, window_end, rank, itemset, utility)::text, '' ORDER BY window_end, rank))
         FROM s_top_k_history"
archived='SELECT md5(string_agg((id, l)::text, NULL ORDER BY id, l)) FROM archive, itemsets.lines(b) l'
archive='CREATE TABLE archive (id int PRIMARY KEY, b itemsets.baskets)'
stored='SELECT bool_and(pending_baskets = 0) FROM itemsets.streams'

# The history is one that the source can no longer give, and a change is pending.
check_copy() {
  expect "$expected" "$history"
  expect "$expected_lines" "$archived"
  PGUSER=reader expect 8 'SELECT count(*) FROM s_top_k'
  expect 'owner|t' 'SELECT owner, is_right() FROM itemsets.streams'
  sql -c 'SELECT sell(7, 2)'
  expect t 'SELECT is_right()'
  await "$stored"
  expect t "SELECT is_right() AND itemsets.verify('s')"
}

server_configure main 'wal_level = logical'
server_control main restart
sql -c 'CREATE ROLE owner LOGIN; CREATE ROLE reader LOGIN; GRANT CREATE ON SCHEMA public TO owner'
sql -U owner -f test/cluster/stream_shop.sql -c 'SELECT follow()' \
  -c 'SELECT sell(day, 10) FROM generate_series(1, 6) day' -c "SELECT itemsets.refresh('s')" \
  -c 'GRANT SELECT ON s_top_k TO reader' -c 'DELETE FROM orders WHERE day < 4'
expected=$(sql -c "$history")
# A small value, one that is stored out of line, and that one compressed.
sql -c "$archive" -c 'INSERT INTO archive SELECT 1, itemsets.collect(id, sku, amount) FROM sales' \
  -c 'INSERT INTO archive SELECT 2, itemsets.collect(md5((n / 6)::text), n % 30, n / 7.0) FROM generate_series(1, 3000) n' \
  -c 'INSERT INTO archive SELECT 3, itemsets.compress(b) FROM archive WHERE id = 2'
expected_lines=$(sql -c "$archived")

# The database's owner needs no grant to dump it.
sql -c 'CREATE ROLE keeper LOGIN IN ROLE owner' -c 'ALTER DATABASE shop OWNER TO keeper' \
  -c 'ALTER TABLE archive OWNER TO keeper'
createdb plain
pg_dump -U keeper | sql -d plain
PGDATABASE=plain check_copy

pg_dump -Fd -f "$SANDBOX/dump"
createdb parallel
pg_restore -j 2 --exit-on-error -d parallel "$SANDBOX/dump"
PGDATABASE=parallel check_copy
pg_restore --clean --single-transaction -d parallel "$SANDBOX/dump"
PGDATABASE=parallel check_copy

# A copy of the schema alone is a working stream.
createdb bare
pg_dump --schema-only | sql -d bare
sql -d bare -c 'INSERT INTO products VALUES (1, 1)' -c 'SELECT sell(1)'
PGDATABASE=bare await "$stored"
PGDATABASE=bare expect 't|9' "SELECT is_right(), count(*) FROM pg_trigger WHERE tgname ~ '^itemsets'"

server_init_standby standby main
server_start standby
on_server standby expect "$expected" "$history"
sql -c "SELECT itemsets.alter_stream('s', refresh => 'manual')" -c "SELECT itemsets.refresh('s')" \
  -c 'UPDATE lines SET quantity = quantity + 1 WHERE order_id = 60'
on_server standby await 'SELECT pending_baskets = 1 FROM itemsets.streams'
on_server standby expect t 'SELECT is_right()'
[[ $(on_server standby sql -c "SELECT itemsets.refresh('s')" 2>&1) == *'a stream on a standby'* ]] ||
  fail 'a refresh on a standby does not name the cause'
sql -c 'UPDATE lines SET quantity = quantity - 1 WHERE order_id = 60' \
  -c "SELECT itemsets.alter_stream('s', refresh => 'background')"
on_server standby await "SELECT refresh = 'background' FROM itemsets.streams"
server_control standby promote
on_server standby check_copy
server_stop standby

# The subscriber has a stream of its own, which the publisher's does not touch.
server_init subscriber
server_start subscriber
on_server subscriber create_database shop
on_server subscriber sql -f test/cluster/stream_shop.sql -c 'TRUNCATE products' -c "$archive" -c 'SELECT follow()'
sql -c 'CREATE PUBLICATION everything FOR ALL TABLES'
on_server subscriber sql -c "CREATE SUBSCRIPTION shop CONNECTION 'host=$PGHOST dbname=shop' PUBLICATION everything"
on_server subscriber await "SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel"
sql -c 'SELECT sell(6, 3)' -c 'UPDATE orders SET paid = false WHERE id % 7 = 0' -c "SELECT itemsets.refresh('s')" \
  -c 'SELECT sell(5)'
on_server subscriber await "SELECT count(*) = $(sql -c 'SELECT count(*) FROM lines') FROM lines"
on_server subscriber await "$stored"
on_server subscriber expect '1|t' 'SELECT count(*), is_right() FROM itemsets.streams'
on_server subscriber expect "$expected_lines" "$archived"
on_server subscriber expect 0 'SELECT count(*) FROM s_top_k_history WHERE window_start < 4'
on_server subscriber sql -c 'DROP SUBSCRIPTION shop'
server_stop subscriber

expected=$(sql -c "$history")
for database in plain parallel bare; do dropdb --force "$database"; done
server_stop main
old_bindir=$(dirname "$(command -v pg_upgrade)")
[[ -z ${UPGRADE_PG_CONFIG-} ]] || PG_CONFIG=$UPGRADE_PG_CONFIG sandbox_install
server_init upgraded
(cd "$SANDBOX" && as_server_user pg_upgrade --no-sync -b "$old_bindir" -d "$(server_data main)" \
  -D "$(server_data upgraded)")
server_start upgraded
on_server upgraded check_copy
