-- A stream's bundles, partners, movers and suggestions equal those of the functions on a plain query.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE SCHEMA shop_views;
GRANT USAGE ON SCHEMA shop_views TO PUBLIC;
SET search_path = shop_views;
SELECT setseed(0.5) AS seeded \gset

CREATE TABLE sales (basket int, item text, amount numeric, load int, store text);
CREATE INDEX ON sales (basket);
CREATE INDEX ON sales (load);
-- Load n has the baskets from 100 n on. Each comes for one errand, and picks up other things by chance.
CREATE PROCEDURE sell(first_basket int, baskets int) LANGUAGE sql AS $$
  INSERT INTO sales
  SELECT basket, item, round((price * (1 + random()))::numeric, 2), basket / 100,
         CASE WHEN basket % 3 = 0 THEN 'north' ELSE 'south' END
  FROM generate_series(first_basket, first_basket + baskets - 1) basket,
       (VALUES ('tea', 2, 0), ('scone', 3, 0), ('jam, "red"', 1, 0), ('razor', -2, 1), ('blades', 9, 1), ('pasta', 1, 2),
               ('pesto', 3, 2), ('wine', 8, 2), ('cheese', 4, 2), ('olives', 2, 2), ('gin', 12, 3), ('tonic', 1, 3),
               ('milk', 1, -1), ('bread', 2, -1), ('bag', 0.1, NULL)) products (item, price, errand)
  WHERE random() < CASE WHEN errand IS NULL THEN 1 WHEN errand = basket % 7 THEN 0.9 ELSE 0.04 END $$;

-- Fails unless both give the same rows, and counts those.
CREATE FUNCTION agree(actual text, expected text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  actual_rows text[];
  expected_rows text[];
  listing constant text := 'SELECT ARRAY(SELECT r::text FROM (%s) r ORDER BY 1)';
BEGIN
  EXECUTE format(listing, actual) INTO actual_rows;
  EXECUTE format(listing, expected) INTO expected_rows;
  ASSERT actual_rows = expected_rows,
         format('%s has %s and lacks %s', actual, ARRAY(SELECT unnest(actual_rows) EXCEPT ALL SELECT unnest(expected_rows)),
                ARRAY(SELECT unnest(expected_rows) EXCEPT ALL SELECT unnest(actual_rows)));
  RETURN cardinality(actual_rows);
END $$;

-- The lines of three loads, which end `age` loads before the newest; of all stores if `store` is NULL.
CREATE FUNCTION loads(age int, store text DEFAULT NULL, max_basket_size int DEFAULT 99) RETURNS itemsets.baskets
RETURN (SELECT itemsets.limit_basket_size(itemsets.collect(basket, item, amount), max_basket_size) FROM sales
        WHERE load IN (SELECT DISTINCT load FROM sales ORDER BY load DESC OFFSET age LIMIT 3)
          AND sales.store = coalesce(loads.store, sales.store));

\set bundle_figures 'utility, support, own_utility, expected_support, affinity, p_value, largest_basket_share'
\set partner_columns 'item, rank, partner, score, support, confidence, lift, utility'
\set mover_figures 'utility_before, utility_after, support_before, support_after, change, p_value'
CREATE TABLE shown (ending text, view_columns text, function_columns text);
INSERT INTO shown VALUES
  ('bundles', 'rank, itemset::text[], label, ' || :'bundle_figures',
   $$rank, items, array_to_string(items, ' + '), $$ || :'bundle_figures'),
  ('partners', :'partner_columns', :'partner_columns'),
  ('movers', 'direction, rank, itemset::text[], label, ' || :'mover_figures',
   $$direction, rank, items, array_to_string(items, ' + '), $$ || :'mover_figures');

-- Checks three views of the stream s. `partners` takes only some of the limits.
CREATE FUNCTION check_views(limits text DEFAULT 'k => 10', partner_limits text DEFAULT 'k => 10',
  stores text[] DEFAULT '{NULL}', only_store text DEFAULT NULL, max_basket_size int DEFAULT 99)
RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(agree(
      format('SELECT group_key::text, %s FROM s_%s %s', view_columns, ending,
             'WHERE group_key = ' || quote_literal(only_store)),
      format('SELECT store, %s FROM unnest(%L::text[]) store, LATERAL (VALUES (%s)) sizes (most), %s', function_columns,
             CASE WHEN only_store IS NULL THEN stores ELSE ARRAY[only_store] END, max_basket_size,
             CASE ending
               WHEN 'bundles' THEN format('itemsets.bundles(loads(0, store, most), %s)', limits)
               WHEN 'partners' THEN format('itemsets.partners(loads(0, store, most), %s)', partner_limits)
               ELSE format('itemsets.compare(loads(2, store, most), loads(1, store, most), %s)', limits) ||
                    ' WHERE (SELECT count(DISTINCT load) FROM sales) >= 5'
             END)) || ' ' || ending, ', ' ORDER BY ending)
  FROM shown $$;

\set create 'SELECT itemsets.create_stream(''s'', ''sales'', ''basket'', ''item'', ''amount'', window_size => 3, refresh => ''manual'''
\set shop_views 'views => ''{bundles,bundles_history,partners,movers}'''
\set refresh 'SELECT itemsets.refresh(''s'') AS refreshed \\gset'
\set drop 'SELECT itemsets.drop_stream(''s'') AS dropped \\gset'

-- Which views exist.
CREATE VIEW existing AS
SELECT string_agg(substr(viewname, 3), ' ' ORDER BY viewname COLLATE "C") FROM pg_views
WHERE schemaname = 'shop_views' AND viewname LIKE 's\_%';
:create, order_by => 'load', views => '{bundles,rules}');
:create, order_by => 'load', views => '{bundles,NULL}');
:create, order_by => 'load');
TABLE existing;
SELECT itemsets.alter_stream('s', views => '{movers,_bundles,movers}');
TABLE existing;
SELECT itemsets.alter_stream('s', views => '{partners_history}');
SELECT itemsets.alter_stream('s', k => 10);
DROP VIEW s_movers;
SELECT views FROM itemsets.streams WHERE stream_schema = 'shop_views';
SELECT itemsets.rebuild('s');
TABLE existing;
CREATE VIEW mine AS TABLE s_bundles;
SELECT itemsets.alter_stream('s', views => '{movers}');
DROP VIEW mine;
SELECT itemsets.alter_stream('s', views => NULL);
TABLE existing;
:drop
:create, order_by => 'load', :shop_views);
TABLE existing;
SELECT attrelid::regclass, string_agg(attname, ' ' ORDER BY attnum) FROM pg_attribute
WHERE attrelid = ANY ('{s_bundles,s_bundles_history,s_partners,s_movers}'::regclass[]) GROUP BY 1 ORDER BY attrelid::regclass::text;

-- With the defaults, load by load, pending and stored. Movers need two full windows before the open load.
SELECT check_views();
CALL sell(100, 300);
SELECT check_views();
:refresh
SELECT check_views();
CALL sell(400, 100);
:refresh
SELECT check_views();
CALL sell(500, 1);
SELECT check_views();
:refresh
SELECT check_views();
CALL sell(501, 199);
SELECT check_views();
SELECT DISTINCT window_start, window_end, is_full FROM s_movers;

-- Each kept window has its own bundles, whether it was stored in its time or not.
\set check_history 'SELECT agree(''SELECT window_end, rank, itemset::text[], own_utility, p_value FROM s_bundles_history'', ''SELECT nullif(7 - age, 7), rank, items, own_utility, p_value FROM generate_series(0, 5) age, itemsets.bundles(loads(age))'')'
:check_history;
:refresh
:check_history;

-- Late changes reach the window, and the load that only the movers still read.
UPDATE sales SET amount = amount * 3 WHERE load = 2 AND item = 'gin';
SELECT check_views();
DELETE FROM sales WHERE load = 5 AND item = 'scone';
SELECT check_views();
:refresh
SELECT check_views();

-- A view that is added later has its rows at once.
SELECT itemsets.alter_stream('s', views => '{top_k}');
:refresh
CALL sell(700, 100);
:refresh
SELECT itemsets.alter_stream('s', :shop_views);
SELECT check_views();
SELECT itemsets.rebuild('s');
SELECT check_views();

-- The limits that are given apply, and those that only top_k has do not.
CREATE FUNCTION check_limits(stream_limits text, limits text, partner_limits text, max_basket_size int DEFAULT 99)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  pending text;
BEGIN
  EXECUTE format('SELECT itemsets.alter_stream(''s'', %s)', stream_limits);
  pending := check_views(limits, partner_limits, max_basket_size => max_basket_size);
  PERFORM itemsets.refresh('s');
  ASSERT pending = check_views(limits, partner_limits, max_basket_size => max_basket_size);
  RETURN pending;
END $$;
SELECT check_limits('k => 2', '2', '2');
SELECT check_limits('k => 0', '0', '0');
SELECT check_limits('k => 60, min_size => 3', '60, min_size => 3', '60');
SELECT check_limits('min_size => 5', '60, min_size => 5, max_size => 5', '60');
SELECT check_limits('min_size => 1, max_size => 1', '60, min_size => 1, max_size => 1', '60');
SELECT check_limits('min_size => NULL, max_size => 2, min_support => 36.5', '60, max_size => 2, min_support => 36.5',
                    '60, min_support => 36.5');
SELECT check_limits($$max_size => NULL, min_support => NULL, containing => '{gin}'$$, $$60, containing => '{gin}'$$, '60');
SELECT check_limits($$containing => NULL, excluding => '{bag,tea}'$$, $$60, excluding => '{bag,tea}'$$,
                    $$60, excluding => '{bag,tea}'$$);
SELECT check_limits('k => 10, excluding => NULL, max_basket_size => 4', '10', '10', 4);
SELECT check_limits('max_basket_size => NULL, min_utility => 900, min_support_share => 0.5, closed => true, with_ties => true',
                    '10', '10');
SELECT check_limits('k => NULL', 'NULL', 'NULL');
:drop

-- Labels.
CREATE TABLE names AS SELECT * FROM (VALUES ('gin', 'London gin'), ('tea', 'Assam')) names (item, name);
CREATE FUNCTION labelled(items text[]) RETURNS text
RETURN (SELECT string_agg(coalesce(name, item), ' + ' ORDER BY place)
        FROM unnest(items) WITH ORDINALITY listed (item, place) LEFT JOIN names USING (item));
:create, order_by => 'load', :shop_views, item_labels => 'names');
:refresh
UPDATE names SET name = 'Dry gin' WHERE item = 'gin';
SELECT agree('SELECT rank, label FROM s_bundles', 'SELECT rank, labelled(items) FROM itemsets.bundles(loads(0))'),
       agree('SELECT rank, label FROM s_bundles_history WHERE window_end IS NULL',
             'SELECT rank, labelled(items) FROM itemsets.bundles(loads(0))'),
       agree('SELECT rank, label FROM s_movers', 'SELECT rank, labelled(items) FROM itemsets.compare(loads(2), loads(1))');
SELECT label FROM s_bundles WHERE itemset = '{gin,tonic}';
:drop
DROP FUNCTION labelled;

-- Suggestions, for carts and arguments of every kind. Where the two differ in meaning, `excluding` is left out.
CREATE FUNCTION check_suggestions(store text DEFAULT NULL) RETURNS bigint LANGUAGE sql AS $body$
  SELECT agree(format(query, 'stream_recommend(''s''', format(', group_key => %L', store)),
               format(query, format('recommend((SELECT loads(0, %L))', store), ''))
  FROM (VALUES ($$
    SELECT cart, k, rank_by, among, suggested.*
    FROM (VALUES ('{gin}'::text[]), ('{wine,tea,NULL,wine,unsold}'), ('{blades,"jam, \"red\""}'), ('{}'), (NULL)) carts (cart),
         (VALUES (3, 'score', NULL::text[]), (NULL, 'utility', NULL), (2, 'score', '{milk,razor,unsold}'), (0, 'score', NULL),
                 (3, 'score', '{}')) arguments (k, rank_by, among),
         itemsets.%s, cart, k, rank_by, among%s) suggested $$)) queries (query) $body$;
:create, order_by => 'load');
SELECT * FROM itemsets.stream_recommend('s', '{gin}');
SELECT itemsets.alter_stream('s', views => '{partners}', k => 1, min_support => 30);
-- Never refreshed, and then as of the last refresh, whatever few partners the view shows.
SELECT check_suggestions();
:refresh
SELECT check_suggestions();
CREATE TABLE as_refreshed AS SELECT * FROM itemsets.recommend(loads(0), '{gin}');
INSERT INTO sales SELECT basket, 'lime', 1, load, store FROM sales WHERE item = 'gin';
SELECT agree($$SELECT * FROM itemsets.stream_recommend('s', '{gin}')$$, 'TABLE as_refreshed');
:refresh
SELECT check_suggestions();
SELECT item, because FROM itemsets.stream_recommend('s', '{gin}', 2);
-- Its `excluding` withholds items and changes no score; the stream's takes them out of the data.
SELECT agree($$SELECT * FROM itemsets.stream_recommend('s', '{gin}', excluding => '{lime,bag}')$$,
             $$SELECT * FROM itemsets.recommend(loads(0), '{gin}',
                 among => ARRAY(SELECT DISTINCT item FROM sales WHERE item NOT IN ('lime', 'bag')))$$);
SELECT itemsets.alter_stream('s', excluding => '{lime,bag}');
SELECT agree($$SELECT * FROM itemsets.stream_recommend('s', '{gin}')$$,
             $$SELECT * FROM itemsets.recommend(loads(0), '{gin}', excluding => '{lime,bag}')$$);
SELECT itemsets.alter_stream('s', excluding => NULL);
:refresh
SELECT * FROM itemsets.stream_recommend('s', '{gin}', -1);
SELECT * FROM itemsets.stream_recommend('s', '{gin}', rank_by => 'lift');
SELECT * FROM itemsets.stream_recommend('s', '{gin}', group_key => 'north');
SELECT * FROM itemsets.stream_recommend('missing', '{gin}');
SELECT * FROM itemsets.stream_recommend(NULL, '{gin}');

-- Only each item's best 50 partners speak.
BEGIN;
TRUNCATE sales;
INSERT INTO sales SELECT basket, item, 1, 1, 'north'
FROM generate_series(1, 60) partner, generate_series(1, partner) copy, LATERAL (VALUES (partner * 100 + copy)) keys (basket),
     unnest(ARRAY['hub', 'partner ' || partner]) item;
:refresh
SELECT agree($$SELECT * FROM itemsets.stream_recommend('s', '{hub}', NULL) WHERE score > 0$$,
             $$SELECT * FROM itemsets.recommend(loads(0), '{hub}', 50)$$);
TRUNCATE sales;
:refresh
SELECT check_suggestions();
ROLLBACK;

-- A till needs SELECT on the partners, and nothing else.
CREATE ROLE regress_web_shop;
SELECT itemsets.alter_stream('s', views => '{partners,bundles}');
GRANT SELECT ON s_bundles TO regress_web_shop;
SET ROLE regress_web_shop;
SELECT * FROM itemsets.stream_recommend('s', '{gin}');
RESET ROLE;
REVOKE SELECT ON s_bundles FROM regress_web_shop;
GRANT SELECT ON s_partners TO regress_web_shop;
SELECT format('SELECT * FROM json_to_recordset(%L) r (rank int, item text, score float8, because text)', json_agg(r)) AS wanted
FROM itemsets.recommend(loads(0), '{gin}') r \gset
\set check_as_till 'BEGIN READ ONLY; SET LOCAL ROLE regress_web_shop; SELECT agree($$SELECT * FROM itemsets.stream_recommend(''s'', ''{gin}'')$$, :''wanted''); COMMIT'
:check_as_till;
-- With nothing stored to go by, it reads the sales as the stream's owner.
SELECT itemsets.alter_stream('s', k => 2);
:check_as_till;
DROP VIEW s_partners;
SELECT * FROM itemsets.stream_recommend('s', '{gin}');
:drop
DROP ROLE regress_web_shop;

-- Items that are numbers keep their order, and a cart names them as text.
CREATE VIEW numbered AS SELECT itemsets.collect(basket, ascii(item) - length(item), amount) AS baskets
FROM sales WHERE load >= 5;
SELECT itemsets.create_stream('s', 'sales', 'basket', 'ascii(item) - length(item)', 'amount', 'load', window_size => 3,
                              refresh => 'manual', :shop_views);
:refresh
SELECT agree('SELECT rank, itemset::text[] FROM s_bundles', 'SELECT rank, items FROM numbered, itemsets.bundles(baskets)'),
       agree('SELECT item, rank, partner FROM s_partners',
             'SELECT item, rank, partner FROM numbered, itemsets.partners(baskets, 10)'),
       agree($$SELECT * FROM itemsets.stream_recommend('s', '{100,gin}')$$,
             $$SELECT r.* FROM numbered, itemsets.recommend(baskets, '{100,gin}') r$$);
:drop
DROP VIEW numbered;

-- Groups.
\set all_stores 'stores => ''{north,south,west}'''
:create, order_by => 'load', :shop_views, group_by => 'store');
SELECT check_views(only_store => 'north'), check_suggestions('north');
SELECT check_views(:all_stores);
:refresh
SELECT check_views(:all_stores), check_suggestions('north'), check_suggestions('south');
SELECT check_views(only_store => 'west'), check_suggestions('west');
SELECT * FROM itemsets.stream_recommend('s', '{gin}');
-- One store closes, so that only its movers are left, and another opens.
UPDATE sales SET store = 'west' WHERE store = 'north' AND load >= 4;
SELECT store, check_views(only_store => store) FROM unnest('{north,south,west}'::text[]) store;
:refresh
SELECT check_views(:all_stores), check_suggestions('north'), check_suggestions('west');

-- Random writes and refreshes.
CREATE PROCEDURE churn(rounds int, stores text[]) LANGUAGE plpgsql AS $$
DECLARE
  newest int;
  chosen int;
  counts text;
  rounds_with_rows int := 0;
BEGIN
  FOR round IN 1..rounds LOOP
    newest := coalesce((SELECT max(load) FROM sales), 0);
    chosen := greatest(newest - floor(random() * 6), 1);
    CASE floor(random() * 8)
      WHEN 0 THEN DELETE FROM sales WHERE load = chosen;
      WHEN 1 THEN DELETE FROM sales WHERE load = chosen AND random() < 0.2;
      WHEN 2 THEN UPDATE sales SET amount = amount * -1.5 WHERE load = chosen AND random() < 0.05 AND scale(amount) < 5;
      WHEN 3 THEN UPDATE sales SET item = 'new ' || round WHERE load = chosen AND item = 'tonic';
      WHEN 4 THEN UPDATE sales SET store = 'west' WHERE basket / 30 = chosen * 100 / 30;
      WHEN 5 THEN UPDATE sales SET load = chosen WHERE basket % 100 < 10 AND load = newest;
      ELSE PERFORM FROM sales WHERE basket >= (newest + 1) * 100;
           IF NOT FOUND THEN CALL sell((newest + 1) * 100, 100); ELSE DELETE FROM sales WHERE basket / 100 > newest; END IF;
    END CASE;
    COMMIT;
    IF random() < 0.5 THEN
      PERFORM itemsets.refresh('s');
      PERFORM check_suggestions(stores[1 + round % cardinality(stores)]);
    END IF;
    counts := check_views(stores => stores);
    rounds_with_rows := rounds_with_rows + (counts !~ '\m0 ')::int;
  END LOOP;
  ASSERT rounds_with_rows > rounds / 2, 'too many views were empty to prove much';
END $$;
CALL churn(40, '{north,south,west}');
:drop
:create, order_by => 'load', :shop_views);
CALL churn(40, '{NULL}');
:drop

-- Movers of other batches. `last_over` is the later window's last load, and NULL if there must be no movers.
CREATE FUNCTION check_movers(last_over int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  actual constant text := 'SELECT direction, rank, itemset::text[], change, p_value FROM s_movers';
  expected constant text := format(
    'SELECT direction, rank, items, change, p_value FROM itemsets.compare(
       (SELECT itemsets.collect(basket, item, amount) FROM sales WHERE load BETWEEN %1$L::int - 3 AND %1$L::int - 1),
       (SELECT itemsets.collect(basket, item, amount) FROM sales WHERE load BETWEEN %1$L::int - 2 AND %1$L::int))', last_over);
BEGIN
  PERFORM agree(actual, expected);
  PERFORM itemsets.refresh('s');
  RETURN agree(actual, expected);
END $$;

-- A batch of so many baskets is over once it is full.
TRUNCATE sales;
:create, order_by => 'basket', batch_baskets => 100, views => '{movers}');
CALL sell(100, 399);
SELECT check_movers(NULL);
CALL sell(499, 1);
SELECT check_movers(4);
CALL sell(500, 99);
SELECT check_movers(4);
CALL sell(599, 2);
SELECT check_movers(5);
SELECT DISTINCT window_start, window_end FROM s_movers;
SELECT itemsets.alter_stream('s', complete_batches => true);
SELECT check_movers(5);
SELECT itemsets.alter_stream('s', order_by => 'load', batch_baskets => NULL);
SELECT check_movers(5);
-- A window that keeps everything differs from the one before by its last batch.
SELECT itemsets.alter_stream('s', window_size => NULL);
SELECT agree('SELECT rank, itemset::text[], change, p_value FROM s_movers',
             'SELECT rank, items, change, p_value FROM itemsets.compare(
                (SELECT itemsets.collect(basket, item, amount) FROM sales WHERE load <= 4),
                (SELECT itemsets.collect(basket, item, amount) FROM sales WHERE load <= 5))');
:drop

-- A day is over when the clock says so. Load 6 is today, and one transaction keeps midnight away.
BEGIN;
TRUNCATE sales;
SELECT format('%L::date + load', current_date - 6) AS day \gset
:create, order_by => :'day', batch_interval => '1 day', views => '{movers}');
CALL sell(200, 300);
SELECT check_movers(NULL);
CALL sell(100, 100);
SELECT check_movers(4);
-- Nothing sold yesterday, which counts once the window has passed it.
CALL sell(600, 100);
SELECT check_movers(5);
CALL sell(500, 100);
SELECT check_movers(5);
SELECT DISTINCT window_start - current_date, window_end - current_date FROM s_movers;
DELETE FROM sales WHERE load IN (5, 6);
SELECT check_movers(4);
SELECT itemsets.alter_stream('s', anchor => 'clock');
SELECT check_movers(5);
SELECT itemsets.alter_stream('s', complete_batches => true);
SELECT check_movers(5);
DELETE FROM sales WHERE load <= 2;
SELECT check_movers(NULL);
COMMIT;
:drop
DROP SCHEMA shop_views CASCADE;
