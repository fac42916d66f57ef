#!/usr/bin/env bash
# Immediate stops, and kills of a till, a refresh or the worker, under load. The window slides between them.
source test/support/busy_shop.sh

crashes() { grep -c 'terminated by signal 9' "$(server_log main)" || true; }

# kill_one NAME: by application name or backend type. It may end by itself first, so this tries again.
kill_one() {
  local before pid
  before=$(crashes)
  while (($(crashes) == before)); do
    pid=$(sql -c "SET statement_timeout = '1min'" -c "SELECT busy_process('$1')") || (($(crashes) > before))
    [[ -z $pid ]] || kill -KILL "$pid" || true
    sleep 0.05
  done
}

# As a shop runs it: a commit waits for the disk, and a fault may come meanwhile.
server_configure main 'fsync = on'
server_control main restart
expect on 'SHOW fsync'

create_shop
sql <<'SQL'
CREATE FUNCTION busy_process(name text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  busy int;
BEGIN
  WHILE busy IS NULL LOOP
    PERFORM pg_sleep(0.001), pg_stat_clear_snapshot();
    SELECT pid INTO busy FROM pg_stat_activity WHERE name IN (application_name, backend_type) AND state = 'active';
  END LOOP;
  RETURN busy;
END $$;
SQL

victims=(server till refresher 'pg_itemsets worker')
RANDOM=1
faults=$(rounds 4 100)
for ((day = 1; day <= faults; ++day)); do
  victim=${victims[day % 4]}
  # It would leave the worker nothing to do.
  [[ $victim == *worker ]] || keep_running refresher "SELECT itemsets.refresh('s');" >/dev/null
  open_tills "$day"
  sleep "0.0$((RANDOM % 10))"
  if [[ $victim == server ]]; then server_control main restart -m immediate; else kill_one "$victim"; fi
  await_lost_sessions
  expect_recovery
done
! grep -E 'PANIC|terminated by signal ([^9]|9[0-9])' "$(server_log main)" || fail 'a process crashed by itself'

# The comparison does notice a wrong answer.
sql -c 'DELETE FROM itemsets.stream_store WHERE shelf BETWEEN 2 AND 5'
expect 6 'SELECT count(*) FROM wrong_views()'
echo "$faults faults, $(crashes) of them kills; $(wc -l <"$receipts") acknowledged sales"
