-- Where windows lie, for each kind of batch, and what the views show of them.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
SET DateStyle = ISO;
SET TimeZone = 'UTC';
CREATE TABLE sales (basket int, item text, amount numeric, at timestamptz, load int, store text);
CREATE FUNCTION stream(name text, order_by text) RETURNS void
RETURN itemsets.create_stream(name, 'sales', 'basket', 'item', 'amount', order_by, k => 2, refresh => 'manual');

-- No rows, no window.
SELECT stream('s', 'at');
SELECT itemsets.alter_stream('s', batch_interval => '1 day', window_size => 2, time_zone => 'America/New_York');
SELECT count(*), itemsets.refresh('s'), itemsets.verify('s') FROM s_stats;
CREATE VIEW history AS
SELECT window_start, window_end, is_full, basket_count, utility FROM s_stats_history ORDER BY window_end;

-- 10 March had 23 hours. Empty days count, and a sale dated 2099 evicts nothing.
INSERT INTO sales (basket, item, amount, at) VALUES
  (1, 'a', 5, '2024-03-09 23:59-05'), (1, 'b', 1, '2024-03-09 23:59-05'), (2, 'b', 9, '2024-03-10 00:00-05'),
  (3, 'c', 2, '2024-03-13 12:00-04'), (4, 'z', 99, '2099-01-01'), (5, 'z', 99, 'infinity'),
  (6, NULL, 1, '2024-03-13 12:00-04'), (7, 'z', 99, NULL);
TABLE history;
SELECT itemsets.refresh('s');
SELECT window_end, rank, itemset, label, utility, previous_rank FROM s_top_k_history ORDER BY 1, 2;
SELECT pending_baskets, skipped_lines, future_lines, stored_bytes > 0, last_error FROM itemsets.streams;

-- A late sale reaches a past window only while its batch is in the current one, and a purge never does.
INSERT INTO sales (basket, item, amount, at) VALUES (8, 'a', 100, '2024-03-10 12:00'), (9, 'a', 1, '2024-03-12 12:00');
SELECT pending_baskets FROM itemsets.streams;
DELETE FROM sales WHERE at < '2024-03-12';
SELECT itemsets.refresh('s');
TABLE history;
SELECT itemsets.alter_stream('s', keep_history => 2);
TABLE history;

-- Weeks start on Monday, months follow the calendar, and an offset shifts either.
SELECT itemsets.alter_stream('s', batch_interval => '1 week', window_size => 1, keep_history => 1, time_zone => 'UTC');
TABLE history;
SELECT itemsets.alter_stream('s', batch_offset => '-1 day +04:00');
TABLE history;
SELECT itemsets.alter_stream('s', batch_interval => '3 months', batch_offset => '1 month');
TABLE history;

-- The hour that comes twice is two batches.
TRUNCATE sales;
INSERT INTO sales (basket, item, amount, at) VALUES (1, 'a', 1, '2024-11-03 01:30-04'), (2, 'a', 2, '2024-11-03 01:30-05');
SELECT itemsets.alter_stream('s', batch_interval => '1 hour', batch_offset => '0', keep_history => 5,
                             time_zone => 'America/New_York');
TABLE history;

-- By the clock, the window may be empty. A batch that is not over counts unless it has to be complete.
BEGIN;
SELECT itemsets.alter_stream('s', batch_interval => '1 day', anchor => 'clock', time_zone => 'UTC');
SELECT window_start = current_date, basket_count FROM s_stats;
INSERT INTO sales (basket, item, amount, at) VALUES (3, 'a', 4, now()), (4, 'a', 8, now() - interval '1 day');
SELECT window_start = current_date, utility FROM s_stats;
SELECT itemsets.alter_stream('s', anchor => 'data', complete_batches => true);
SELECT window_end = current_date, utility FROM s_stats;
ROLLBACK;

-- The clock alone moves a stored window.
SELECT itemsets.alter_stream('s', batch_interval => '100 ms', anchor => 'clock');
SELECT itemsets.refresh('s'), pg_sleep(0.1);
SELECT window_start <= now() AND now() < window_end FROM s_stats;

-- Zoneless types are local, and stay so for a reader elsewhere.
SELECT stream('d', 'at::date'), itemsets.alter_stream('d', batch_interval => '1 day', window_size => 1,
                                                      time_zone => 'Pacific/Honolulu');
SET TimeZone = 'Asia/Tokyo';
SELECT pg_typeof(window_start), window_start, window_end, utility FROM d_stats;
SET TimeZone = 'UTC';
DROP VIEW history;
SELECT itemsets.drop_stream('s'), itemsets.drop_stream('d');

-- By count. Equal values stay together, and a stored cut stays.
TRUNCATE sales;
INSERT INTO sales (basket, item, amount, load) SELECT n, 'a', 1, v FROM unnest('{10,20,20,30,40,50}'::int[]) WITH ORDINALITY u(v, n);
SELECT stream('s', 'load'), itemsets.alter_stream('s', batch_baskets => 2, window_size => 2);
CREATE VIEW history AS
SELECT window_start, window_end, is_full, basket_count FROM s_stats_history ORDER BY window_end;
SELECT itemsets.refresh('s');
TABLE history;
INSERT INTO sales (basket, item, amount, load) VALUES (7, 'a', 1, 35);
SELECT window_start, window_end, basket_count FROM s_stats;
INSERT INTO sales (basket, item, amount, load) VALUES (8, 'a', 1, 60);
SELECT itemsets.refresh('s');
INSERT INTO sales (basket, item, amount, load) VALUES (9, 'a', 1, 70);
SELECT window_start, window_end, basket_count FROM s_stats;
SELECT itemsets.alter_stream('s', complete_batches => true);
SELECT window_start, window_end, basket_count FROM s_stats;

-- By value, and the landmark window.
SELECT itemsets.alter_stream('s', batch_baskets => NULL, keep_history => 2);
TABLE history;
SELECT itemsets.alter_stream('s', window_size => NULL, complete_batches => false);
TABLE history;
SELECT itemsets.alter_stream('s', window_size => 500);
TABLE history;

-- A kept window whose batch has gone still takes its place in the history.
SELECT itemsets.refresh('s');
DELETE FROM sales WHERE load = 60;
TABLE history;
SELECT itemsets.refresh('s');
TABLE history;
DROP VIEW history;
SELECT itemsets.drop_stream('s');

-- Groups share one window. Labels are joined when a view is read.
TRUNCATE sales;
CREATE TABLE names (item varchar(5), name text);
INSERT INTO names VALUES ('t', 'Tea'), ('s', 'Scone');
INSERT INTO sales (basket, item, amount, load, store) VALUES
  (1, 't', 2, 1, 'north'), (1, 's', 3, 1, 'north'), (2, 'j', 1, 1, 'south'), (3, 't', 2, 2, 'north'),
  (3, 'j', 9, 2, 'north'), (4, 'x', 1, 2, NULL), (4, 'y', 1, 2, NULL), (4, 'z', 1, 2, NULL);
SELECT itemsets.create_stream('s', 'sales', 'basket', 'item', 'amount', 'load', window_size => 2, k => 3,
  group_by => 'store', item_labels => 'names', max_basket_size => 2, events_threshold => 'low', refresh => 'manual');
SELECT itemsets.refresh('s');
UPDATE names SET name = 'Green tea' WHERE item = 't';
SELECT group_key, rank, itemset, label, size, utility, support, previous_rank FROM s_top_k ORDER BY 1, 2;
SELECT rank, item, label, utility, confidence FROM s_top_k_items WHERE group_key = 'north' ORDER BY 1, 2;
SELECT label, support, is_new FROM s_events WHERE group_key = 'north' ORDER BY rank;
SELECT * FROM itemsets.lines(itemsets.stream_baskets('s', 'south'));
SELECT basket_count FROM itemsets.describe(itemsets.stream_baskets('s'));

-- A refresh stores only the groups that changed.
UPDATE sales SET amount = 4 WHERE store = 'south';
SELECT itemsets.refresh('s');
SELECT group_key, computed_at = max(computed_at) OVER () FROM s_stats ORDER BY 1;

-- Every view and column has a comment, and a type that any client knows.
SELECT count(DISTINCT c.oid), bool_and(obj_description(c.oid) IS NOT NULL AND col_description(c.oid, attnum) IS NOT NULL),
       bool_and(t.typnamespace = 'pg_catalog'::regnamespace AND t.typcategory <> 'A')
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
WHERE c.relname LIKE 's\_%' AND c.relkind = 'v';

-- max_staleness, and nothing else, lets a reader see the stored answer.
SELECT itemsets.alter_stream('s', max_staleness => '1 hour'), itemsets.refresh('s');
DELETE FROM sales WHERE basket = 1;
SELECT sum(basket_count) FROM s_stats;
SELECT itemsets.alter_stream('s', max_staleness => '1 ms'), itemsets.refresh('s');
DELETE FROM sales WHERE basket = 2;
SELECT pg_sleep(0.002);
SELECT sum(basket_count) FROM s_stats;
SELECT itemsets.drop_stream('s');

-- Each type as the basket key, the order and the group: three values, a refresh, then a change to two baskets.
CREATE DOMAIN code AS varchar(9) NOT NULL;
CREATE TABLE typed_results (type_name text, shown text);
DO $$
DECLARE
  t record;
BEGIN
  FOR t IN SELECT * FROM (VALUES
    ('int2', '{9, 10, 11}'), ('numeric', '{9.0, 10.50, 11}'), ('text', '{"", a''b, ç}'), ('char(3)', '{a, b, c}'),
    ('code', '{a, b, c}'), ('date', '{2024-01-01, 2024-01-09, 2024-01-10}'),
    ('timestamp', '{2024-01-01, 2024-01-01 00:00:00.000001, 2024-01-10}'),
    ('uuid', ARRAY[repeat('1', 32), repeat('2', 32), repeat('a', 32)]::text)) v(type_name, samples),
    unnest(ARRAY[NULL, 1]) batch_baskets
  LOOP
    EXECUTE format('CREATE TABLE typed AS SELECT v::%s, n::int FROM unnest(%L::text[]) WITH ORDINALITY u(v, n)',
                   t.type_name, t.samples);
    PERFORM itemsets.create_stream('t', 'typed', 'v', '1', 'n', 'v', batch_baskets => t.batch_baskets,
                                   group_by => 'v', window_size => 2, refresh => 'manual');
    COMMIT;
    PERFORM itemsets.refresh('t');
    UPDATE typed SET n = 10 * n WHERE n < 3;
    EXECUTE format($q$INSERT INTO typed_results
      SELECT %L, string_agg(format('%%s=%%s', group_key, utility), ' ' ORDER BY group_key)
                 || (SELECT ' pending ' || pending_baskets FROM itemsets.streams) FROM t_top_k$q$, t.type_name);
    DROP TABLE typed CASCADE;
  END LOOP;
END $$;
SELECT *, count(*) FROM typed_results GROUP BY 1, 2 ORDER BY 1, 2;
DROP TABLE typed_results;
DROP DOMAIN code;

-- Storage stays flat.
SELECT stream('s', 'load'), itemsets.alter_stream('s', window_size => 3, keep_history => 4, batch_baskets => 1);
CREATE TABLE sizes (load int, bytes bigint);
DO $$ BEGIN
  FOR n IN 100..160 LOOP
    INSERT INTO sales (basket, item, amount, load) VALUES (n, 'a', 1, n);
    COMMIT;
    PERFORM itemsets.refresh('s');
    INSERT INTO sizes SELECT n, stored_bytes FROM itemsets.streams;
  END LOOP;
END $$;
SELECT max(bytes) < 1.05 * min(bytes), (SELECT count(*) FROM itemsets.stream_log) FROM sizes WHERE load > 115;
DROP TABLE sales, names, sizes CASCADE;
DROP FUNCTION IF EXISTS stream;
