-- Who may do and see what.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE ROLE regress_analyst;
CREATE ROLE regress_till;
CREATE ROLE regress_manager;
CREATE ROLE regress_heir;
CREATE SCHEMA shop;
GRANT USAGE ON SCHEMA shop TO PUBLIC;
SET search_path = shop;
CREATE TABLE sales (basket int, item text, load int, store text);
GRANT INSERT ON sales TO regress_till;
ALTER DEFAULT PRIVILEGES FOR ROLE regress_analyst GRANT SELECT ON TABLES TO PUBLIC;
CREATE FUNCTION who(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN $1 || ':' || current_user; END $$;
\set create 'SELECT itemsets.create_stream(''s'', ''sales'', ''basket'', ''who(item)'', order_by => ''load'', group_by => ''store'', refresh => ''manual'')'

SET ROLE regress_analyst;
:create;
RESET ROLE;
GRANT CREATE ON SCHEMA shop TO regress_analyst;
SET ROLE regress_analyst;
:create;
RESET ROLE;
GRANT SELECT ON sales TO regress_analyst;
SET ROLE regress_analyst;
:create;
RESET ROLE;
GRANT TRIGGER ON sales TO regress_analyst;
ALTER TABLE sales ENABLE ROW LEVEL SECURITY;
SET ROLE regress_analyst;
:create;
RESET ROLE;
ALTER TABLE sales DISABLE ROW LEVEL SECURITY;
SET ROLE regress_analyst;
:create;
CREATE VIEW north AS SELECT itemset FROM s_top_k WHERE group_key = 'north';
REVOKE ALL ON north FROM PUBLIC;
GRANT SELECT ON north TO regress_manager;

-- A writer needs only INSERT, and learns nothing.
SET ROLE regress_till;
INSERT INTO sales VALUES (1, 'tea', 1, 'north'), (2, 'jam', 1, 'south');
SELECT count(*) FROM s_top_k;
SELECT count(*) FROM itemsets.streams;
SELECT itemsets.stream_baskets('s');
SELECT itemsets.verify('s');
SELECT itemsets.refresh('s');
SELECT itemsets.rebuild('s');
SELECT itemsets.suspend('s');
SELECT itemsets.alter_stream('s', k => 1);
SELECT itemsets.drop_stream('s');
SELECT count(*) FROM pg_class WHERE relnamespace = 'itemsets'::regnamespace AND relkind IN ('r', 'v', 'm')
  AND relname NOT IN ('streams', 'progress', 'stream_dump') AND has_table_privilege(oid, 'SELECT, INSERT, UPDATE, DELETE');

-- Nor through what is behind the views, which any role can find in the catalog.
SELECT count(*) FROM _s_stream WHERE itemsets._shows(top_k);
SELECT count(*) FROM _s_lines;
SELECT itemsets._measure(current_schema, 's', 'stored_bytes'), (SELECT count(*) FROM itemsets.stream_dump);
BEGIN READ ONLY;
SELECT count(*) FROM itemsets.stream_dump;
COMMIT;
INSERT INTO itemsets.stream_dump VALUES (current_schema || '._s_stream', 0, 0, 0, '');

-- Expressions run as the owner, whoever reads or refreshes. A view over a view passes on just what it shows.
SET ROLE regress_manager;
TABLE north;
SELECT count(*) FROM s_top_k;
RESET ROLE;
SELECT itemsets.refresh('s');
SELECT itemset FROM s_top_k ORDER BY 1;
GRANT SELECT ON s_stats TO regress_manager;
SET ROLE regress_manager;
SELECT name, owner FROM itemsets.streams;
SELECT itemsets.stream_baskets('s');
RESET ROLE;
CREATE OR REPLACE FUNCTION who(text) RETURNS text IMMUTABLE LANGUAGE plpgsql
AS $$ BEGIN RETURN set_config('role', 'none', false); END $$;
SELECT itemset FROM s_top_k;
CREATE OR REPLACE FUNCTION who(text) RETURNS text IMMUTABLE LANGUAGE plpgsql
AS $$ BEGIN RETURN $1 || ':' || current_user; END $$;

-- Row security that comes later binds the owner, and whoever asks for the baskets.
GRANT SELECT ON sales TO regress_manager;
SET ROLE regress_manager;
SELECT basket_count FROM itemsets.describe(itemsets.stream_baskets('s'));
RESET ROLE;
SELECT itemsets.refresh('s');
ALTER TABLE sales ENABLE ROW LEVEL SECURITY;
SELECT count(*) FROM s_top_k;
ALTER ROLE regress_analyst BYPASSRLS;
SELECT count(*) FROM s_top_k;
SET ROLE regress_manager;
SELECT itemsets.stream_baskets('s');
RESET ROLE;
ALTER TABLE sales DISABLE ROW LEVEL SECURITY;

-- A stream passes to another owner with the rest, and goes with the rest.
REASSIGN OWNED BY regress_analyst TO regress_heir;
DROP OWNED BY regress_analyst;
DROP ROLE regress_analyst;
GRANT SELECT ON sales TO regress_heir;
SELECT itemsets.rebuild('s');
TABLE north;
DROP OWNED BY regress_heir;
SELECT (SELECT count(*) FROM itemsets.stream_store), count(*) FROM pg_trigger WHERE tgrelid = 'sales'::regclass;
DROP SCHEMA shop CASCADE;
DROP ROLE regress_till, regress_manager, regress_heir;
