#!/usr/bin/env bash
# Writers, readers, refreshes and the worker, all at once.
source test/support/cluster.sh

sql -f test/cluster/stream_shop.sql -c 'SELECT follow()'
build/test/cluster/stream_stress_driver "$(rounds 250 4000)"
await 'SELECT pending_baskets = 0 FROM itemsets.streams'
expect t "SELECT is_right() AND itemsets.verify('s')"
