#!/usr/bin/env bash
# While the tills run, a dump is taken and a synchronous standby is read. Then the primary is lost, with a sale
# in doubt, and the standby takes over.
source test/support/busy_shop.sh

create_shop
primary=main
failovers=$(rounds 1 5)
for ((day = 1; day <= failovers; ++day)); do
  standby=standby$day
  server_init_standby "$standby" "$primary"
  server_start "$standby"
  sql -c "ALTER SYSTEM SET synchronous_standby_names = '*'" -c 'SELECT pg_reload_conf()' >/dev/null
  await "SELECT sync_state = 'sync' FROM pg_stat_replication"

  open_tills "$day"
  keep_running refresher "SELECT itemsets.refresh('s'), pg_sleep(0.05);" >/dev/null
  for _ in $(seq "$(rounds 3 20)"); do on_server "$standby" expect_right_views; done
  pg_dump -Fd -j 2 --no-sync -f "$SANDBOX/dump$day"
  sql -c 'BEGIN' -c "SELECT sell($day, 3)" -c "PREPARE TRANSACTION 'in doubt'"
  server_stop "$primary" immediate
  await_lost_sessions

  primary=$standby
  PGHOST=$(server_host "$primary")
  export PGHOST
  server_control "$primary" promote
  expect 1 "SELECT count(*) FROM pg_prepared_xacts WHERE gid = 'in doubt'"
  expect_recovery

  createdb restored
  pg_restore -j 2 --exit-on-error -d restored "$SANDBOX/dump$day"
  PGDATABASE=restored expect_right_views
  dropdb --force restored
done
echo "$failovers failovers; $(wc -l <"$receipts") acknowledged sales"
