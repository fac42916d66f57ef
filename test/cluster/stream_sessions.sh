#!/usr/bin/env bash
# Streams of random definitions, each change read and stored by a new session, which amends the stored top-k.
source test/support/cluster.sh

sql -f test/cluster/stream_sessions.sql
for stream in $(seq "$(rounds 6 100)"); do
  echo "CALL open_shop($stream);"
  for step in $(seq 10); do
    printf '%s\n' '\c' "CALL change($stream, $step);" 'CALL compare_top_k();' '\c' 'CALL refresh_and_compare();'
  done
done | sql
