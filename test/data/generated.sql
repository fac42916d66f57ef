-- 400 random baskets of :least to :most of :items items, and their right answers by brute force in plain SQL.
-- Low items sell best, and a line loses up to :loss. Utilities are small, so that many itemsets tie.
\set in_order :table _in_order
\set expected :table _expected
\set statistics :table _statistics
SELECT setseed(0.5), batch_baskets, window_size FROM workloads WHERE name = :'table' \gset

CREATE TABLE :"table" AS
SELECT (basket - 1) / :batch_baskets + 1 AS batch, basket, item, floor(random() * (10 + :loss))::int - :loss AS utility
FROM generate_series(1, 400) basket,
     LATERAL (SELECT item FROM generate_series(1, :items) item
              ORDER BY random() * item LIMIT :least + basket % (:most - :least + 1)) drawn;
CREATE VIEW :"in_order" AS SELECT basket AS position, basket, item, utility FROM :"table";

-- Every subset of every basket. `mask` has a bit for each of its items, and `whole` for each of the basket's.
CREATE TEMP TABLE subsets AS
WITH RECURSIVE baskets AS (
  SELECT batch, array_agg(item ORDER BY item) AS held, array_agg(utility ORDER BY item) AS earned,
         bit_or(1::bigint << item) AS whole
  FROM :"table" GROUP BY batch, basket
), grown AS (
  SELECT *, 0 AS last, '{}'::int[] AS items, 0::bigint AS mask, 0 AS utility FROM baskets
  UNION ALL
  SELECT batch, held, earned, whole, next, items || held[next], mask | (1::bigint << held[next]), utility + earned[next]
  FROM grown, generate_series(last + 1, cardinality(held)) next
)
SELECT batch, items, mask, whole, utility FROM grown WHERE mask <> 0;

CREATE TABLE :"expected" OF answer_row;
INSERT INTO :"expected"
SELECT * FROM (
  SELECT first, row_number() OVER (PARTITION BY first ORDER BY sum(utility) DESC, cardinality(items), items) AS rank,
         sum(utility), count(*), items
  FROM generate_series(1, 400 / :batch_baskets - :window_size + 1) first
  JOIN subsets ON batch - first BETWEEN 0 AND :window_size - 1
  GROUP BY first, items HAVING sum(utility) > 0) ranked
WHERE rank <= 500;

-- An itemset is closed if it is all that its baskets have in common.
CREATE TABLE :"statistics" AS
WITH closed AS (SELECT count(*) AS support FROM subsets GROUP BY mask HAVING bit_and(whole) = mask),
     moments AS (SELECT avg(support) AS mean, stddev_pop(support) AS stddev FROM closed)
SELECT :'table' AS data_set, 400 AS first_baskets, 1 AS min_support, count(*) AS closed_itemsets, mean, stddev,
       count(*) FILTER (WHERE support >= mean - stddev) AS events_low,
       count(*) FILTER (WHERE support >= mean) AS events_mean,
       count(*) FILTER (WHERE support >= mean + stddev) AS events_high, max(support) AS max_support
FROM closed, moments GROUP BY mean, stddev;
