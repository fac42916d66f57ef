-- bundles and measure
\pset format unaligned
\pset null NULL
CREATE TABLE habits (copies int, basket jsonb, id int GENERATED ALWAYS AS IDENTITY);
INSERT INTO habits VALUES
  (20, '{"cup":6,"saucer":3,"post":5}'), (10, '{"cup":6,"spoon":1.5,"post":5}'),
  (15, '{"razor":-2,"blades":9,"post":5}'), (12, '{"printer":-40,"ink":25,"post":5}');
CREATE TABLE sales AS
SELECT id * 1000 + copy AS basket, key AS item, value::numeric AS utility
FROM habits, generate_series(1, copies) copy, jsonb_each_text(basket)
UNION ALL
SELECT basket, item, utility
FROM generate_series(1, 143) basket, LATERAL (VALUES ('a' || basket, 1), ('b' || basket, 1), ('post', 5)) line (item, utility);
CREATE TABLE shop AS SELECT itemsets.collect(basket, item, utility) AS b FROM sales;

-- All 200 baskets have three items, so a pair is expected in the product of its supports over 200. The postage
-- goes with nothing, printer and ink lose money, and razor and blades earn 7 a basket.
SELECT rank, items, t.utility, support, own_utility, expected_support, round(affinity::numeric, 3) AS affinity,
       to_char(p_value, '9.99EEEE') AS p_value, round(largest_basket_share::numeric, 3) AS largest_basket_share
FROM shop, itemsets.bundles(b) t;

CREATE FUNCTION listed(arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE listed text;
BEGIN
  EXECUTE format($q$SELECT string_agg(items::text, ' ' ORDER BY rank) FROM shop, itemsets.bundles(b, %s)$q$, arguments)
  INTO listed;
  RETURN listed;
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT arguments, listed(arguments) FROM unnest(ARRAY[
  '0', '1', 'NULL, NULL, NULL, NULL', 'min_size => 3', 'min_support => 16', $$containing => '{spoon}'$$,
  $$containing => '{unknown}'$$, $$containing_any => '{spoon,razor}'$$, $$containing_any => '{}'$$,
  $$excluding => '{saucer}'$$, 'max_shared_items => 0', 'max_shared_items => 1',
  '-1', 'max_size => 1', 'min_support => -1', 'max_shared_items => -1', $$containing_any => '{NULL}'$$]) arguments;
SELECT count(*) FROM itemsets.bundles(NULL);

-- Item 1 sells with 2 in 30 baskets, with 3 in 30, and with both in 8. Those 8 lines of it are counted once.
CREATE TABLE sets AS
SELECT itemsets.collect(basket, CASE WHEN basket BETWEEN first AND last THEN item ELSE basket * 10 + item END, item) AS b
FROM generate_series(1, 200) basket, (VALUES (1, 1, 52), (2, 1, 30), (3, 23, 52)) items (item, first, last);
SELECT items, t.utility, support, own_utility FROM sets, itemsets.bundles(b) t;

-- Merged and compressed values, and other types of item.
SELECT form, array(SELECT t FROM itemsets.bundles(value) t) = array(SELECT t FROM shop, itemsets.bundles(b) t) AS same
FROM (VALUES
  ('compressed', (SELECT itemsets.compress(b) FROM shop)),
  ('merged', (SELECT itemsets.collect(b) FROM (SELECT itemsets.collect(basket, item, utility) AS b
                                               FROM sales GROUP BY length(item)) parts))) forms (form, value);
SELECT items, support
FROM (SELECT itemsets.collect(basket, CASE WHEN basket <= 10 THEN item ELSE basket * 10 + item END / 4.0) AS b
      FROM generate_series(1, 100) basket, generate_series(1, 2) item) numbers, itemsets.bundles(b, containing => '{0.50}');

-- measure prices any set.
SELECT items, m.* FROM shop, (VALUES ('{printer,ink}'::text[]), ('{printer}'), ('{cup,cup,saucer,post}'), ('{cup,ink}'),
  ('{cup,unknown}'), ('{}'), (NULL)) asked (items), itemsets.measure(b, items) m;
SELECT bool_and((t.support, t.utility, t.expected_support, t.affinity, t.largest_basket_share) =
                (m.support, m.utility, m.expected_support, m.affinity, m.largest_basket_share)) AS agrees_with_bundles
FROM shop, itemsets.bundles(b) t, itemsets.measure(b, t.items) m;
SELECT item, (itemsets.measure(b, '{post}')).support
FROM (SELECT item, itemsets.collect(basket, 'post'::text) AS b FROM sales WHERE item IN ('cup', 'ink') GROUP BY 1) v
ORDER BY 1;
SELECT itemsets.measure(b, '{cup,NULL}') FROM shop;

CREATE TABLE large AS SELECT itemsets.collect(n / 10, n % 1000) AS b FROM generate_series(1, 100000) n;
SET itemsets.max_memory = '1MB';
\set VERBOSITY sqlstate
SELECT count(*) FROM large, itemsets.bundles(b);
SELECT itemsets.measure(b, '{1}') FROM large;
SELECT count(*) FROM large, itemsets.compare(b, b);
