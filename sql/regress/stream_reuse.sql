-- What a stream reuses from its last refresh never shows in its answers.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
CREATE TABLE sales (basket text, item text, price numeric, load int, store int DEFAULT 1);
-- Items that an array's text has to quote.
CREATE VIEW goods AS
SELECT * FROM unnest(ARRAY['tea', 'a,b', 'say "x"', 'back\slash', 'NULL', '', '{}', ' pad ', 'é', 'jam', 'bun', 'fig'])
  WITH ORDINALITY g(item, n);
CREATE PROCEDURE sell(first_basket int, last_basket int, load int) LANGUAGE sql AS $$
  INSERT INTO sales SELECT 'B' || b + 30000, item, n * (1 + b % 3), load, 1 + b % 2
  FROM generate_series(first_basket, last_basket) b, goods WHERE hashint8(b * 100 + n) % 3 = 0
$$;
-- Enough for a refresh to store reserves.
CALL sell(-12000, 600, 1);
CALL sell(601, 1200, 2);
CALL sell(1201, 1800, 3);
CALL sell(1801, 1810, 4);
SELECT itemsets.create_stream('s', 'sales', 'basket', 'item', 'price', 'load', window_size => 4, k => 40,
                              group_by => 'store', refresh => 'manual');
SELECT itemsets.refresh('s');

CREATE VIEW plain AS
SELECT store, itemsets.collect(basket, item, price) AS b FROM sales
WHERE load > (SELECT max(load) - 4 FROM sales) GROUP BY 1;
CREATE FUNCTION differences(shown text, expected text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  count bigint;
BEGIN
  EXECUTE format('WITH a AS (SELECT r::text FROM (%s) r), b AS (SELECT r::text FROM (%s) r)
                  SELECT count(*) FROM ((TABLE a EXCEPT ALL TABLE b) UNION ALL (TABLE b EXCEPT ALL TABLE a)) d
                  HAVING EXISTS (TABLE a)', shown, expected) INTO count;
  RETURN count;
END $$;
CREATE VIEW top_k_differences AS SELECT differences(
  'SELECT group_key, rank, itemset, label, size, utility, support, utility_share, support_share, lift FROM s_top_k',
  $$SELECT store, rank, items::text, array_to_string(items, ' + '), cardinality(items), utility, support,
           utility_share, support_share, lift FROM plain, itemsets.top_k(b, 40)$$) top_k;
CREATE VIEW all_differences AS SELECT top_k,
  differences('SELECT group_key, rank, item, utility, confidence FROM s_top_k_items',
              'SELECT store, rank, i.* FROM plain, itemsets.top_k(b, 40) t, itemsets.inspect(b, t.items) i') items,
  differences('SELECT group_key, closed_itemsets, mean_support, max_support, line_count, utility FROM s_stats',
              'SELECT store, closed_itemsets, mean_support, max_support, line_count, utility
               FROM plain, itemsets.support_stats(b) s, itemsets.describe(b) d') stats,
  differences('SELECT group_key, rank, itemset, utility, support, min_support FROM s_events',
              $$SELECT store, rank, items::text, utility, support, min_support
                FROM plain, itemsets.events(b, k => 100)$$) events
FROM top_k_differences;
TABLE all_differences;

-- A read amends the stored answers, and fetches no old batch: after a sale in one store, and a correction to
-- a basket in the other. The oldest batches are taken away for a moment, to tell.
INSERT INTO sales SELECT 'C0', item, 20, 4 FROM goods WHERE n IN (2, 3, 5);
UPDATE sales SET price = price + 1 WHERE basket = 'B31807';
CREATE FUNCTION amends() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM itemsets.stream_store WHERE ctid IN (SELECT ctid FROM itemsets.stream_store WHERE shelf = 102
                                                   ORDER BY length(record) DESC LIMIT 2);
  PERFORM FROM s_top_k, s_top_k_items LIMIT 1;
  RAISE SQLSTATE 'IS001';
EXCEPTION
  WHEN SQLSTATE 'IS001' THEN RETURN true;
  WHEN serialization_failure THEN RETURN false;
END $$;
\c
SELECT amends();
TABLE all_differences;

-- It mines after a sale in a finer unit that makes new leaders,
INSERT INTO sales SELECT 'C1', item, 200000.25, 4 FROM goods WHERE n IN (2, 3, 5);
\c
SELECT amends();
UPDATE sales SET price = price + 1 WHERE basket = 'B30007';
TABLE top_k_differences;
SELECT itemsets.refresh('s');
TABLE all_differences;
-- when leaders fall,
DELETE FROM sales WHERE basket = 'C1';
\c
TABLE top_k_differences;
SELECT itemsets.refresh('s');
-- and when a basket has lines in two batches.
INSERT INTO sales VALUES ('B30002', 'new', 900, 4, 1);
\c
TABLE all_differences;
DELETE FROM sales WHERE item = 'new';
SELECT itemsets.refresh('s');

-- A batch that filled bit by bit is stored as if it had come at once, when the next begins.
CALL sell(1811, 2200, 4);
SELECT itemsets.refresh('s');
CALL sell(2201, 2600, 4);
SELECT itemsets.refresh('s');
TABLE all_differences;
CALL sell(2601, 2610, 5);
SELECT itemsets.refresh('s');
TABLE all_differences;
SELECT count(*) AS pieces FROM itemsets.stream_store WHERE shelf = 102;

-- A sale in one store leaves the other's stored answer alone.
INSERT INTO sales VALUES ('C3', 'tea', 1, 5, 1);
SELECT itemsets.refresh('s');
SELECT group_key, computed_at = max(computed_at) OVER () FROM s_stats ORDER BY 1;
TABLE all_differences;
SELECT group_key, count(previous_rank) > 0 FROM s_top_k GROUP BY 1 ORDER BY 1;

-- Changed baskets beside a row with no key.
SET client_min_messages = warning;
CREATE TABLE numbered AS SELECT basket, 1 AS item, 1 AS load FROM generate_series(1, 9) basket;
SELECT itemsets.create_stream('n', 'numbered', 'basket', 'item', order_by => 'load', refresh => 'manual');
SELECT itemsets.refresh('n');
INSERT INTO numbered VALUES (3, 2, 1), (5, 2, 1), (NULL, 2, 1);
SELECT itemset, utility, support FROM n_top_k;
SELECT itemsets.refresh('n');
DELETE FROM numbered WHERE basket IN (3, 5, 6);
SELECT itemset, utility, support FROM n_top_k;

-- A stored answer that was damaged is an error, and a rebuild mends it.
SELECT itemsets.refresh('n');
UPDATE itemsets.stream_store SET record = substr(record, 1, 20) WHERE stream = '_n_stream'::regclass AND shelf = 2;
\c
SELECT itemset FROM n_top_k;
SELECT itemsets.rebuild('n');
SELECT itemset, utility, support FROM n_top_k;

-- A failed concurrent build leaves an empty, invalid index, which is the older one after the next REINDEX.
INSERT INTO sales VALUES ('C5', 'tea', 500, 5, 1);
INSERT INTO sales VALUES ('C6', 'jam', 700, 5, 2);
\set VERBOSITY sqlstate
CREATE UNIQUE INDEX CONCURRENTLY failed_log ON itemsets.stream_log (stream);
CREATE UNIQUE INDEX CONCURRENTLY failed_store ON itemsets.stream_store (stream);
\set VERBOSITY default
REINDEX INDEX CONCURRENTLY itemsets.stream_log_stream_idx;
REINDEX INDEX CONCURRENTLY itemsets.stream_store_stream_shelf_slot_group_idx;
TABLE all_differences;
SELECT itemsets.refresh('s');
TABLE all_differences;
DROP INDEX itemsets.failed_log, itemsets.failed_store;

SET client_min_messages = warning;
DROP TABLE sales, numbered CASCADE;
DROP VIEW goods, all_differences, top_k_differences;
DROP ROUTINE sell, differences, amends;
