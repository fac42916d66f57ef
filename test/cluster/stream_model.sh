#!/usr/bin/env bash
# Random changes to a shop, with every view compared with a from-scratch query after each.
source test/support/cluster.sh

sql -f test/cluster/stream_model.sql
# The clocks in London went forward on 31 March 2024, and back on 27 October.
sql -c "CALL play(seed => 0.1, first_day => '2024-03-27', changes => $(rounds 150 2500))"
sql -c "CALL play(seed => 0.2, first_day => '2024-10-23', changes => $(rounds 150 2500))"
expect t "SELECT bool_or(hours = 23) AND bool_or(hours = 25) FROM day_lengths"
