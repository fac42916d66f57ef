#!/usr/bin/env bash
# One session slides a window 10,000 times. The stream's storage and the session's memory stay flat.
source test/support/busy_shop.sh

create_shop
sql <<'SQL'
SELECT itemsets.alter_stream('s', refresh => 'manual');
CREATE TABLE samples (slides int, stored_rows bigint, disk_bytes bigint, context_bytes bigint, process_bytes bigint);

CREATE PROCEDURE slide(first_day int, last_day int) LANGUAGE plpgsql AS $$
BEGIN
  FOR day IN first_day .. last_day LOOP
    PERFORM sell(day, 5);
    COMMIT;
    PERFORM itemsets.refresh('s');
    COMMIT;
  END LOOP;
END $$;

CREATE PROCEDURE sample(slides int) LANGUAGE sql AS $$
  INSERT INTO samples SELECT slides,
    (SELECT count(*) FROM itemsets.stream_store) + (SELECT count(*) FROM itemsets.stream_log),
    (SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relnamespace = 'itemsets'::regnamespace AND relkind = 'r'),
    (SELECT sum(total_bytes) FROM pg_backend_memory_contexts),
    1024 * substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')::bigint
$$;
SQL

# VACUUM stands in for autovacuum, which goes by the clock.
slides=$(rounds 200 10000)
step=$(rounds 20 100)
for ((day = step; day <= slides; day += step)); do
  echo "CALL slide($((day - step + 1)), $day); CALL sample($day); VACUUM ANALYZE orders, lines;"
  echo 'VACUUM (INDEX_CLEANUP ON) itemsets.stream_store, itemsets.stream_log;'
done | sql
expect_right_views

sql -c "SELECT * FROM samples WHERE slides % ($slides / 10) = 0"
expect 't|t|t|t' "
  SELECT max(late.stored_rows) = max(early.stored_rows), max(late.disk_bytes) < 1.25 * max(early.disk_bytes),
         max(late.context_bytes) < max(early.context_bytes) + 2 ^ 20,
         max(late.process_bytes) < max(early.process_bytes) + 2 ^ 21
  FROM samples early, samples late WHERE early.slides <= $slides * 0.4 AND late.slides > $slides * 0.8"
