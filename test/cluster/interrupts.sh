#!/usr/bin/env bash
# A search that would never end stops on a timeout or on termination, with its threads, and the server lives.
source test/support/cluster.sh

sql -c "CREATE TABLE endless AS SELECT itemsets.collect(basket, item) AS b
        FROM generate_series(1, 2000) basket, generate_series(1, 200) item WHERE hashint4(basket * 1000 + item) % 4 <> 0"
search="SELECT count(*) FROM endless, itemsets.top_k(b, 10, min_size => 20)"
# A crash would restart every process.
checkpointer="SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"
before=$(sql -c "$checkpointer")

for settings in max_threads=1 max_threads=4 algorithm=vert_ds; do
  output=$(psql -XqAt -v VERBOSITY=sqlstate -c "SET itemsets.$settings" -c 'SET statement_timeout = 200' \
    -c "$search" -c "SELECT 'goes on'" 2>&1)
  [[ $output == $'ERROR:  57014\ngoes on' ]] || fail "$settings: $output"
done

PGAPPNAME=searcher sql -c 'SET itemsets.max_threads = 4' -c "$search" &
searcher=$!
searching="FROM pg_stat_activity WHERE application_name = 'searcher' AND query LIKE '%top_k%'"
await "SELECT clock_timestamp() - query_start > '0.3 s' $searching"
# An interrupt that is not a cancel is served, and the search goes on.
expect t "SELECT pg_log_backend_memory_contexts(pid) $searching"
await "SELECT pg_read_file('$(server_log main)') LIKE '%Grand total%'"
expect t "SELECT pg_terminate_backend(pid, 60000) $searching AND state = 'active'"
if wait "$searcher"; then fail "the search was not terminated"; fi
expect "$before" "$checkpointer"

# A slow search says once what would help, and goes on; a quick one leaves no timer behind.
count_notices() {
  PGOPTIONS='' psql -XqAt -c "SET itemsets.notice_after = $1" -c 'SET statement_timeout = 300' -c "$2" 2>&1 |
    grep -cE '^HINT: .*max_size.*min_support|^ERROR: .*timeout' || true
}
[[ $(count_notices 20 "$search") == 2 ]] || fail "a slow search did not send one notice"
[[ $(count_notices 0 "$search") == 1 ]] || fail "the notice cannot be turned off"
[[ $(count_notices 100 "SELECT itemsets.top_k(itemsets.collect(1, 1)); SELECT pg_sleep(0.15)") == 0 ]] ||
  fail "a quick search sent a notice"
