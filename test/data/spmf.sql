-- A file of SPMF, which psql reads from its standard input.
\set contents `cat`
CREATE TEMP TABLE input AS SELECT itemsets.from_spmf(:'contents') AS baskets;

CREATE TABLE :"table" AS
SELECT (basket::int - 1) / (SELECT batch_baskets FROM workloads WHERE name = :'table') + 1 AS batch,
       basket::int, item::int, utility::int
FROM input, itemsets.lines(baskets);

\set in_order :table _in_order
CREATE VIEW :"in_order" AS SELECT basket AS position, basket, item, utility FROM :"table";
