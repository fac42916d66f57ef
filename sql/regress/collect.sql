-- Lines of one basket and item are one line; rows with a NULL are skipped.
CREATE TABLE till (receipt, sku, amount) AS
VALUES (2, 'tea', 2.50), (1, 'tea', 2.50), (1, 'scone', 3.25), (2, 'tea', -2.50), (1, 'tea', 5),
       (NULL, 'tea', 1), (3, NULL, 1), (3, 'jam', NULL);
SELECT * FROM itemsets.lines((SELECT itemsets.collect(receipt, sku, amount) FROM till));
SELECT * FROM itemsets.lines((SELECT itemsets.collect(receipt, sku) FROM till));
SELECT basket_count, line_count, item_count, utility, bytes = length(itemsets.baskets_send(b)) AS bytes, saved_bytes
FROM (SELECT itemsets.collect(receipt, sku, amount) AS b FROM till) v, itemsets.describe(b);
SELECT itemsets.collect(receipt, sku, amount) FILTER (WHERE false) IS NULL AS no_rows,
       itemsets.collect(receipt, sku, amount) FILTER (WHERE receipt = 3) IS NULL AS only_nulls,
       itemsets.collect(NULL::itemsets.baskets) IS NULL AS null_values
FROM till;

SELECT * FROM itemsets.lines(itemsets.scale((SELECT itemsets.collect(receipt, sku, amount) FROM till), 1 / 3.0));
SELECT size, basket_count
FROM unnest('{1, 2, NULL}'::int[]) size,
     itemsets.describe(itemsets.limit_basket_size((SELECT itemsets.collect(receipt, sku, amount) FROM till), size));
SELECT itemsets.limit_basket_size(itemsets.collect(1, n), 1) IS NULL AS nothing_left FROM generate_series(1, 2) n;
SELECT l.*, itemsets.shares_baskets(b, keys)
FROM (SELECT itemsets.collect(receipt, sku, amount) AS b, itemsets.collect(1, 0) AS keys FROM till) v,
     itemsets.lines(itemsets.without_baskets(b, keys)) l;

SELECT setseed(0.5);
CREATE TABLE sales AS
SELECT number, day, day * 100 + floor(random() * 110)::int AS basket, 'sku' || floor(random() * 30) AS item,
       CASE WHEN random() < 0.95 THEN round((random() * 20 - 4)::numeric, day % 4) END AS utility
FROM (SELECT number, floor(random() * 20)::int AS day FROM generate_series(1, 20000) number) n;
ANALYZE sales;

CREATE FUNCTION lines_of(b itemsets.baskets) RETURNS text LANGUAGE sql PARALLEL SAFE
RETURN (SELECT md5(string_agg(format('%s %s %s', basket, item, trim_scale(utility)), ',')) FROM itemsets.lines(b));
CREATE FUNCTION plan_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE plan text;
BEGIN EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan; RETURN plan; END $$;

CREATE TABLE whole AS SELECT itemsets.collect(basket, item, utility) AS b FROM sales;
CREATE TABLE days AS
SELECT day, itemsets.collect(basket, item, utility) AS b, itemsets.top_k_agg(basket, item, utility, 3) AS top
FROM sales GROUP BY day;

-- Nothing is lost, in any order, over any split, or in text form.
SELECT lines_of(b) = (SELECT md5(string_agg(format('%s %s %s', basket, item, trim_scale(utility)), ',' ORDER BY basket, item COLLATE "C"))
                      FROM (SELECT basket, item, sum(utility) AS utility FROM sales WHERE utility IS NOT NULL GROUP BY 1, 2) s) AS sums,
       b::text = (SELECT itemsets.collect(basket, item, utility ORDER BY random())::text FROM sales) AS shuffled,
       lines_of(b) = (SELECT lines_of(itemsets.collect(b)) FROM days) AS merged,
       b::text::itemsets.baskets::text = b::text AS text_form
FROM whole;

-- Sliding frames equal a fresh aggregate, over values and over lines.
SELECT count(*), bool_and(lines_of(week) = lines_of(fresh)) AS lines,
       bool_and(top = ARRAY(SELECT t FROM itemsets.top_k(fresh, 4, 2, 3, 2) t)) AS top_k_agg,
       bool_and(ARRAY(SELECT t FROM itemsets.top_k(week) t) = ARRAY(SELECT t FROM itemsets.top_k(fresh) t)) AS top_k
FROM (SELECT day, itemsets.collect(b) OVER w AS week, itemsets.top_k_agg(b, 4, 2, 3, 2) OVER w AS top
      FROM (SELECT day, b FROM days UNION ALL SELECT 5, NULL) d WINDOW w AS (ORDER BY day RANGE 6 PRECEDING)) weeks,
     LATERAL (SELECT itemsets.collect(basket, item, utility) AS fresh FROM sales s WHERE s.day BETWEEN weeks.day - 6 AND weeks.day) f;
SELECT count(*), bool_and(sliding::text IS NOT DISTINCT FROM recounted::text) AS same
FROM (SELECT itemsets.collect(basket::text, item, utility) OVER w AS sliding,
             -- A volatile argument makes PostgreSQL start each frame afresh.
             itemsets.collect(basket::text, item, utility + 0 * random()::int) OVER w AS recounted
      FROM sales WHERE number <= 400 WINDOW w AS (ORDER BY basket, number ROWS BETWEEN 70 PRECEDING AND 1 PRECEDING)) frames;

-- Parallel plans give the very same values.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 3;
\set by_day 'SELECT day, itemsets.collect(basket, item, utility) AS b, itemsets.top_k_agg(basket, item, utility, 3) AS top FROM sales GROUP BY day'
\set of_lines 'SELECT itemsets.collect(basket, item, utility) AS b FROM sales'
CREATE TABLE pieces AS SELECT itemsets.collect(basket, item, utility) AS b FROM sales GROUP BY number / 5;
ANALYZE pieces;
\set of_values 'SELECT itemsets.collect(b) AS b FROM pieces'
SELECT plan_of(query) LIKE '%"Partial Mode": "Partial"%' AS is_parallel FROM unnest(ARRAY[:'by_day', :'of_lines', :'of_values']) query;
CREATE TABLE parallel_days AS :by_day;
CREATE TABLE parallel_whole AS :of_lines;
CREATE TABLE parallel_merge AS :of_values;
SELECT count(*), bool_and(p.b::text = d.b::text AND p.top = d.top) AS same FROM parallel_days p FULL JOIN days d USING (day);
SELECT p.b::text = w.b::text AS lines, lines_of(m.b) = lines_of(w.b) AS merged FROM whole w, parallel_whole p, parallel_merge m;
RESET ALL;

-- Many groups spill to disk like any aggregate's.
SET work_mem = '64kB';
SET enable_sort = off;
SELECT sum((itemsets.describe(b)).utility) = (SELECT sum(utility) FROM sales) AS spilled
FROM (SELECT itemsets.collect(basket, item, utility) AS b FROM sales GROUP BY basket) groups;
