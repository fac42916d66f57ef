-- What changing, suspending and refreshing a stream keep, and what they refuse.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE TYPE fare AS ENUM ('tea', 'jam');
CREATE TABLE sales (basket int, item fare, price int, cost int, load int);
CREATE TABLE names (item text, name text);
INSERT INTO sales VALUES (1, 'tea', 10, 1, 1), (2, 'jam', 20, 2, 2), (3, 'tea', 30, 3, 3), (3, 'jam', 40, 4, 3);
SELECT itemsets.create_stream('s', 'sales', 'basket', 'item', 'price * 1', 'load', window_size => 1, k => 1,
                              refresh => 'manual');
CREATE VIEW history AS SELECT string_agg(itemset || utility, ' ' ORDER BY window_start) FROM s_top_k_history;

-- Another spelling, or a mistake, leaves a history that the source could not give again.
SELECT itemsets.refresh('s');
BEGIN;
DELETE FROM sales WHERE load = 1;
SELECT itemsets.suspend('s'), itemsets.alter_stream('s', basket => 'ROW(basket)', utility => 'price*1');
SAVEPOINT mistake;
SELECT itemsets.alter_stream('s', utility => 'prize');
ROLLBACK TO mistake;
SELECT itemsets.resume('s');
TABLE history;
ROLLBACK;

-- Another meaning does not.
SELECT itemsets.suspend('s'), itemsets.alter_stream('s', utility => 'cost'), itemsets.resume('s');
TABLE history;
SELECT itemsets.refresh('s');
SELECT itemsets.suspend('s'), itemsets.alter_stream('s', filter => $$item = 'tea'$$), itemsets.resume('s');
TABLE history;
SELECT itemsets.refresh('s');
SELECT itemsets.suspend('s'), itemsets.alter_stream('s', item => 'basket'), itemsets.resume('s');
TABLE history;
SELECT itemsets.alter_stream('s', item => 'item', filter => NULL), itemsets.refresh('s');

-- A view keeps its options, whether it is replaced or made anew.
ALTER VIEW s_top_k SET (security_barrier);
ALTER VIEW s_top_k_items SET (security_barrier);
CREATE VIEW options AS
SELECT relname, reloptions FROM pg_class WHERE relname ~ '^s_' AND reloptions IS NOT NULL ORDER BY 1;
SELECT itemsets.alter_stream('s', item_labels => 'names');
TABLE options;
SELECT itemsets.alter_stream('s', item => 'basket'), itemsets.alter_stream('s', item => 'item');
TABLE options;

-- A suspended stream lets go of the item's type too, unless a view of the user's holds it.
CREATE VIEW mine AS TABLE s_top_k_items;
SELECT itemsets.suspend('s'), itemsets.resume('s');
DROP VIEW mine;
GRANT SELECT ON s_top_k_items TO pg_monitor;
SELECT itemsets.suspend('s');
CREATE TYPE menu AS ENUM ('jam', 'tea', 'bun');
ALTER TABLE sales ALTER item TYPE menu USING item::text::menu;
DROP TYPE fare;
SELECT itemsets.resume('s');
SELECT item, pg_typeof(item), has_table_privilege('pg_monitor', 's_top_k_items', 'SELECT')
FROM s_top_k_items ORDER BY 1;

-- One view cannot have an owner of its own.
CREATE ROLE regress_bob;
ALTER VIEW s_top_k OWNER TO regress_bob;
ALTER TABLE s_stats OWNER TO regress_bob;
ALTER VIEW s_top_k OWNER TO CURRENT_USER;
ALTER VIEW options OWNER TO regress_bob;
SELECT count(*) FROM s_top_k;

BEGIN READ ONLY;
SELECT itemsets.refresh('s');
ROLLBACK;

-- The database decides whether statistics are estimated, not the session that reads or refreshes.
-- Each basket lacks one of 16 items, which gives 2^16 - 2 closed itemsets.
CREATE TABLE dense AS SELECT b, i FROM generate_series(1, 16) b, generate_series(1, 16) i WHERE b <> i;
SELECT itemsets.create_stream('d', 'dense', 'b', 'i', order_by => 'b', keep_history => 1, refresh => 'manual');
SET itemsets.exact_closed_limit = 10;
SELECT exact, closed_itemsets FROM d_stats;
SELECT itemsets.refresh('d');
BEGIN;
SELECT exact, closed_itemsets FROM d_stats;
SELECT itemsets.rebuild('d');
SHOW itemsets.exact_closed_limit;
COMMIT;
RESET itemsets.exact_closed_limit;
ALTER DATABASE :"DBNAME" SET itemsets.exact_closed_limit = 10;
SELECT itemsets.rebuild('d');
SELECT exact FROM d_stats;
ALTER DATABASE :"DBNAME" RESET itemsets.exact_closed_limit;

DROP TABLE sales, names, dense CASCADE;
DROP VIEW options;
DROP TYPE menu;
DROP ROLE regress_bob;
