-- Calls as people type them give the right rows, or a message that names the cause and the cure.
\pset format unaligned
\pset tuples_only on

-- Every argument that lists items; answer() puts its own in the place of the question mark.
CREATE TABLE calls AS SELECT * FROM unnest(ARRAY[
  'top_k(b, containing => ?)', 'top_k(b, excluding => ?)', 'inspect(b, ?)', 'baskets_with(b, ?)', 'measure(b, ?)',
  'bundles(b, containing => ?)', 'bundles(b, containing_any => ?)', 'bundles(b, excluding => ?)',
  'frequent(b, containing => ?)', 'frequent(b, containing_any => ?)', 'frequent(b, excluding => ?)',
  'rules(b, antecedent_any => ?)', 'rules(b, consequent_any => ?)', 'rules(b, excluding => ?)',
  'partners(b, among => ?)', 'partners(b, excluding => ?)',
  'recommend(b, ?)', $$recommend(b, '{}', among => ?)$$, $$recommend(b, '{}', 6, excluding => ?)$$,
  'compare(NULL, b, containing => ?)', 'compare(b, NULL, containing_any => ?)', 'compare(NULL, b, excluding => ?)',
  'top_k_over(query, containing => ?)', 'top_k_over(query, excluding => ?)', 'bundles_over(query, containing_any => ?)',
  'bundles_over(query, excluding => ?)', 'partners_over(query, among => ?)', 'partners_over(query, excluding => ?)']) call;
CREATE FUNCTION answer(call text, shop text, VARIADIC items text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE rows text;
BEGIN
  EXECUTE format('SELECT array_agg(r)::text FROM %1$I, concat(''TABLE %1$I'') query, itemsets.%2$s r', shop, replace(call, '?', '$1'))
  INTO rows USING items;
  RETURN rows;
END $$;

-- Three pairs that sell together, in two batches.
CREATE TABLE sales AS
SELECT receipt, receipt % 3 * 2 + member AS id FROM generate_series(1, 120) receipt, generate_series(1, 2) member;
CREATE TABLE uuids AS SELECT itemsets.collect(b) AS b
FROM (SELECT itemsets.collect(receipt, ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1' || id)::uuid, id) AS b FROM sales GROUP BY receipt % 2) v;
CREATE TABLE numbers AS SELECT itemsets.collect(receipt, id, id) AS b FROM sales;
CREATE TABLE words AS SELECT itemsets.compress(itemsets.collect(b)) AS b
FROM (SELECT itemsets.collect(receipt, ('{Jam,M,"Green Tea","Crème ",POST,Scone}'::text[])[id], id) AS b
      FROM sales GROUP BY receipt % 3) v;

-- Each spelling gives the rows of the stored one, which are not those of an unknown item.
SELECT shop, spelling, count(*) FILTER (WHERE answer(call, shop, spelling) = answer(call, shop, stored)
                                          AND answer(call, shop, stored) IS DISTINCT FROM answer(call, shop, '99')) = count(*)
FROM calls, (VALUES ('uuids', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a16',
                     ARRAY['A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A16', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a16}',
                           'a0eebc999c0b4ef8bb6d6bb9bd380a16', ' a0ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0A16']),
                    ('numbers', '6', ARRAY['006', ' 6 ', '+6.0'])) shops (shop, stored, spellings),
     unnest(spellings) spelling
GROUP BY 1, 2 ORDER BY 1, spelling COLLATE "C";
-- A digit more or less is no uuid, and a text that only looks like one is found as it is.
SELECT answer('baskets_with(b, ?)', 'uuids', item) IS NULL
FROM unnest('{a0eebc999c0b4ef8bb6d6bb9bd380a1, a0eebc999c0b4ef8bb6d6bb9bd380a160}'::text[]) item;
SELECT items FROM itemsets.top_k((SELECT itemsets.collect(1, upper(md5('')))), containing => ARRAY[upper(md5(''))]);

-- Letter case and spaces: one warning for each call, with the name of the argument.
\set VERBOSITY terse
\set ECHO errors
SELECT format('DO $do$ BEGIN PERFORM answer(%L, ''words'', ''post''); END $do$', call) FROM calls \gexec
\set ECHO all
\set VERBOSITY default
SELECT count(*) FROM words, itemsets.top_k(b, NULL, excluding => ARRAY[' Jam', 'greentea', E'Crème\u00A0', 'Scone']);
SELECT count(*) FROM numbers, itemsets.top_k(b, containing => '{Tea}');
-- Once, however many calls there are.
SELECT count(*) FROM words, generate_series(1, 30) k, itemsets.top_k(b, k, containing => '{jam}');
-- None for an item that merely did not sell, that sold in one period, or whose namesake is listed too.
SELECT count(*) FROM words, itemsets.top_k(b, NULL, excluding => '{Coffee,M,m}');
SELECT count(*) FROM words, itemsets.compare(b, (SELECT itemsets.collect(1, 'post'::text)), containing => '{post}', min_support => 1);

-- The same in passes, over batches that do not fit in memory together.
CREATE TABLE many_uuids AS
SELECT itemsets.collect(n, ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1' || n % 3)::uuid) AS b FROM generate_series(1, 30000) n GROUP BY n / 300;
CREATE TABLE many_words AS
SELECT itemsets.collect(n, ('{Jam,M,POST}'::text[])[n % 3 + 1]) AS b FROM generate_series(1, 30000) n GROUP BY n / 300;
SET itemsets.max_memory = '1MB';
SELECT items, support FROM itemsets.top_k_over('TABLE many_uuids', containing => '{A0EEBC999C0B4EF8BB6D6BB9BD380A11}');
SELECT items, support FROM itemsets.top_k_over('TABLE many_uuids', excluding => '{A0EEBC999C0B4EF8BB6D6BB9BD380A11}');
SELECT count(*) FROM itemsets.top_k_over('TABLE many_words', excluding => '{post,M}');
SELECT count(*) FROM itemsets.bundles_over('TABLE many_words', containing_any => '{jam}');
SELECT count(*) FROM itemsets.partners_over('TABLE many_words', excluding => '{m}');
RESET itemsets.max_memory;

-- top_k_agg with any number of its limits, over lines and over values.
SELECT top_k_agg = ARRAY(SELECT t FROM numbers, itemsets.top_k(b, 4, min_size, max_size, min_support) t), cardinality(top_k_agg)
FROM (SELECT itemsets.top_k_agg(receipt, id, id, 4, 2), 2 AS min_size, NULL::int AS max_size, 1 AS min_support FROM sales
      UNION ALL SELECT itemsets.top_k_agg(receipt, id, id, 4, 1, 1), 1, 1, 1 FROM sales
      UNION ALL SELECT itemsets.top_k_agg(receipt, id, id, 4, NULL, 1), 1, 1, 1 FROM sales
      UNION ALL SELECT itemsets.top_k_agg(b, 4, 2), 2, NULL, 1 FROM numbers
      UNION ALL SELECT itemsets.top_k_agg(b, 4, 1, 1), 1, 1, 1 FROM numbers
      UNION ALL SELECT itemsets.top_k_agg(b, 4, NULL, NULL) OVER (), 1, NULL, 1 FROM numbers
      UNION ALL SELECT itemsets.top_k_agg(b, 4, NULL, NULL, 41), 1, NULL, 41 FROM numbers
      UNION ALL SELECT itemsets.top_k_agg(b, 4, 2, NULL, NULL), 2, NULL, 1 FROM numbers) forms;

-- Limits
SELECT * FROM numbers, itemsets.top_k(b, min_utility => -5);
SELECT * FROM numbers, itemsets.bundles(b, min_size => 5);
SELECT * FROM numbers, itemsets.rules(b, min_confidence => 60);

-- Types that a cast to text would get wrong.
SELECT itemsets.collect(1, ARRAY['tea', 'jam']);
SELECT itemsets.collect(1, 'tea', ARRAY[1.5]);
SELECT itemsets.collect(1, '["tea", "jam"]'::jsonb);
SELECT itemsets.collect('{"id": 1}'::json, 'tea');
SELECT itemsets.collect(b, 1) FROM numbers;
CREATE EXTENSION citext;
CREATE DOMAIN sku AS citext;
SELECT itemsets.collect(1, 'Tea'::sku);
SELECT item, utility FROM itemsets.lines((SELECT itemsets.collect(1, lower((item)::text)) FROM unnest('{Tea,TEA}'::citext[]) item));
