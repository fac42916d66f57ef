#!/usr/bin/env bash
# Rewriting the extension's tables moves their rows. No sale is lost when that happens in the middle of a refresh.
source test/support/cluster.sh

# Enough to mine that a refresh is mostly between its reading and its storing.
sql <<'SQL'
CREATE TABLE sales AS SELECT n / 14 AS receipt, abs(hashint4(n)) % 120 AS sku, 1 AS day FROM generate_series(1, 60000) n;
CREATE INDEX ON sales (receipt);
CREATE INDEX ON sales (day);
CREATE SEQUENCE receipts START 10000 INCREMENT 10;
SELECT itemsets.create_stream('s', 'sales', 'receipt', 'sku', order_by => 'day', min_size => 2, refresh => 'manual');
SELECT itemsets.refresh('s');
SQL

seconds=$(rounds 5 20)
repeat() {
  local end=$((SECONDS + seconds))
  while ((SECONDS < end)); do "$@"; done
}
# The log of changes is the one that every sale writes.
rewrite() {
  sql <<<"SELECT 'VACUUM FULL ' || oid::regclass FROM pg_class
          WHERE relnamespace = 'itemsets'::regnamespace AND relkind = 'r' AND (relname ~ 'log' OR random() < 0.1) \\gexec"
  sleep 0.1
}

repeat sql -c "SELECT itemsets.refresh('s')" >/dev/null &
refreshing=$!
repeat rewrite &
rewriting=$!
pgbench -n -R 200 -T "$seconds" -f - <<<"INSERT INTO sales VALUES (nextval('receipts'), 1, 1)" >/dev/null
wait "$refreshing"
wait "$rewriting"

expect "$(sql -c 'SELECT count(DISTINCT receipt) FROM sales')" 'SELECT basket_count FROM s_stats'
expect t "SELECT itemsets.verify('s')"
