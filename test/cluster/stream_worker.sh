#!/usr/bin/env bash
# The background worker comes when it is needed, alone, and goes again; no answer depends on it.
source test/support/cluster.sh

workers="(SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'pg_itemsets worker')"
stored='SELECT pending_baskets = 0 FROM itemsets.streams'

sql -f test/cluster/stream_shop.sql -c 'SELECT sell(1, 5), follow()'
await "$stored"

# A burst of commits starts one worker, and the last commit is not missed.
most=$(for _ in {1..100}; do echo "SELECT sell(2) \\gset"$'\n'"SELECT $workers;"; done | sql | sort -n | tail -n 1)
((most <= 1)) || fail "$most workers ran at once"
await "$stored"

# It notifies of a changed answer, and of no other refresh.
heard=$(sql -c 'LISTEN itemsets' -c 'SELECT sell(3)' -c "SELECT itemsets.refresh('s')" -c 'SELECT sell(-9)' \
  -c "SELECT itemsets.refresh('s')" | grep -c 'notification "itemsets" with payload "s"')
((heard == 1)) || fail "$heard notifications"

# An error is recorded, and is gone with its cause.
sql -c 'INSERT INTO lines (order_id, sku, quantity) SELECT max(id), 4, 2000000000 FROM orders WHERE day = 3'
setbacks='(SELECT count(*) FROM itemsets.stream_store WHERE shelf = 104)'
await "SELECT last_error = 'integer out of range' AND $setbacks = 1 FROM itemsets.streams"
sql -c 'DELETE FROM lines WHERE quantity > 1000'
await "SELECT last_error IS NULL AND $setbacks = 0 FROM itemsets.streams"

# Nothing announces these changes, until someone reads.
sql -c 'BEGIN' -c 'SELECT sell(4)' -c "PREPARE TRANSACTION 'sale'"
server_control main restart -m immediate
expect t 'SELECT is_right()'
sql -c "COMMIT PREPARED 'sale'"
expect t 'SELECT is_right()'
await "$stored"
sql -c 'TRUNCATE lines'
expect t 'SELECT is_right()'
await "$stored"

# A worker that is ended is replaced.
sql -c 'SELECT sell(5)'
await "SELECT $workers = 1"
sql -c "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE backend_type = 'pg_itemsets worker'"
sql -c 'SELECT sell(6)'
await "$stored"

# It does not hold up DROP DATABASE.
create_database brief
sql -d brief -f test/cluster/stream_shop.sql -c 'SELECT follow(), sell(1)'
await "SELECT count(*) = 1 FROM pg_stat_activity WHERE backend_type = 'pg_itemsets worker' AND datname = 'brief'"
dropdb brief

# A refresh may take longer than the database allows its users.
if (($(sql -c 'SHOW server_version_num') >= 170000)); then
  create_database hurried
  sql -d hurried <<'SQL'
ALTER DATABASE hurried SET transaction_timeout = '1s';
CREATE TABLE sales AS SELECT 1 AS n;
CREATE FUNCTION slowly(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1.1); RETURN n; END';
SELECT itemsets.create_stream('slow', 'sales', 'n', 'n', 'slowly(n)', 'n');
SQL
  PGDATABASE=hurried await 'SELECT refreshed_at IS NOT NULL FROM itemsets.streams'
fi

# With no slot for it, sales and reads go on, and a refresh by hand works.
server_configure main 'max_worker_processes = 0'
server_control main restart
sql -c 'SELECT sell(7, 3)'
expect '3|t' 'SELECT pending_baskets, is_right() FROM itemsets.streams'
sql -c "SELECT itemsets.refresh('s')"
expect '0|t' 'SELECT pending_baskets, is_right() FROM itemsets.streams'
