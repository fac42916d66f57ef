-- Every column and constraint of top_k, against the definition written in SQL.
SELECT setseed(0.25);
CREATE TABLE sales AS
SELECT shop, basket, 1 + floor(random() * random() * 7)::int * 5 AS item, round((random() * 14 - 4)::numeric) / 4 AS utility
FROM generate_series(1, 12) shop, generate_series(1, 25) basket, generate_series(1, 5);

CREATE FUNCTION by_definition(of_shop int, k bigint, min_size int, max_size int, min_support float8, share numeric,
  min_utility numeric, containing int[], excluding int[], closed boolean, with_ties boolean)
RETURNS SETOF itemsets.itemset LANGUAGE sql AS $$
  WITH RECURSIVE
  lines AS (SELECT basket, item, sum(utility) AS utility FROM sales
            WHERE shop = of_shop AND item <> ALL (coalesce(excluding, '{}')) GROUP BY 1, 2),
  totals AS (SELECT count(DISTINCT basket) AS baskets, sum(utility) AS total FROM lines),
  subsets AS (SELECT basket, ARRAY[item] AS items, item, utility FROM lines
              UNION ALL
              SELECT s.basket, s.items || l.item, l.item, s.utility + l.utility
              FROM subsets s JOIN lines l ON l.basket = s.basket AND l.item > s.item),
  sets AS (SELECT items, sum(utility) AS utility, count(*) AS support FROM subsets GROUP BY 1),
  ranked AS (
    SELECT *, row_number() OVER (ORDER BY utility DESC, cardinality(items), items) AS place,
           rank() OVER (ORDER BY utility DESC) AS tied_place
    FROM sets s, totals
    WHERE utility > 0 AND utility >= coalesce(min_utility, 0) AND items @> coalesce(containing, '{}')
      AND cardinality(items) BETWEEN min_size AND coalesce(max_size, 99)
      AND support >= min_support AND support >= coalesce(share, 0) * baskets
      AND NOT (closed AND EXISTS (SELECT FROM sets t WHERE t.items @> s.items AND t.items <> s.items AND t.support = s.support)))
  SELECT place::int, items::text[], utility, support, CASE WHEN total > 0 THEN utility / total END::float8,
         support::float8 / baskets,
         support::float8 / baskets / (SELECT exp(sum(ln(one.support::float8 / baskets))) FROM sets one
                                      WHERE cardinality(one.items) = 1 AND one.items <@ r.items)
  FROM ranked r WHERE k IS NULL OR CASE WHEN with_ties THEN tied_place ELSE place END <= k
$$;

CREATE TABLE requests AS
SELECT number, 1 + number % 12 AS shop, CASE WHEN random() < 0.9 THEN floor(random() * 12)::bigint END AS k,
       1 + floor(random() * random() * 3)::int AS min_size, CASE WHEN random() < 0.4 THEN 3 END AS max_size,
       CASE WHEN random() < 0.3 THEN 1 + random() * 5 ELSE 1 END AS min_support,
       CASE WHEN random() < 0.2 THEN 0.28 END AS share, CASE WHEN random() < 0.3 THEN 7.125 END AS min_utility,
       CASE WHEN random() < 0.3 THEN ARRAY[1 + floor(random() * 4)::int * 5] END AS containing,
       CASE WHEN random() < 0.3 THEN ARRAY[1 + floor(random() * 4)::int * 5, 999] END AS excluding,
       random() < 0.3 AS closed, random() < 0.3 AS with_ties
FROM generate_series(1, 150) number;

CREATE TABLE wanted AS
SELECT number, d.* FROM requests,
  by_definition(shop, k, min_size, max_size, min_support, share, min_utility, containing, excluding, closed, with_ties) d;

CREATE VIEW comparison AS
SELECT count(*) > 500 AS enough_rows,
       count(*) FILTER (WHERE (f.items = w.items AND f.utility = w.utility AND f.support = w.support
         AND abs(f.utility_share - w.utility_share) < 1e-12 AND f.support_share = w.support_share
         AND abs(f.lift / w.lift - 1) < 1e-12) IS NOT TRUE) AS differences
FROM (SELECT number, t.*
      FROM requests JOIN (SELECT shop, itemsets.collect(basket, item, utility) AS b FROM sales GROUP BY 1) shops USING (shop),
           itemsets.top_k(b, k, min_size, max_size, min_support, share, min_utility, containing::text[],
                          excluding::text[], closed, with_ties) t) f
FULL JOIN wanted w USING (number, rank);

TABLE comparison;
SET itemsets.algorithm = vert_ds;
TABLE comparison;
SET itemsets.algorithm = vert_naive;
TABLE comparison;
RESET itemsets.algorithm;

-- top_k_agg gives the same rows.
SELECT bool_and(plain = ARRAY(SELECT t FROM itemsets.top_k(b, 5) t)) AS plain,
       bool_and(limited = ARRAY(SELECT t FROM itemsets.top_k(b, 5, 2, 3, 4) t)) AS limited, min(cardinality(plain))
FROM (SELECT itemsets.collect(basket, item, utility) AS b, itemsets.top_k_agg(basket, item, utility, 5) AS plain,
             itemsets.top_k_agg(basket, item, utility, 5, 2, 3, 4) AS limited
      FROM sales GROUP BY shop) shops;

-- 7 of 25 baskets meet 0.28 exactly, though 0.28 * 25 is above 7 in floating point.
SELECT share, (SELECT count(*) FROM itemsets.top_k(b, min_support_share => share, containing => '{rare}'))
FROM (SELECT itemsets.collect(n, CASE WHEN n <= 7 THEN 'rare' ELSE 'common' END) AS b FROM generate_series(1, 25) n) v,
     unnest('{0.28, 0.2800000000000000001}'::numeric[]) share;

-- No share of a total that is not positive; no lift past float8; no rows from NULL.
SELECT * FROM itemsets.top_k((SELECT itemsets.collect(n, n, 5 - 3 * n) FROM generate_series(1, 3) n));
SELECT cardinality(items), lift
FROM itemsets.top_k((SELECT itemsets.collect(greatest(n - 400, 1), n) FROM generate_series(1, 500) n), 1);
SELECT count(*) FROM itemsets.top_k(NULL);
SELECT itemsets.top_k_agg(1, 1, -1, 3) AS only_losses, itemsets.top_k_agg(1, 1, NULL::int, 3) AS no_lines;

-- A basket of 20,000 items, and one with 200 free gifts.
SELECT rank, cardinality(items), utility
FROM itemsets.top_k((SELECT itemsets.collect(1, n, n) FROM generate_series(1, 20000) n), 3);
SELECT rank, items, utility
FROM itemsets.top_k((SELECT itemsets.collect(1, n) FROM generate_series(1, 20000) n), 3, max_size => 3);
SELECT rank, items, utility
FROM itemsets.top_k((SELECT itemsets.collect(1, n, (n = 201)::int * 9) FROM generate_series(1, 201) n), 3);

-- inspect and baskets_with, against joins.
WITH value AS (SELECT itemsets.collect(basket, item, utility) AS b FROM sales WHERE shop = 1),
held AS (SELECT basket, array_agg(item::text) AS items FROM sales WHERE shop = 1 GROUP BY 1),
sets AS (SELECT b, items FROM value, itemsets.top_k(b, 20)),
lines AS (SELECT s.items, basket, item::text, utility FROM sets s JOIN held h ON h.items @> s.items
          JOIN sales USING (basket) WHERE shop = 1 AND item::text = ANY (s.items)),
by_item AS (SELECT items, item, sum(utility), count(DISTINCT basket)::float8 /
                   (SELECT count(*) FROM held h WHERE h.items @> array_remove(l.items, item)) FROM lines l GROUP BY 1, 2),
by_basket AS (SELECT items, basket::text, sum(utility) FROM lines GROUP BY 1, 2),
inspected AS (SELECT items, i.* FROM sets, itemsets.inspect(b, items) i),
listed AS (SELECT items, w.* FROM sets, itemsets.baskets_with(b, items) w)
SELECT (SELECT count(*) > 20 FROM by_item) AS enough_rows,
       (SELECT count(*) FROM ((TABLE by_item EXCEPT ALL TABLE inspected) UNION ALL (TABLE inspected EXCEPT ALL TABLE by_item)) d) AS inspect,
       (SELECT count(*) FROM ((TABLE by_basket EXCEPT ALL TABLE listed) UNION ALL (TABLE listed EXCEPT ALL TABLE by_basket)) d) AS baskets_with;
SELECT * FROM itemsets.inspect((SELECT itemsets.collect(1, 7, 2.5)), '{007, 8, 7}');
