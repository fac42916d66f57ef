SET client_min_messages = warning;

CREATE TABLE products (sku int PRIMARY KEY, price numeric, note text);
CREATE TABLE orders (id int PRIMARY KEY, placed_at timestamptz, store text, status text, note text);
CREATE TABLE lines (order_id int, till int, sku int, quantity int, load int) PARTITION BY LIST ((order_id % 3));
CREATE TABLE lines_0 PARTITION OF lines FOR VALUES IN (0);
CREATE TABLE lines_1 PARTITION OF lines FOR VALUES IN (1);
CREATE TABLE lines_2 (load int, quantity int, sku int, till int, order_id int);
ALTER TABLE lines ATTACH PARTITION lines_2 DEFAULT;
CREATE VIEW sales AS
  SELECT o.id, o.placed_at, o.store, o.status, l.sku, l.quantity * p.price AS amount
  FROM orders o JOIN lines l ON l.order_id = o.id JOIN products p USING (sku);
INSERT INTO products SELECT sku, sku * 1.25 FROM generate_series(1, 7) sku;

SELECT itemsets.create_stream('daily', 'sales', 'id', 'sku', 'amount', 'placed_at', batch_interval => '1 day',
  window_size => 2, time_zone => 'Europe/London', filter => $$status = 'paid'$$, group_by => 'store', k => 5,
  basket_columns => '{orders.id, lines.order_id}', keep_history => 3, refresh => 'manual');
SELECT itemsets.create_stream('counted', 'sales', 'id', 'sku', 'amount', 'placed_at', batch_baskets => 3,
  window_size => 3, k => 5, min_size => 2, basket_columns => '{orders.id, lines.order_id}', keep_history => 3,
  refresh => 'manual');
SELECT itemsets.create_stream('loaded', 'lines', 'ROW(order_id, till)', 'sku', 'quantity', 'load',
  window_size => 3, complete_batches => true, k => 5, keep_history => 2);
SELECT itemsets.create_stream('ever', 'lines', 'order_id / 2', 'sku', 'quantity', 'load', k => 5,
  keep_history => 2, refresh => 'manual');

-- Each stream's window, without the stream. Cuts by count depend on when they were stored, so those bounds
-- are the stream's own.
CREATE VIEW daily_bounds AS
  SELECT (day - 1)::timestamp AT TIME ZONE 'Europe/London' AS low,
         (day + 1)::timestamp AT TIME ZONE 'Europe/London' AS high
  FROM (SELECT max((placed_at AT TIME ZONE 'Europe/London')::date) AS day
        FROM sales WHERE status = 'paid' AND placed_at < now()) d;
CREATE VIEW daily_truth AS
  SELECT store AS group_key, low, high, itemsets.collect(id, sku, amount) AS b, 1 AS min_size
  FROM sales, daily_bounds WHERE status = 'paid' AND placed_at >= low AND placed_at < high GROUP BY 1, 2, 3;
CREATE VIEW counted_truth AS
  SELECT NULL::text AS group_key, window_start AS low, window_end AS high, 2 AS min_size,
         (SELECT itemsets.collect(id, sku, amount) FROM sales
          WHERE placed_at >= coalesce(window_start, '-infinity') AND placed_at < coalesce(window_end, 'infinity')) AS b
  FROM counted_stats;
CREATE VIEW loaded_truth AS
  SELECT NULL::text AS group_key, low, high, itemsets.collect(ROW(order_id, till), sku, quantity) AS b, 1 AS min_size
  FROM lines, (SELECT min(load) AS low, max(load) AS high
               FROM (SELECT DISTINCT load FROM lines WHERE load IS NOT NULL ORDER BY 1 DESC LIMIT 4) l) w
  WHERE load >= low AND load < high GROUP BY low, high;
CREATE VIEW ever_truth AS
  SELECT NULL::text AS group_key, NULL::int AS low, NULL::int AS high,
         itemsets.collect(order_id / 2, sku, quantity) AS b, 1 AS min_size
  FROM lines WHERE load IS NOT NULL;

CREATE TABLE day_lengths (hours numeric);

\ir stream_checks.sql

CREATE PROCEDURE compare(stream text) LANGUAGE plpgsql AS $$
DECLARE
  top text := format('%s_truth, itemsets.top_k(b, 5, min_size) t', stream);
BEGIN
  CALL assert_same(
    format('SELECT group_key, window_start, window_end, rank, itemset, utility, support, utility_share, lift
            FROM %s_top_k', stream),
    'SELECT group_key, low, high, rank, items::text, utility, support, utility_share, lift FROM ' || top);
  CASE pick(1, 8)
  WHEN 1 THEN CALL assert_same(
    format('SELECT group_key, rank, item::text, utility, confidence FROM %s_top_k_items', stream),
    format('SELECT group_key, rank, i.* FROM %s, itemsets.inspect(b, t.items) i', top));
  WHEN 2 THEN CALL assert_same(
    format('SELECT group_key, basket_count, closed_itemsets, mean_support, line_count, utility FROM %s_stats
            WHERE basket_count > 0', stream),
    format('SELECT group_key, s.basket_count, closed_itemsets, mean_support, line_count, utility
            FROM %s_truth, itemsets.support_stats(b) s, itemsets.describe(b) WHERE b IS NOT NULL', stream));
  WHEN 3 THEN CALL assert_same(
    format('SELECT group_key, rank, itemset, support, min_support FROM %s_events', stream),
    format('SELECT group_key, rank, items::text, support, min_support
            FROM %s_truth, itemsets.events(b, ''mean'', 100)', stream));
  ELSE NULL;
  END CASE;
END $$;

CREATE PROCEDURE compare_all() LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('TimeZone', (ARRAY['UTC', 'Asia/Kathmandu', 'America/Los_Angeles'])[pick(1, 3)], false),
          set_config('DateStyle', (ARRAY['ISO', 'German', 'SQL, DMY'])[pick(1, 3)], false);
  CALL compare('daily');
  CALL compare('counted');
  CALL compare('loaded');
  CALL compare('ever');
END $$;

-- A refresh only stores what a read computes.
CREATE PROCEDURE refresh_and_compare(stream text) LANGUAGE plpgsql AS $$
DECLARE
  query text := format('SELECT array_agg(h ORDER BY h)::text FROM (
    SELECT group_key, window_start, window_end, is_full, rank, itemset, trim_scale(utility), previous_rank
    FROM %s_top_k_history) h', stream);
  computed text;
  stored text;
BEGIN
  EXECUTE query INTO computed;
  PERFORM itemsets.refresh(stream);
  EXECUTE query INTO stored;
  IF computed IS DISTINCT FROM stored THEN RAISE E'history of %:\n%\n%', stream, computed, stored; END IF;
END $$;

CREATE PROCEDURE change(newest int, clock timestamptz) LANGUAGE plpgsql AS $$
DECLARE
  recent int := newest - pick(1, 15);
  today int := newest / 8;
  file text := current_setting('data_directory') || '/lines.copy';
  kind int := pick(1, 100);
BEGIN
  INSERT INTO orders SELECT newest, clock - CASE pick(1, 12) WHEN 1 THEN pick(1, 90) * interval '1 hour'
                                              WHEN 2 THEN '-200 years' WHEN 3 THEN NULL ELSE '0' END,
                            (ARRAY['north', 'south', NULL])[pick(1, 3)], 'paid';
  CASE
  WHEN kind <= 35 THEN
    INSERT INTO lines SELECT newest, nullif(pick(0, 30), 0) % 2, pick(1, 7), pick(-1, 5), today
    FROM generate_series(1, pick(1, 5));
  WHEN kind <= 42 THEN
    EXECUTE format('COPY (SELECT %s - pick(0, 3), 0, pick(1, 7), pick(1, 5), %s FROM generate_series(1, 6)) TO %L',
                   newest, today, file);
    EXECUTE format('COPY lines FROM %L', file);
  WHEN kind <= 47 THEN INSERT INTO lines VALUES (recent, 0, pick(1, 7), nullif(pick(0, 4), 0), today - pick(0, 4));
  WHEN kind <= 53 THEN UPDATE orders SET status = CASE status WHEN 'paid' THEN 'void' ELSE 'paid' END WHERE id = recent;
  WHEN kind <= 59 THEN UPDATE orders SET placed_at = clock - pick(-20, 70) * interval '1 hour' WHERE id = recent;
  WHEN kind <= 62 THEN UPDATE orders SET store = (ARRAY['north', 'east'])[pick(1, 2)], note = 'moved' WHERE id = recent;
  WHEN kind <= 67 THEN UPDATE lines SET order_id = order_id + 1 WHERE order_id = recent AND sku % 2 = 0;
  WHEN kind <= 70 THEN UPDATE products SET price = pick(-100, 900) / 100.0 WHERE sku = newest % 7 + 1;
  WHEN kind <= 73 THEN DELETE FROM lines WHERE order_id >= recent AND sku = newest % 7 + 1;
  WHEN kind <= 75 THEN DELETE FROM orders WHERE id > recent;
  WHEN kind <= 80 THEN
    MERGE INTO lines l USING (SELECT recent AS id, pick(1, 7) AS sku) m ON (l.order_id, l.sku) = (m.id, m.sku)
    WHEN MATCHED AND quantity > 3 THEN DELETE
    WHEN MATCHED THEN UPDATE SET quantity = quantity + 2
    WHEN NOT MATCHED THEN INSERT VALUES (m.id, 1, m.sku, 1, today);
  WHEN kind <= 83 THEN
    MERGE INTO lines USING (SELECT recent) m(id) ON order_id = m.id WHEN MATCHED THEN UPDATE SET order_id = newest;
  WHEN kind <= 88 THEN INSERT INTO lines_1 VALUES (abs(recent) / 3 * 3 + 1, 1, pick(1, 7), pick(1, 5), today);
  WHEN kind <= 92 THEN UPDATE lines_2 SET quantity = quantity + 1, load = load - 1 WHERE order_id >= recent;
  WHEN kind <= 94 THEN UPDATE orders SET id = -id WHERE id = recent;
  WHEN kind <= 98 THEN
    IF (SELECT relispartition FROM pg_class WHERE oid = 'lines_0'::regclass) THEN
      ALTER TABLE lines DETACH PARTITION lines_0;
      UPDATE lines_0 SET quantity = quantity + 1;
    ELSE
      DELETE FROM lines_2 WHERE order_id % 3 = 0;
      ALTER TABLE lines ATTACH PARTITION lines_0 FOR VALUES IN (0);
    END IF;
  WHEN kind = 99 THEN TRUNCATE lines_1;
  ELSE TRUNCATE lines;
  END CASE;
END $$;

CREATE PROCEDURE play(seed float8, first_day date, changes int) LANGUAGE plpgsql AS $$
DECLARE
  stream text;
BEGIN
  PERFORM setseed(seed);
  FOR step IN 0 .. changes - 1 LOOP
    IF step % 150 = 0 THEN TRUNCATE orders, lines, lines_0; END IF;
    BEGIN
      CALL change(step % 150 + 20, (first_day + step % 150 * interval '70 minutes') AT TIME ZONE 'UTC');
      IF pick(1, 10) = 1 THEN
        CALL compare_all();
        IF pick(1, 2) = 1 THEN PERFORM itemsets.refresh('daily'); END IF;
        RAISE SQLSTATE 'ZZ000';
      END IF;
    EXCEPTION WHEN SQLSTATE 'ZZ000' THEN NULL;
    END;
    IF pick(1, 2) = 1 THEN COMMIT; END IF;
    FOREACH stream IN ARRAY '{daily, counted, ever}'::text[] LOOP
      IF pick(1, 4) = 1 THEN CALL refresh_and_compare(stream); END IF;
    END LOOP;
    CALL compare_all();
    INSERT INTO day_lengths SELECT extract(epoch FROM high - low) / 3600 - 24 FROM daily_bounds;
    IF pick(1, 25) = 1 THEN ROLLBACK; ELSIF pick(1, 2) = 1 THEN COMMIT; END IF;
  END LOOP;
END $$;
