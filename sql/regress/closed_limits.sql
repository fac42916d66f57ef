-- Each basket lacks one item, so all 2^n - 2 proper subsets are closed, and their mean support is n / 2.
CREATE FUNCTION all_but_one(n int) RETURNS itemsets.baskets
RETURN (SELECT itemsets.collect(b, i) FROM generate_series(1, n) b, generate_series(1, n) i WHERE b <> i);

-- The figures are exact up to the limit, and no further.
SET itemsets.exact_closed_limit = 65534;
SELECT closed_itemsets, mean_support, exact, mean_error FROM itemsets.support_stats(all_but_one(16));
SET itemsets.exact_closed_limit = 65533;
SELECT exact FROM itemsets.support_stats(all_but_one(16));
SELECT DISTINCT exact FROM itemsets.events(all_but_one(16), 'high', 10);

SELECT exact, max_support, mean_error > 0 AS has_error, abs(mean_support - 35) < 4 * mean_error AS mean_is_near,
       closed_itemsets / 2 ^ 70 BETWEEN 0.5 AND 2 AS count_is_near
FROM itemsets.support_stats(all_but_one(70));

-- An answer that cannot fit is refused, but its first rows are cheap.
SET itemsets.max_memory = '16MB';
\set VERBOSITY sqlstate
SELECT count(*) FROM itemsets.closed(all_but_one(60));
SELECT count(*) FROM itemsets.events(all_but_one(24), 'low');
\set VERBOSITY default
SELECT :'LAST_ERROR_MESSAGE' ~ '^the answer has more than 1\d{5} closed itemsets' AS tells_how_many_fit;
SELECT support, count(*) FROM itemsets.closed(all_but_one(60), 100) GROUP BY support ORDER BY support DESC;
RESET itemsets.max_memory;

-- A long count stops when it is told to.
SET itemsets.exact_closed_limit = 2147483647;
CREATE TABLE endless AS SELECT all_but_one(200) AS baskets;
SET statement_timeout = '50ms';
SELECT itemsets.support_stats(baskets) FROM endless;
RESET statement_timeout;

-- Very long baskets, and baskets nested very deeply
SELECT closed_itemsets, max_support FROM itemsets.support_stats(
  (SELECT itemsets.collect(b, i) FROM generate_series(1, 3) b, generate_series(1, 60000) i WHERE i % 4 <> b));
SELECT closed_itemsets, mean_support FROM itemsets.support_stats(
  (SELECT itemsets.collect(b, i) FROM generate_series(1, 500) b, generate_series(1, b) i));

DROP TABLE endless;
DROP FUNCTION all_but_one;
