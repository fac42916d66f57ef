\pset format unaligned
\pset null NULL

CREATE TABLE groups (name text, copies int, basket jsonb, id int GENERATED ALWAYS AS IDENTITY);
CREATE VIEW sales AS
SELECT name, id * 1000 + copy AS basket, key AS item, value::numeric AS utility
FROM groups, generate_series(1, copies) copy, jsonb_each_text(basket);
CREATE FUNCTION b(text) RETURNS itemsets.baskets LANGUAGE sql STABLE
RETURN (SELECT itemsets.collect(basket, item, utility) FROM sales WHERE name = $1);

-- Sold out: the camera still speaks for its card, and the card can be withheld.
INSERT INTO groups VALUES ('stock', 6, '{"camera":200,"card":10}'), ('stock', 4, '{"camera":200,"strap":15}'),
  ('stock', 20, '{"mug":5}');
SELECT item FROM itemsets.recommend(b('stock'), '{camera}', 2, among => '{card,strap,mug}');
SELECT item FROM itemsets.recommend(b('stock'), '{camera}', 2, among => '{camera,strap,mug}');
SELECT item, because FROM itemsets.recommend(b('stock'), '{camera}', excluding => '{card}');
SELECT item, rank, partner, support, confidence, lift, utility FROM itemsets.partners(b('stock'));
SELECT item, partner FROM itemsets.partners(b('stock'), 1, among => '{strap}');
SELECT item, partner FROM itemsets.partners(b('stock'), min_support => 5);

-- Carts as a till sends them.
INSERT INTO groups VALUES ('cart', 4, '{"pen":2,"ink":5}'), ('cart', 6, '{"pad":3,"clip":1}'), ('cart', 2, '{"pen":2}');
SELECT item, because FROM itemsets.recommend(b('cart'), '{pen,pen,pad}');
SELECT item FROM itemsets.recommend(b('cart'), '{pen,NULL}');
SELECT * FROM itemsets.recommend(b('cart'), NULL);
SELECT item FROM itemsets.recommend(b('cart'), '{pen,pad,unknown}', rank_by => 'utility');

-- Every pair agrees with a self-join, from plain, merged and compressed values.
CREATE TABLE lines AS
SELECT basket, item, (hashint4(basket + item * 77) % 900) / 100.0 + 3 AS utility
FROM generate_series(1, 400) basket, generate_series(1, 25) item WHERE hashint4(basket * 100 + item) % (item + 1) = 0;
CREATE TABLE forms AS
SELECT 'plain' AS form, itemsets.collect(basket, item, utility) AS baskets FROM lines
UNION ALL SELECT 'compressed', itemsets.compress(itemsets.collect(basket, item, utility)) FROM lines
UNION ALL SELECT 'merged', itemsets.collect(part)
          FROM (SELECT itemsets.collect(basket, item, utility) AS part FROM lines GROUP BY item % 3) parts
UNION ALL SELECT 'numeric', itemsets.collect(basket, item::numeric, utility) FROM lines;
CREATE TABLE joined AS
SELECT one.item::text, other.item::text AS partner, count(*) AS support, sum(one.utility + other.utility) AS utility
FROM lines one JOIN lines other ON one.basket = other.basket AND one.item <> other.item GROUP BY 1, 2;
SELECT form, count(*) = (SELECT count(*) FROM joined) AS complete, count(joined.item) = count(*) AS alike
FROM forms, itemsets.partners(baskets, NULL) LEFT JOIN joined USING (item, partner, support, utility)
GROUP BY form ORDER BY form;

-- A cart's score is the sum of its items' scores, as the value and the exclusions change from row to row.
SELECT count(*), bool_and(abs(suggestion.score - summed.score) < 1e-12) AS alike
FROM forms, (VALUES ('{}'::text[]), ('{}'), ('{1}')) exclusions (excluding),
     itemsets.recommend(baskets, '{2,3}', excluding => excluding) suggestion,
     LATERAL (SELECT sum(score) AS score FROM itemsets.partners(baskets, NULL, excluding => excluding)
              WHERE item IN ('2', '3') AND partner = suggestion.item) summed;
SELECT name, item FROM (VALUES ('stock'), ('cart'), ('stock')) shops (name), itemsets.recommend(b(name), '{camera,pen}', 1);

-- Nothing to answer.
SELECT count(*) FROM itemsets.partners(NULL);
SELECT count(*) FROM itemsets.recommend(NULL, '{pen}');
SELECT count(*) FROM itemsets.partners(b('cart'), 0);
SELECT count(*) FROM itemsets.recommend(b('cart'), '{pen}', among => '{}');
SELECT count(*) FROM itemsets.recommend(b('cart'), '{pen}', excluding => '{pen,ink,pad,clip}');

-- Refusals.
\set VERBOSITY terse
SELECT * FROM itemsets.partners(b('cart'), -1);
SELECT * FROM itemsets.partners(b('cart'), min_support => 0.5);
SELECT * FROM itemsets.partners(b('cart'), rank_by => 'confidence');
SELECT * FROM itemsets.recommend(b('cart'), '{pen}', rank_by => 'lift');
\echo :SQLSTATE
SELECT * FROM itemsets.recommend(b('cart'), '{pen}', among => '{ink,NULL}');
SET itemsets.max_memory = '1MB';
SELECT count(*) FROM itemsets.partners((SELECT itemsets.collect(1, n) FROM generate_series(1, 1000) n));
SELECT count(*) FROM itemsets.partners((SELECT itemsets.collect(1, n) FROM generate_series(1, 1000) n), NULL);
RESET itemsets.max_memory;
