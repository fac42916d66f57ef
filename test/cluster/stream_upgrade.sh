#!/usr/bin/env bash
# What 0.1.0 stored comes whole through both ways to this version, and through a new dump after either.
source test/support/cluster.sh

released=${SHARED:-../shared}/released
release_commit=bf39298

check() { psql -XqAt -v ON_ERROR_STOP=1 -f "$released/check.sql" | diff "$released/0.1.0.out" - || fail "$1 reads differently"; }
members() {
  sql -c "SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
          WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'pg_itemsets') AND deptype = 'e' ORDER BY 1"
}
fresh_members=$(members)

# A user's own objects, which the update must leave alone.
build_on_it() {
  sql <<'SQL'
CREATE VIEW own_top_k AS SELECT items, utility FROM days, itemsets.top_k(plain, 1);
CREATE VIEW own_streams AS SELECT name, last_error FROM itemsets.streams;
CREATE FUNCTION own_refresh() RETURNS boolean RETURN itemsets.refresh('counted');
REVOKE EXECUTE ON FUNCTION itemsets.create_stream, itemsets.rebuild FROM PUBLIC;
SQL
}

check_whole() {
  check "$1"
  [[ $(members) == "$fresh_members" ]] || fail "$1: the extension has other members than a new one"
  expect 't|t|2|f|f' "SELECT (SELECT count(*) > 0 FROM own_top_k), own_refresh(),
                        (SELECT count(*) FROM own_streams WHERE last_error IS NULL),
                        has_function_privilege('public', 'itemsets.create_stream'::regproc, 'EXECUTE'),
                        has_function_privilege('public', 'itemsets.rebuild'::regproc, 'EXECUTE')"
  await "SELECT bool_and(pending_baskets = 0) FROM itemsets.streams"
  check "$1, refreshed,"
}

check_with_copy() {
  check_whole "$1"
  createdb "${1}_copy"
  pg_dump | sql -d "${1}_copy"
  PGDATABASE=${1}_copy check_whole "a dump of $1"
}

[[ -f $released/0.1.0.sql.xz ]] || skip "there is no dump in $released"

createdb from_dump
export PGDATABASE=from_dump
sql -c "CREATE EXTENSION pg_itemsets VERSION '0.1.0'"
xz -dc "$released/0.1.0.sql.xz" | grep -vx 'CREATE SCHEMA itemsets;' | sql
build_on_it
refused 55000 'TABLE weekly_top_k'
sql -c 'ALTER EXTENSION pg_itemsets UPDATE'
check_with_copy from_dump

# In place, with the released library, which takes minutes to build.
[[ ${THOROUGH-} == 1 ]] || exit 0
bindir=$(dirname "$(command -v pg_config)")
export PG_CONFIG=${bindir#"$SANDBOX/install"}/pg_config
install_from() { (umask 022 && make -s -C "$1" -j"$(nproc)" install DESTDIR="$SANDBOX/install" PG_CONFIG="$PG_CONFIG"); }
mkdir -p build/released
[[ -f build/released/Makefile ]] || git archive "$release_commit" | tar -x -C build/released
install_from build/released
server_control main restart

createdb in_place
export PGDATABASE=in_place
xz -dc "$released/0.1.0.sql.xz" | sql
expect 0.1.0 "SELECT extversion FROM pg_extension WHERE extname = 'pg_itemsets'"
check 0.1.0
build_on_it
sql <<'SQL'
CREATE ROLE shop;
CREATE SCHEMA shop AUTHORIZATION shop;
GRANT EXECUTE ON FUNCTION itemsets.create_stream TO shop;
SET ROLE shop;
CREATE TABLE shop.sales (receipt serial PRIMARY KEY, sku text, sold_on date DEFAULT '2024-01-01');
SELECT itemsets.create_stream('shop.live', 'shop.sales', 'receipt', 'sku', order_by => 'sold_on');
SELECT itemsets.create_stream('shop.paused', 'shop.sales', 'receipt', 'sku', order_by => 'sold_on', min_utility => -1);
SELECT itemsets.suspend('shop.paused');
SELECT itemsets.create_stream('shop.clocked', 'shop.sales', 'receipt', 'sku', order_by => 'sold_on',
                              filter => $$sold_on < 'now'::text::date$$);
SQL

# One till keeps the connection that has loaded the old library, and the other connects for each sale.
sale="INSERT INTO shop.sales (sku) VALUES ('tea')"
till() { pgbench -n -R 50 -T 12 "$@" -f - <<<"$sale" >/dev/null; }
build all
till &
steady=$!
till -C &
reconnecting=$!
sleep 1
install_from .
sleep 1
said=$(sql -c 'ALTER EXTENSION pg_itemsets UPDATE' 2>&1) || fail "$said"
[[ $said == *'stream shop.clocked is suspended'* ]] || fail "a stream that is now refused went unmentioned: $said"
kill -0 "$steady" || fail 'the tills closed before the update'
wait "$steady" || fail 'a sale failed on an old connection'
wait "$reconnecting" || fail 'a sale failed on a new connection'

sql -c "SET ROLE shop" -c "SELECT itemsets.resume('shop.paused')"
sold=$(sql -c 'SELECT count(*) FROM shop.sales')
expect "$sold|$sold" 'SELECT l.support, p.support FROM shop.live_top_k l, shop.paused_top_k p'
expect t "SELECT has_function_privilege('shop', 'itemsets.create_stream'::regproc, 'EXECUTE')"
sql -c 'DROP SCHEMA shop CASCADE'
check_with_copy in_place
