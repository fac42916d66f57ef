-- closed(), support_stats() and events() on baskets small enough to check by eye
CREATE TABLE tea_room AS
SELECT itemsets.collect(receipt, product, profit) AS baskets
FROM (VALUES (1, 'tea', 1.5), (1, 'scone', 2), (1, 'jam', 0.5),
             (2, 'tea', 1.5), (2, 'scone', 4), (2, 'jam', 0.5), (2, 'cake', 3),
             (3, 'tea', 3), (3, 'cake', -1),
             (4, 'tea', 1), (4, 'tea', 0.5),
             (5, 'soup', 0)) lines (receipt, product, profit);

SELECT c.* FROM tea_room, itemsets.closed(baskets) c;
SELECT items FROM tea_room, itemsets.closed(baskets, 2);
SELECT items FROM tea_room, itemsets.closed(baskets, min_support => 1.5, min_size => 2, max_size => 2);
SELECT count(*) FROM tea_room, itemsets.closed(baskets, 0);
SELECT count(*) FROM tea_room, itemsets.closed(baskets, NULL, NULL, NULL, NULL);
SELECT count(*) FROM tea_room, itemsets.closed(baskets, min_support => 'Infinity');

-- The last digit depends on the width of the platform's long double.
SET extra_float_digits = 0;
\x on
SELECT s.* FROM tea_room, itemsets.support_stats(baskets) s;
-- No itemset is that frequent.
SELECT s.* FROM tea_room, itemsets.support_stats(baskets, 1e30) s;
\x off

SELECT threshold, rank, items, support, round(min_support::numeric, 3) AS min_support, exact
FROM tea_room, unnest('{low,mean,high}'::text[]) threshold, itemsets.events(baskets, threshold);
SELECT items FROM tea_room, itemsets.events(baskets, k => 1, min_size => 2);

-- A set that is in every basket is closed too.
SELECT items, support FROM itemsets.closed((SELECT itemsets.collect(b, i) FROM generate_series(1, 3) b, generate_series(9, 11) i));

-- NULL
SELECT count(*) FROM itemsets.closed(NULL);
SELECT count(*) FROM itemsets.events(NULL);
SELECT itemsets.support_stats(NULL) IS NULL AS is_null;

-- Bad arguments
SELECT itemsets.closed(baskets, -1) FROM tea_room;
SELECT itemsets.closed(baskets, min_support => 0.5) FROM tea_room;
SELECT itemsets.closed(baskets, min_size => 3, max_size => 2) FROM tea_room;
SELECT itemsets.support_stats(baskets, 'NaN') FROM tea_room;
SELECT itemsets.events(baskets, 'median') FROM tea_room;
\echo :LAST_ERROR_SQLSTATE

DROP TABLE tea_room;
