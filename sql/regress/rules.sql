\pset format unaligned
\pset null NULL

CREATE TABLE groups (name text, copies int, basket jsonb, id int GENERATED ALWAYS AS IDENTITY);
CREATE VIEW sales AS
SELECT name, id * 1000 + copy AS basket, key AS item, value::numeric AS utility
FROM groups, generate_series(1, copies) copy, jsonb_each_text(basket);
CREATE FUNCTION b(text) RETURNS itemsets.baskets LANGUAGE sql STABLE
RETURN (SELECT itemsets.collect(basket, item, utility) FROM sales WHERE name = $1);

-- A gift in every basket makes no rule.
INSERT INTO groups VALUES ('gift', 5, '{"lamp":30,"bulb":4,"gift":0}'), ('gift', 3, '{"lamp":30,"gift":0}'),
  ('gift', 12, '{"rug":50,"gift":0}');
SELECT * FROM itemsets.rules(b('gift'));
SELECT antecedent, confidence, lift, leverage, conviction
FROM itemsets.rules(b('gift'), 1, consequent_any => '{gift}', redundant => true);

-- Redundancy is judged against the data, not against the filtered rows.
INSERT INTO groups VALUES ('pasta', 5, '{"pasta":2,"sauce":3,"basil":1}'), ('pasta', 5, '{"pasta":2,"sauce":3}'),
  ('pasta', 5, '{"basil":1}'), ('pasta', 5, '{"milk":1}');
SELECT count(*) FROM itemsets.rules(b('pasta'), NULL, redundant => true);
SELECT antecedent, consequent FROM itemsets.rules(b('pasta'));
SELECT count(*) FROM itemsets.rules(b('pasta'), antecedent_any => '{basil}');
SELECT antecedent, consequent FROM itemsets.rules(b('pasta'), redundant => true, per_consequent => 1);
SELECT * FROM itemsets.frequent(b('pasta'), 5);
SELECT items, support_share FROM itemsets.frequent(b('pasta'), NULL, 2, containing_any => '{basil,milk}', excluding => '{milk}');
SELECT items FROM itemsets.frequent(b('pasta'), containing => '{sauce}', min_support_share => 0.5);

-- 7 of 25 is on the threshold, though 0.28 * 25 > 7 in floating point. Every digit counts.
INSERT INTO groups VALUES ('edge', 7, '{"tea":2,"jam":1}'), ('edge', 18, '{"tea":2}'),
  ('third', 5, '{"tea":2,"jam":1}'), ('third', 10, '{"tea":2}'), ('third', 5, '{"egg":1}');
SELECT count(*) FROM itemsets.rules(b('edge'), min_confidence => 0.28, redundant => true);
SELECT minimum, (SELECT count(*) FROM itemsets.rules(b('edge'), min_confidence => minimum, redundant => true)) AS by_confidence,
       (SELECT count(*) FROM itemsets.rules(b('edge'), min_support_share => minimum, redundant => true)) AS by_share
FROM unnest(ARRAY[0, 0.28 - 1e-40, 0.28, 0.28 + 1e-40, 1]) minimum;
SELECT minimum, (SELECT count(*) FROM itemsets.rules(b('third'), min_confidence => minimum - 1)) AS by_confidence,
       (SELECT count(*) FROM itemsets.rules(b('third'), min_lift => minimum)) AS by_lift
FROM unnest(ARRAY[1.333333333333333333333333333333333333333333, 1.333333333333333333333333333333333333333334]) minimum;
SELECT count(*) FROM unnest('{1e30,Infinity}'::numeric[]) minimum, itemsets.rules(b('third'), min_lift => minimum);

-- Rules and sets of three items agree with a self-join, from plain, merged and compressed values.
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
SELECT ARRAY[x.item, y.item]::text[] AS antecedent, z.item::text AS consequent, count(*) AS support,
       count(*)::float8 / (SELECT count(*) FROM lines JOIN lines other USING (basket)
                           WHERE (lines.item, other.item) = (x.item, y.item)) AS confidence,
       sum(x.utility + y.utility + z.utility) AS utility, sum(z.utility) AS consequent_utility
FROM lines x JOIN lines y USING (basket) JOIN lines z USING (basket)
WHERE x.item < y.item AND z.item NOT IN (x.item, y.item) GROUP BY x.item, y.item, z.item HAVING count(*) >= 5;
SELECT form, count(*) = (SELECT count(*) FROM joined) AS complete, count(joined.support) = count(*) AS alike
FROM forms, itemsets.rules(baskets, NULL, max_size => 3, redundant => true) found
     LEFT JOIN joined USING (antecedent, consequent, support, confidence, utility, consequent_utility)
WHERE cardinality(antecedent) = 2 GROUP BY form ORDER BY form;
SELECT form, 3 * count(*) = (SELECT count(*) FROM joined) AS complete, count(joined.support) = count(*) AS alike
FROM forms, itemsets.frequent(baskets, NULL, 3, 3, 5) found
     LEFT JOIN joined ON (antecedent || consequent, joined.support, joined.utility) = (items, found.support, found.utility)
GROUP BY form ORDER BY form;

-- Nothing to answer.
SELECT count(*) FROM itemsets.rules(NULL);
SELECT count(*) FROM itemsets.frequent(NULL);
SELECT count(*) FROM itemsets.rules(b('edge'), excluding => '{tea,jam}');
SELECT count(*) FROM itemsets.frequent(b('edge'), excluding => '{tea,jam}');
SELECT count(*) FROM itemsets.frequent(b('edge'), containing => '{unknown}');

-- Refusals.
\set VERBOSITY terse
SELECT * FROM itemsets.rules(b('edge'), min_confidence => 50);
\echo :SQLSTATE
SELECT * FROM itemsets.rules(b('edge'), min_confidence => 'NaN');
SELECT * FROM itemsets.rules(b('edge'), min_lift => -1);
SELECT * FROM itemsets.rules(b('edge'), min_lift => 'NaN');
SELECT * FROM itemsets.rules(b('edge'), max_size => 1);
SELECT * FROM itemsets.rules(b('edge'), per_consequent => -1);
SELECT * FROM itemsets.rules(b('edge'), rank_by => 'leverage');
SELECT * FROM itemsets.rules(b('edge'), antecedent_any => '{NULL}');
SELECT * FROM itemsets.frequent(b('edge'), min_support_share => 2);
SELECT * FROM itemsets.frequent(b('edge'), min_size => 3, max_size => 2);
SET itemsets.max_memory = '1MB';
CREATE TABLE one_large AS SELECT itemsets.collect(1, n) AS baskets FROM generate_series(1, 100) n;
SELECT count(*) FROM one_large, itemsets.frequent(baskets, NULL);
SELECT count(*) FROM one_large, itemsets.rules(baskets, NULL, 1, redundant => true);
\echo :SQLSTATE
