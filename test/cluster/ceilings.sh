#!/usr/bin/env bash
# A superuser's ceilings on memory and threads hold wherever they were set, whatever another role sets.
source test/support/cluster.sh

sql <<'END'
CREATE ROLE analyst LOGIN;
ALTER DATABASE shop OWNER TO analyst;
CREATE TABLE hungry AS SELECT itemsets.collect(n / 10, n) AS b FROM generate_series(1, 100000) n;
CREATE TABLE endless AS SELECT itemsets.collect(basket, item) AS b
FROM generate_series(1, 2000) basket, generate_series(1, 200) item WHERE hashint4(basket * 1000 + item) % 4 <> 0;
GRANT SELECT ON hungry, endless TO analyst;
-- Its caller does not load the library.
CREATE FUNCTION mine() RETURNS bigint LANGUAGE plpgsql PARALLEL SAFE
AS $$ BEGIN RETURN (SELECT count(*) FROM hungry, itemsets.top_k(b, 3)); END $$;
END
in_parallel='SET force_parallel_mode = on'
(($(sql -c 'SHOW server_version_num') < 160000)) || in_parallel='SET debug_parallel_query = on'
greedy='SET itemsets.max_memory = 1000000'

expect_memory_capped() {
  local -x PGUSER=analyst
  local lifted=(-c "$greedy" -c 'SET itemsets.memory_ceiling = 0')
  refused 53400 "$greedy; SELECT mine()"
  PGOPTIONS='-c itemsets.memory_ceiling=0' refused 53400 'SELECT mine()'
  PGOPTIONS='-c ITEMSETS.Memory_Ceiling=8GB' refused 53400 'RESET ALL; SELECT mine()'
  PGOPTIONS='-c itemsets.memory_ceiling=0' refused 53400 "$in_parallel; SELECT mine()"
  refused 53400 'SELECT mine()' "${lifted[@]}"
  refused 53400 "$in_parallel; SELECT mine()" "${lifted[@]}"
}

PGUSER=analyst expect 3 'SELECT mine()'

for holder in 'DATABASE shop' 'ROLE analyst' 'ROLE analyst IN DATABASE shop' 'ROLE ALL'; do
  sql -c "ALTER $holder SET itemsets.memory_ceiling = '256kB'"
  PGUSER=analyst sql -c 'ALTER DATABASE shop RESET ALL' -c 'ALTER ROLE analyst RESET ALL'
  expect_memory_capped
  sql -c "ALTER $holder RESET itemsets.memory_ceiling"
done

server_control main restart -o '-c itemsets.memory_ceiling=256kB'
expect_memory_capped
server_configure main "itemsets.memory_ceiling = '256kB'"
server_control main restart -o '-c jit=off'
expect_memory_capped

# The error says why raising itemsets.max_memory would not help.
message=$(psql -X -U analyst -c 'SELECT mine()' 2>&1 || true)
[[ $message == *'capped at 256 kB by itemsets.memory_ceiling'* ]] || fail "$message"
PGUSER=analyst refused 42501 'SELECT FROM itemsets.top_k(NULL, 1); SET itemsets.memory_ceiling = 0'
PGUSER=analyst refused 42501 'ALTER ROLE analyst SET itemsets.memory_ceiling = 0'

# A superuser may lift it, for a session or for a role.
PGOPTIONS='-c itemsets.memory_ceiling=0' expect 3 'SELECT mine()'
sql -c "ALTER ROLE analyst SET itemsets.memory_ceiling = '1GB'"
PGUSER=analyst PGOPTIONS='-c itemsets.memory_ceiling=0' expect 3 'SELECT mine()'

# expect_threads COUNT OPTIONS: of an analyst's search that would never end.
expect_threads() {
  local searching="FROM pg_stat_activity WHERE usename = 'analyst' AND query LIKE '%endless%'" threads
  PGOPTIONS=$2 sql -U analyst -c 'SET itemsets.max_threads = 5' \
    -c 'SELECT FROM endless, itemsets.top_k(b, 10, min_size => 20)' 2>/dev/null &
  threads="(SELECT count(*) FROM pg_ls_dir('/proc/' || pid || '/task'))"
  await "SELECT $threads >= $1 AND clock_timestamp() - query_start > '0.5 s' $searching"
  expect "$1" "SELECT $threads $searching"
  expect t "SELECT pg_terminate_backend(pid, 60000) $searching"
  wait
}

expect_threads 5 ''
sql -c "LOAD 'pg_itemsets'" -c 'ALTER SYSTEM SET itemsets.thread_ceiling = 3'
server_control main reload
await "SELECT current_setting('itemsets.thread_ceiling') = '3'"
expect_threads 3 ''
expect_threads 3 '-c itemsets.thread_ceiling=0'
