-- Of 600 baskets, 400 hold a cream tea and the other 200 breakfast. Each has one further item.
CREATE TABLE sales AS
SELECT basket / 200 AS day, basket, item, length(item) * 0.35 * (1 + basket % 2) AS utility
FROM generate_series(0, 599) basket,
     unnest(CASE WHEN basket % 3 = 0 THEN '{bread, butter, eggs}'::text[] ELSE '{tea, scone, jam, cream}' END
            || ('sku ' || basket * basket % 83 / 2)) item;
CREATE TABLE days AS SELECT day, itemsets.collect(basket, item, utility) AS plain FROM sales GROUP BY day;
CREATE TABLE whole AS
SELECT plain, itemsets.compress(plain) AS packed FROM (SELECT itemsets.collect(basket, item, utility) AS plain FROM sales) v;

-- A link of 4 one-byte items saves 3 bytes in each of 400 baskets, and its entry costs 5.
SELECT l.* FROM whole, itemsets.item_list(packed) l;
SELECT count(*) AS links_of_plain FROM whole, itemsets.item_list(plain);
SELECT before.saved_bytes AS plain_saves, after.bytes < before.bytes / 4 AS smaller,
       after.saved_bytes = before.bytes - after.bytes AS saving_adds_up
FROM whole, itemsets.describe(plain) before, itemsets.describe(packed) after;

-- Batches take their links from the window, and a merged value lists each link once.
CREATE TABLE merged AS
SELECT itemsets.collect(itemsets.compress(days.plain, links_from => whole.plain) ORDER BY day) AS packed FROM days, whole;
SELECT l.* FROM merged, itemsets.item_list(packed) l;

-- Only what the other value offers; and the links of one window are not taken for those of the next.
SELECT source, l.items
FROM whole, (SELECT basket % 3 = 0 AS source, itemsets.collect(basket, item) AS other FROM sales GROUP BY 1) others,
     itemsets.item_list(itemsets.compress(plain, other)) l
ORDER BY 1, 2;
SELECT count(*) AS links_from_null FROM whole, itemsets.item_list(itemsets.compress(plain, NULL));
SELECT itemsets.compress(plain, (SELECT itemsets.collect(1, 1))) FROM whole;

-- Every function gives the same rows for a compressed value.
CREATE FUNCTION rows_of(query text, baskets itemsets.baskets) RETURNS text LANGUAGE plpgsql AS $$
DECLARE result text;
BEGIN
  EXECUTE format('SELECT string_agg(r::text, '' '') FROM (%s) r', query) INTO result USING baskets;
  RETURN result;
END $$;
SELECT query, bool_and(rows_of(query, form) = rows_of(query, plain)) AS same
FROM whole, LATERAL (VALUES (packed), (itemsets.compress(plain, NULL)), ((TABLE merged))) forms (form), unnest(ARRAY[
  'SELECT itemsets.lines($1)',
  'SELECT basket_count, line_count, item_count, utility FROM itemsets.describe($1)',
  'SELECT itemsets.top_k($1, 30)',
  'SELECT itemsets.top_k_agg($1, 30)',
  'SELECT itemsets.closed($1)',
  'SELECT itemsets.events($1)',
  'SELECT itemsets.support_stats($1)',
  'SELECT itemsets.inspect($1, ''{tea,jam}'')',
  'SELECT itemsets.baskets_with($1, ''{eggs}'')',
  'SELECT itemsets.scale($1, 0.5)',
  'SELECT itemsets.limit_basket_size($1, 4)',
  'SELECT itemsets.compress($1)',
  'SELECT itemsets.shares_baskets($1, itemsets.collect(7, 1))',
  'SELECT itemsets.lines(itemsets.without_baskets($1, itemsets.collect(7, 1)))',
  'SELECT itemsets.lines($1::text::itemsets.baskets)']) WITH ORDINALITY queries (query, place)
GROUP BY query, place ORDER BY place;

-- No value grows, however small.
SELECT bool_and((itemsets.describe(itemsets.compress(b))).bytes <= (itemsets.describe(b)).bytes) AS never_larger
FROM (SELECT itemsets.collect(basket, item, utility) OVER (ORDER BY basket, item) AS b FROM sales WHERE basket < 40) v;

SELECT itemsets.compress(NULL) IS NULL AS of_null, itemsets.compress(NULL, plain) IS NULL AS with_links,
       (SELECT count(*) FROM itemsets.item_list(NULL)) AS links
FROM whole;
