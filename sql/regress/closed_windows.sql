-- Sliding windows against the definition in plain SQL. A basket is a bit mask of eight items.
CREATE TABLE masks AS
SELECT basket, (hashint4(basket) & hashint4(basket + 1000) & 255) | (1 << basket % 3) AS mask
FROM generate_series(1, 120) basket;
CREATE TABLE lines AS SELECT basket, item FROM masks, generate_series(0, 7) item WHERE mask & (1 << item) <> 0;

CREATE TABLE by_definition AS
SELECT last, itemset, count(*) AS support
FROM generate_series(1, 120) last, generate_series(1, 255) itemset, masks
WHERE basket BETWEEN last - 39 AND last AND mask & itemset = itemset
GROUP BY last, itemset HAVING bit_and(mask) = itemset;

CREATE VIEW windows AS
SELECT basket AS last, itemsets.collect(one) OVER (ORDER BY basket ROWS 39 PRECEDING) AS baskets
FROM (SELECT basket, itemsets.collect(basket, item) AS one FROM lines GROUP BY basket) singles;

SELECT count(*) AS windows,
       bool_and(exact AND closed_itemsets = count AND max_support = max AND abs(mean_support - mean) < 1e-12
                AND abs(stddev_support - stddev) < 1e-12) AS agree
FROM windows, itemsets.support_stats(baskets),
     LATERAL (SELECT count(*), max(support), avg(support) AS mean, stddev_pop(support) AS stddev
              FROM by_definition d WHERE d.last = windows.last) wanted;

WITH found AS (SELECT last, (SELECT sum(1 << item::int) FROM unnest(items) item) AS itemset, support
               FROM windows, itemsets.events(baskets)),
     wanted AS (SELECT last, itemset, support
                FROM (SELECT *, avg(support) OVER (PARTITION BY last) AS mean FROM by_definition) d
                WHERE support >= mean)
SELECT (SELECT count(*) > 1000 FROM wanted) AS many, count(*) AS differences
FROM ((TABLE found EXCEPT ALL TABLE wanted) UNION ALL (TABLE wanted EXCEPT ALL TABLE found)) differences;

-- An estimate is the same whatever the keys, the segments and the threads.
CREATE TABLE wide AS
SELECT basket, item FROM generate_series(1, 300) basket, generate_series(1, 150) item
WHERE hashint4(basket * 1000 + item) % 6 = 0;
SET itemsets.exact_closed_limit = 1000;
SET itemsets.max_threads = 1;
CREATE TABLE first_estimate AS SELECT * FROM itemsets.support_stats((SELECT itemsets.collect(basket, item) FROM wide));
SET itemsets.max_threads = 3;
SELECT again = first_estimate AS same, again.exact, again.mean_error > 0 AS has_error
FROM first_estimate, itemsets.support_stats(
  (SELECT itemsets.collect(part)
   FROM (SELECT itemsets.collect(md5(basket::text), item) AS part FROM wide GROUP BY item % 5) parts)) again;

DROP VIEW windows;
DROP TABLE masks, lines, by_definition, wide, first_estimate;
