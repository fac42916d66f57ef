#!/usr/bin/env bash
# A coordinator and two shards, joined by postgres_fdw, give the rows of one server while no line leaves its
# shard. Prints the bytes that cross the wire: scripts/with-postgres test/cluster/shards.sh
source test/support/cluster.sh
source test/support/loopback.sh

on_shard() { PGPORT=$(server_port "$1") on_server "$1" sql "${@:2}"; }

# One server with all the lines. Every seventh line lies in the other store, so baskets straddle the shards.
sql <<'END'
\i examples/demo/shop.sql
SELECT format('CALL trade(%L)', date '2025-06-02' + day) FROM generate_series(0, 8) day \gexec
CREATE TABLE all_sales AS
SELECT (receipt + (row_number() OVER () % 7 = 0)::int) % 2 + 1 AS store, * FROM sales;
CREATE EXTENSION postgres_fdw;
CREATE TABLE chain_sales (LIKE all_sales) PARTITION BY LIST (store);
CREATE TABLE chain_weeks (store int, baskets itemsets.baskets) PARTITION BY LIST (store);
CREATE TABLE chain_days (store int, day date, baskets itemsets.baskets) PARTITION BY LIST (store);
ALTER DATABASE shop SET enable_partitionwise_aggregate = on;
END

for store in 1 2; do
  shard=shard$store
  server_init "$shard"
  server_start_on_loopback "$shard"
  PGPORT=$(server_port "$shard") on_server "$shard" create_database shop
  on_shard "$shard" -v store="$store" -v password="$LOOPBACK_PASSWORD" <<'END' >/dev/null
CREATE TABLE sales (store bigint, receipt bigint, sold_at timestamp, product text, quantity int, margin numeric);
CREATE INDEX ON sales (receipt);
CREATE INDEX ON sales (sold_at);
SELECT itemsets.create_stream('weekly', source => 'sales', basket => 'receipt', item => 'product',
  utility => 'quantity * margin', order_by => 'sold_at', batch_interval => '1 day', window_size => 7,
  refresh => 'manual', keep_history => 1);
CREATE VIEW week AS SELECT :store AS store, itemsets.stream_baskets('public.weekly') AS baskets;
CREATE VIEW days AS
SELECT :store AS store, sold_at::date AS day, itemsets.collect(ROW(store, receipt), product, quantity * margin) AS baskets
FROM sales GROUP BY day;
CREATE ROLE coordinator LOGIN PASSWORD :'password';
GRANT SELECT ON sales, week, days TO coordinator;
END
  sql -c "COPY (SELECT * FROM all_sales WHERE store = $store) TO STDOUT" |
    on_shard "$shard" -c 'COPY sales FROM STDIN' -c "SELECT itemsets.refresh('weekly')" >/dev/null
  sql <<END
CREATE SERVER $shard FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '$(server_port "$shard")',
  dbname 'shop', extensions 'pg_itemsets', async_capable 'true');
CREATE USER MAPPING FOR postgres SERVER $shard OPTIONS (user 'coordinator', password '$LOOPBACK_PASSWORD');
CREATE FOREIGN TABLE sales_$store PARTITION OF chain_sales FOR VALUES IN ($store) SERVER $shard OPTIONS (table_name 'sales');
CREATE FOREIGN TABLE week_$store PARTITION OF chain_weeks FOR VALUES IN ($store) SERVER $shard OPTIONS (table_name 'week');
CREATE FOREIGN TABLE days_$store PARTITION OF chain_days FOR VALUES IN ($store) SERVER $shard OPTIONS (table_name 'days');
ANALYZE sales_$store;
END
done

line='product, quantity * margin'
in_week="sold_at >= '2025-06-04'"
one_server="SELECT itemsets.collect(receipt, $line) FROM all_sales WHERE $in_week"
pulled="SELECT itemsets.collect(receipt, $line) FROM chain_sales WHERE $in_week"
pushed_down="SELECT itemsets.collect(b) FROM (
  SELECT itemsets.collect(receipt, $line) AS b FROM chain_sales WHERE $in_week GROUP BY store) stores"
from_streams='SELECT itemsets.collect(baskets) FROM chain_weeks'

answers() {
  sql -c "SELECT answer FROM ($1) value (b), LATERAL (
            SELECT t::text FROM itemsets.top_k(b, 50, min_size => 2) t
            UNION ALL SELECT itemsets.support_stats(b)::text
            UNION ALL SELECT e::text FROM itemsets.events(b, 'high') e
            UNION ALL (SELECT l::text FROM itemsets.lines(b) l ORDER BY 1)) a (answer)"
}

# same_rows ONE_SERVER SHARDED
same_rows() {
  answers "$1" >"$SANDBOX/expected"
  answers "$2" | diff "$SANDBOX/expected" - || fail "other rows from: $2"
  (($(wc -l <"$SANDBOX/expected") > 1000)) || fail "too few rows to tell: $1"
}

# rows_fetched QUERY: by all the foreign scans of its plan.
rows_fetched() {
  sql -v plan="$(sql -c "EXPLAIN (ANALYZE, FORMAT JSON) $1")" <<'END'
SELECT sum((scan->>'Actual Rows')::numeric * (scan->>'Actual Loops')::numeric)::bigint
FROM jsonb_path_query(:'plan', 'strict $.** ? (@."Node Type" == "Foreign Scan")') scan;
END
}

# bytes_fetched QUERY: the kernel's count, read while the session still holds its connections.
bytes_fetched() {
  sql -o /dev/null -c "$1" \
    -c "\\! ss -Htin state established dport = :$(server_port shard1) or dport = :$(server_port shard2)" |
    grep -oP 'bytes_received:\K\d+' | awk '{ sum += $1 } END { print sum }'
}

lines=$(sql -c "SELECT count(*) FROM all_sales WHERE $in_week")
[[ $(rows_fetched "$pulled") == "$lines" ]] || fail "without GROUP BY, every line should cross"
pulled_bytes=$(bytes_fetched "$pulled")
echo "pulled: $lines lines, $pulled_bytes bytes"

for way in pushed_down from_streams; do
  same_rows "$one_server" "${!way}"
  [[ $(rows_fetched "${!way}") == 2 ]] || fail "$way: more than one row for each shard crossed"
  bytes=$(bytes_fetched "${!way}")
  echo "$way: 2 values, $bytes bytes"
  ((bytes * 3 < pulled_bytes)) || fail "$way: too many bytes"
done
[[ $(sql -c "EXPLAIN (VERBOSE) $pushed_down" | grep -c 'Remote SQL: SELECT .*itemsets.collect(') == 2 ]] ||
  fail "the shards do not run collect"

# A composite key is built by a view on the shard.
same_rows "SELECT itemsets.collect(ROW(store, receipt), $line) FROM all_sales WHERE $in_week" \
  "SELECT itemsets.collect(baskets) FROM chain_days WHERE day >= '2025-06-04'"

# A change shows on the coordinator before the shard's stream has stored it.
correction="SET quantity = quantity + 5 WHERE store = 2 AND product = 'Tea'"
sql -c "UPDATE all_sales $correction"
on_shard shard2 -c "UPDATE sales $correction"
same_rows "$one_server" "$from_streams"

# A shard that is down is an error, never a smaller answer.
server_stop shard2
if sql -c "$from_streams" >/dev/null 2>"$SANDBOX/error"; then fail "an answer without one shard"; fi
grep -q 'could not connect to server "shard2"' "$SANDBOX/error" || fail "$(<"$SANDBOX/error")"
