-- Keys and items of each form, in groups large and small, against PostgreSQL's own grouping and text.
SELECT setseed(0.25);
CREATE TABLE draws AS
SELECT n, CASE WHEN n <= 40 THEN n % 4 ELSE 4 + n % 2 END AS shop, floor(random() * 150)::int AS b,
       floor(random() * 90)::int AS i, floor(random() * 2000 - 500)::bigint * (1 + n % 2 * 10000000) AS utility
FROM generate_series(1, 3000) n;

CREATE FUNCTION differences(basket text, item text, row_order text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE result bigint;
BEGIN
  EXECUTE format($query$
    WITH sales AS MATERIALIZED (SELECT shop, %s AS basket, %s AS item, utility FROM draws ORDER BY %s),
         found AS (SELECT shop, l.*
                   FROM (SELECT shop, itemsets.collect(basket, item, utility) AS b FROM sales GROUP BY 1) shops,
                        itemsets.lines(b) l),
         expected AS (SELECT shop, basket::text, item::text, sum(utility) FROM sales GROUP BY 1, 2, 3)
    SELECT count(*) FROM ((TABLE found EXCEPT ALL TABLE expected) UNION ALL (TABLE expected EXCEPT ALL TABLE found)) d
    $query$, basket, item, row_order) INTO result;
  RETURN result;
END $$;

SELECT name, differences(basket, item, 'b') AS by_basket, differences(basket, item, 'n') AS shuffled
FROM (VALUES ('serial numbers', 'b', 'i + 1000000'),
             ('either sign', '(b - 75)::smallint', '(i - 45) * 100000000000'),
             ('negative', '-b', '-1 - i'),
             ('short and long texts', $$repeat('k', b * 2)$$, $$repeat('é', i / 3) || repeat('x', i % 3)$$),
             ('common prefixes', $$'INV-2024-' || b$$, $$('SKU-0000-' || i)::varchar$$),
             ('padded', 'b::char(12)', $$repeat('x', i % 25)::char(30)$$),
             ('uuids', 'md5(b::text)::uuid', $$lpad(to_hex(i * 2999), 32, '0')::uuid$$),
             ('numerics', 'trim_scale(b / 4.0 - 9)', 'trim_scale(i / 8.0 - 3)')) forms (name, basket, item);

-- The items of a result are, byte for byte, the array that PostgreSQL would build.
SELECT count(*), bool_and(record_image_eq(ROW(items), ROW(ARRAY(SELECT unnest(items))))) AS same
FROM itemsets.top_k((SELECT itemsets.collect(1, repeat('x', n)) FROM generate_series(0, 22) n), NULL, max_size => 2);
