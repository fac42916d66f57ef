-- compare
\pset format unaligned
CREATE TABLE groups (name text, copies int, basket jsonb, id int GENERATED ALWAYS AS IDENTITY);
CREATE FUNCTION b(text) RETURNS itemsets.baskets LANGUAGE sql STABLE
RETURN (SELECT itemsets.collect(id * 1000 + copy, key, value::numeric)
        FROM groups, generate_series(1, copies) copy, jsonb_each_text(basket) WHERE name = $1);

-- A gift in every basket is no change.
INSERT INTO groups VALUES ('plain', 5, '{"lamp":30,"bulb":4}'), ('plain', 3, '{"lamp":30}'), ('plain', 12, '{"rug":50}');
INSERT INTO groups SELECT 'gift', copies, basket || '{"gift":0}' FROM groups WHERE name = 'plain';
SELECT count(*) FROM itemsets.compare(b('plain'), b('gift'));

-- A new product is one row, not one for each set that it joins.
INSERT INTO groups VALUES ('old', 10, '{"bread":3,"milk":2,"eggs":4}'), ('old', 5, '{"soap":2}'), ('old', 5, '{"wax":6}'),
  ('new', 10, '{"bread":3,"milk":2,"eggs":4,"kefir":1}'), ('new', 15, '{"soap":2}');
SELECT direction, rank, items, utility_before, utility_after, support_before, support_after, change,
       round(p_value::numeric, 5) AS p_value
FROM itemsets.compare(b('old'), b('new'));

-- Per basket, of 20 and then of 25.
SELECT direction, items, trim_scale(utility_before) AS before, trim_scale(utility_after) AS after,
       trim_scale(change) AS change
FROM itemsets.compare(b('old'), b('new'), 3, per_basket => true);

-- The periods count in different units, and a set falls though each of its items holds steady.
INSERT INTO groups VALUES ('together', 6, '{"tea":2,"jam":1}'), ('apart', 6, '{"tea":2}'), ('apart', 6, '{"jam":1}'),
  ('apart', 5, '{"bun":0.25}');
SELECT direction, items, change FROM itemsets.compare(b('together'), b('apart'));

CREATE FUNCTION listed(arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE listed text;
BEGIN
  EXECUTE format($q$SELECT string_agg(concat_ws(' ', direction, items, change), '; ') FROM itemsets.compare(%s)$q$,
                 arguments) INTO listed;
  RETURN listed;
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;
SELECT arguments, listed($$b('old'), b('new'), $$ || arguments) FROM unnest(ARRAY[
  '0', '1', 'NULL, NULL, NULL, NULL, per_basket => NULL', 'min_size => 2', 'min_support => 6', $$containing => '{wax}'$$,
  $$containing_any => '{wax,kefir}'$$, $$excluding => '{soap}'$$,
  '-1', 'max_size => 0', $$min_support => 'NaN'$$, $$excluding => '{NULL}'$$]) arguments;
SELECT arguments, listed(arguments) FROM unnest(ARRAY[
  $$NULL, b('together')$$, $$b('together'), NULL$$, 'NULL, NULL', $$b('old'), b('old')$$,
  $$itemsets.compress(b('old')), (SELECT itemsets.collect(b(name)) FROM unnest('{old,together}'::text[]) name)$$,
  $$(SELECT itemsets.collect(1, 7)), (SELECT itemsets.collect('x'::text, 7, 3)), min_support => 1$$,
  $$b('old'), (SELECT itemsets.collect(1, 7))$$]) arguments;
