#!/usr/bin/env bash
# Passes on four postgres_fdw shards give the rows of one server, while little crosses the wire. Prints the bytes
# that do: scripts/with-postgres test/cluster/over_shards.sh
source test/support/cluster.sh
source test/support/loopback.sh

shards=(1 2 3 4)
on_shard() { PGPORT=$(server_port "shard$1") on_server "shard$1" sql "${@:2}"; }

# Each shard's keys are in a range of its own, within which its batches take turns.
sql <<'END'
CREATE TABLE all_days AS
SELECT shard, current_date - day AS day, (
  SELECT itemsets.collect(shard * 1000000 + receipt * 10 + day, item, (item * 37 + shard * 11) % 900 - 20)
  FROM generate_series(1, 8000) receipt,
       LATERAL (SELECT shard + (400 ^ (abs(hashint4((receipt * 10 + day) * 50 + line * 4 + shard)) / 2.0::float8 ^ 31))::int
                FROM generate_series(1, 2 + receipt % 9) line
                UNION ALL SELECT 300 + receipt % 5 * 2 + part FROM generate_series(0, 1) part WHERE receipt % 31 < shard
               ) line (item)) AS baskets
FROM generate_series(1, 4) shard, generate_series(0, 9) day;
CREATE EXTENSION postgres_fdw;
CREATE TABLE chain_days (LIKE all_days) PARTITION BY LIST (shard);
CREATE ROLE analyst LOGIN;
GRANT SELECT ON chain_days TO analyst;
END

for shard in "${shards[@]}"; do
  server_init "shard$shard"
  server_start_on_loopback "shard$shard"
  PGPORT=$(server_port "shard$shard") on_server "shard$shard" create_database shop
  on_shard "$shard" -c 'CREATE TABLE days (shard int, day date, baskets itemsets.baskets)' \
    -c "CREATE ROLE coordinator LOGIN PASSWORD '$LOOPBACK_PASSWORD'" -c 'GRANT SELECT ON days TO coordinator'
  sql -c "COPY (SELECT * FROM all_days WHERE shard = $shard) TO STDOUT" | on_shard "$shard" -c 'COPY days FROM STDIN'
  # Its columns come in another order than the parent's.
  sql <<END
CREATE SERVER shard$shard FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1',
  port '$(server_port "shard$shard")', dbname 'shop', extensions 'pg_itemsets', async_capable 'true');
CREATE USER MAPPING FOR PUBLIC SERVER shard$shard OPTIONS (user 'coordinator', password '$LOOPBACK_PASSWORD', password_required 'false');
CREATE FOREIGN TABLE days_$shard (baskets itemsets.baskets, day date, shard int) SERVER shard$shard OPTIONS (table_name 'days');
ALTER TABLE chain_days ATTACH PARTITION days_$shard FOR VALUES IN ($shard);
END
done
sql -c 'ANALYZE days_1, days_2' \
  -c 'CREATE VIEW all_shards AS TABLE days_1 UNION ALL TABLE days_2 UNION ALL TABLE days_3 UNION ALL TABLE days_4'

top_k='20, min_size => 2, max_size => 4'
over() { echo "SELECT * FROM itemsets.$1_over(\$\$$2\$\$, $3)"; }

# same_rows FUNCTION ARGUMENTS QUERY [CONDITION]
same_rows() {
  sql -c "SELECT * FROM itemsets.$1((SELECT itemsets.collect(baskets) FROM all_days WHERE ${4-true}), $2)" >"$SANDBOX/expected"
  (($(wc -l <"$SANDBOX/expected") >= 4)) || fail "too few rows to tell: $*"
  sql -c "SET itemsets.max_memory = '32MB'" -c "$(over "$1" "$3 WHERE ${4-true}" "$2")" | diff "$SANDBOX/expected" - ||
    fail "other rows from: $*"
}

# The kernel's count, read while the session still holds its connections.
bytes_fetched() {
  local shard ports=''
  for shard in "${shards[@]}"; do ports+="${ports:+ or }dport = :$(server_port "shard$shard")"; done
  sql -o /dev/null -c "$1" -c "\\! ss -Htin state established $ports" |
    grep -oP 'bytes_received:\K\d+' | awk '{ sum += $1 } END { print sum }'
}

stored=$(sql -c 'SELECT sum(pg_column_size(baskets)) FROM all_days')
recent='day > current_date - 100'
for source in chain_days all_shards; do
  same_rows top_k "$top_k" "SELECT baskets FROM $source" "$recent"
  bytes=$(bytes_fetched "$(over top_k "SELECT baskets FROM $source WHERE $recent" "$top_k")")
  echo "$source: $bytes of $stored stored bytes crossed"
  ((bytes * 10 < stored)) || fail "$source: too many bytes"
done
same_rows top_k '10, closed => true' 'SELECT baskets FROM chain_days' 'shard <> 2 AND day < current_date - 2'
same_rows bundles 4 'SELECT baskets FROM chain_days'
same_rows partners 2 'SELECT baskets FROM all_shards'
same_rows top_k 10 'SELECT baskets FROM (SELECT * FROM chain_days ORDER BY day, shard LIMIT 8) oldest' 'day < current_date - 7'

# A role needs its rights on what the query names, and on no partition.
[[ $(PGUSER=analyst sql -c "$(over top_k 'SELECT baskets FROM chain_days' "$top_k")" | wc -l) == 20 ]] ||
  fail 'the parent is not enough'
for source in all_shards days_1; do
  if PGUSER=analyst sql -c "$(over top_k "SELECT baskets FROM $source" 1)" 2>"$SANDBOX/error"; then fail "read $source"; fi
  grep -q "permission denied for .* $source" "$SANDBOX/error" || fail "$(<"$SANDBOX/error")"
done

# A basket that lies on two shards is one.
late="SELECT 2, current_date, itemsets.collect(1000010, item, 9000000) FROM generate_series(2, 3) item"
sql -c "INSERT INTO all_days $late"
on_shard 2 -c "INSERT INTO days $late"
same_rows top_k "$top_k" 'SELECT baskets FROM chain_days'

# A shard that dies in a pass gives an error, and the same session's next call works.
on_shard 3 <<'END'
ALTER TABLE days RENAME TO stored_days;
CREATE SEQUENCE reads;
CREATE FUNCTION survives() RETURNS boolean SECURITY DEFINER
  RETURN CASE WHEN (SELECT nextval('public.reads')) = 15 THEN pg_terminate_backend(pg_backend_pid()) ELSE true END;
CREATE VIEW days AS SELECT * FROM stored_days WHERE survives();
GRANT SELECT ON days TO coordinator;
END
call="SELECT count(*) FROM ($(over top_k 'SELECT baskets FROM chain_days' "$top_k")) answer"
[[ $(sql -v ON_ERROR_STOP=0 -c "$call" -c "$call" 2>"$SANDBOX/error") == 20 ]] || fail "$(<"$SANDBOX/error")"
grep -q 'ERROR' "$SANDBOX/error" || fail 'no shard died'
