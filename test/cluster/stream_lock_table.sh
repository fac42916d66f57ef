#!/usr/bin/env bash
# A lock table that overflows keeps all spare shared memory until the next restart. Sales and reads go on without.
source test/support/cluster.sh

sql -f test/cluster/stream_shop.sql -c 'SELECT sell(1, 5), follow()'
server_control main restart
refused 53200 'SELECT count(pg_advisory_xact_lock(n)) FROM generate_series(1, 1000000) n'

sql -c 'SELECT sell(2)' -c 'SELECT sell(3)'
expect t 'SELECT is_right()'
sql -c "SELECT itemsets.alter_stream('s', max_staleness => '1 ms')" -c "SELECT itemsets.refresh('s')"
expect '0|t' 'SELECT pending_baskets, is_right() FROM itemsets.streams'

# Having gone without, a session still obeys a cancel.
message=$(sql -v VERBOSITY=sqlstate -c 'SELECT sell(4)' -c 'SET statement_timeout = 50' -c 'SELECT pg_sleep(5)' 2>&1) || true
[[ $message == *57014 ]] || fail "not cancelled: $message"
