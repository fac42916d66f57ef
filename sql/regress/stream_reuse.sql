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
  INSERT INTO sales SELECT 'B' || b + 10000, item, n * (1 + b % 3), load, 1 + b % 2
  FROM generate_series(first_basket, last_basket) b, goods WHERE hashint8(b * 100 + n) % 3 = 0
$$;
CALL sell(1, 600, 1);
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

-- The groups whose top-k builds on the stored one, which is marked for a moment to tell.
CREATE FUNCTION reusing() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  groups text;
BEGIN
  FOR place IN 1..40 LOOP
    UPDATE itemsets.stream_answers SET top_k[place].support = 1000000 WHERE NOT frozen;
  END LOOP;
  SELECT string_agg(DISTINCT group_key::text, ' and ') INTO groups FROM s_top_k WHERE support = 1000000;
  RAISE SQLSTATE 'IS001';
EXCEPTION WHEN SQLSTATE 'IS001' THEN
  RETURN coalesce(groups, 'none');
END $$;

-- A new session amends the stored top-k: after a sale in a finer unit that makes new leaders in one store,
-- and a correction to an old basket in the other.
INSERT INTO sales SELECT 'C1', item, 2000.25, 4 FROM goods WHERE n IN (2, 3, 5);
UPDATE sales SET price = price + 1 WHERE basket = 'B10007';
\c
SELECT reusing();
TABLE top_k_differences;
SELECT itemsets.refresh('s');
TABLE all_differences;

-- It mines when leaders fall, since their successors were not stored,
DELETE FROM sales WHERE basket = 'C1';
\c
SELECT reusing();
\c
TABLE top_k_differences;
SELECT itemsets.refresh('s');
-- when a basket has lines in two batches,
INSERT INTO sales VALUES ('B10002', 'new', 900, 4, 1);
\c
SELECT reusing();
\c
TABLE all_differences;
DELETE FROM sales WHERE item = 'new';
SELECT itemsets.refresh('s');
-- and when it keeps reading.
INSERT INTO sales VALUES ('C2', 'new', 1, 4, 1);
\c
SELECT reusing() FROM generate_series(1, 6);

-- A batch that filled bit by bit is stored as if it had come at once, when the next begins.
CALL sell(1811, 2200, 4);
SELECT itemsets.refresh('s');
CALL sell(2201, 2600, 4);
SELECT itemsets.refresh('s');
TABLE all_differences;
CALL sell(2601, 2610, 5);
SELECT itemsets.refresh('s');
TABLE all_differences;
SELECT span, group_key, in_pieces, (itemsets.describe(baskets)).saved_bytes > 0 AS packed,
       pg_column_size(baskets) <= (SELECT pg_column_size(itemsets.compress(itemsets.collect(basket, item, price), NULL))
                                   FROM sales WHERE load = span[1]::int AND store = group_key::int) AS whole
FROM itemsets.stream_batches WHERE span[1] < '5' ORDER BY 1, 2;

-- A sale in one store leaves the other's stored answer alone, unless that lacks a part.
CREATE VIEW rewritten AS
SELECT group_key, xmin::text::bigint = max(xmin::text::bigint) OVER (), top_k_items IS NOT NULL AS has_items
FROM itemsets.stream_answers WHERE NOT frozen ORDER BY 1;
INSERT INTO sales VALUES ('C3', 'tea', 1, 5, 1);
SELECT itemsets.refresh('s');
TABLE rewritten;
TABLE all_differences;
UPDATE itemsets.stream_answers SET top_k_items = NULL WHERE group_key = '2';
INSERT INTO sales VALUES ('C4', 'tea', 1, 5, 1);
SELECT itemsets.refresh('s');
TABLE rewritten;
SELECT group_key, count(previous_rank) > 0 FROM s_top_k GROUP BY 1 ORDER BY 1;

-- Serial numbers with gaps, beside a row with no key, are replaced as a range.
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
UPDATE itemsets.stream_answers SET top_k[1].itemset = NULL WHERE group_key IS NULL;
\c
SELECT itemset FROM n_top_k;
SELECT itemsets.rebuild('n');
SELECT itemset, utility, support FROM n_top_k;
SELECT itemsets._details(NULL, NULL, NULL, NULL, NULL, NULL);

-- A failed concurrent build leaves an empty, invalid index, which is the older one after the next REINDEX.
INSERT INTO sales VALUES ('C5', 'tea', 500, 5, 1);
INSERT INTO sales VALUES ('C6', 'jam', 700, 5, 2);
\set VERBOSITY sqlstate
CREATE UNIQUE INDEX CONCURRENTLY failed_log ON itemsets.stream_log (id);
CREATE UNIQUE INDEX CONCURRENTLY failed_batches ON itemsets.stream_batches (id);
CREATE UNIQUE INDEX CONCURRENTLY failed_answers ON itemsets.stream_answers (id);
\set VERBOSITY default
REINDEX INDEX CONCURRENTLY itemsets.stream_log_id_idx;
REINDEX INDEX CONCURRENTLY itemsets.stream_batches_pkey;
REINDEX INDEX CONCURRENTLY itemsets.stream_answers_id_frozen_last_batch_idx;
TABLE all_differences;
SELECT itemsets.refresh('s');
TABLE all_differences;
DROP INDEX itemsets.failed_log, itemsets.failed_batches, itemsets.failed_answers;

SET client_min_messages = warning;
DROP TABLE sales, numbered CASCADE;
DROP VIEW goods, rewritten, all_differences, top_k_differences;
DROP ROUTINE sell, differences, reusing;
