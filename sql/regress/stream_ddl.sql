-- Odd names, renames, migrations and drops.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE FUNCTION leftovers() RETURNS bigint LANGUAGE sql AS $$
  SELECT (SELECT count(*) FROM pg_class WHERE relname ~ '^stream_\d+_|^s_|^Top|^best')
       + (SELECT count(*) FROM pg_trigger WHERE tgname LIKE 'itemsets\_%')
$$;
CREATE FUNCTION stored_rows() RETURNS bigint LANGUAGE sql AS $$
  SELECT (SELECT count(*) FROM itemsets.stream_store) + (SELECT count(*) FROM itemsets.stream_log)
$$;

CREATE SCHEMA "Lädchen's";
CREATE TABLE "Lädchen's"."order" (dropped int, "select" int, fields int, "商品" text, "a%s""b" int, "Load" int);
ALTER TABLE "Lädchen's"."order" DROP dropped;
CREATE TABLE "Lädchen's"."user" ("商品" text, "from" text);
INSERT INTO "Lädchen's"."order" VALUES (1, 1, 'a,"b"', 1, 1), (2, 1, 'NULL', 2, 2);
INSERT INTO "Lädchen's"."user" VALUES ('NULL', 'Nothing');
SELECT itemsets.create_stream('"Lädchen''s"."Top; 10"', '"Lädchen''s"."order"', 'ROW("select", fields)', '"商品"',
  '"a%s""b"', '"Load"', window_size => 2, item_labels => '"Lädchen''s"."user"', refresh => 'manual');
SET search_path = "Lädchen's", public;
SELECT itemsets.refresh('"Top; 10"');
UPDATE "order" SET "a%s""b" = 5 WHERE "select" = 1;
SELECT itemset, label, utility FROM "Top; 10_top_k" ORDER BY rank;
RESET search_path;

-- Renames follow.
ALTER SCHEMA "Lädchen's" RENAME TO shop;
ALTER TABLE shop."order" RENAME TO sales;
ALTER TABLE shop."user" RENAME TO names;
ALTER TABLE shop.sales RENAME "select" TO basket;
ALTER TABLE shop.sales RENAME "a%s""b" TO amount;
ALTER VIEW shop."Top; 10_top_k" RENAME TO best;
\set name '''shop."Top; 10"'''
SELECT itemsets.refresh(:name);
UPDATE shop.sales SET amount = 6 WHERE basket = 1;
SELECT stream_schema, source, basket, utility, item_labels, pending_baskets, last_error FROM itemsets.streams;
SELECT itemsets.alter_stream(:name, filter => 'amount > 2');
SELECT itemset, utility FROM shop.best;
SELECT itemsets.refresh(:name);

-- A migration is refused until the stream lets go. Grants and history stay.
GRANT SELECT ON shop."Top; 10_top_k_history" TO pg_monitor;
GRANT SELECT (rank) ON shop.best TO pg_monitor;
INSERT INTO shop.sales VALUES (3, 1, 'c', 7, 3);
SELECT itemsets.refresh(:name);
ALTER TABLE shop.sales ALTER "Load" TYPE bigint;
ALTER TABLE shop.sales DROP amount;
DROP TABLE shop.sales;
SELECT itemsets.suspend(:name);
SELECT count(*) FROM shop.best;
SELECT count(*) FROM shop."Top; 10_top_k_history";
ALTER TABLE shop.sales ALTER "Load" TYPE bigint, ALTER amount TYPE numeric USING nullif(amount, 2) * 10;
ALTER TABLE shop.names ALTER "from" TYPE varchar(50);
ALTER TABLE shop.sales RENAME amount TO pence;
SELECT itemsets.resume(:name);
ALTER TABLE shop.sales RENAME pence TO amount;
SELECT itemsets.resume(:name);
ALTER TABLE shop.sales RENAME amount TO pence;
SELECT pg_typeof(window_start), window_end, rank, itemset, utility FROM shop."Top; 10_top_k_history" ORDER BY 2, 3;
SELECT has_table_privilege('pg_monitor', 'shop."Top; 10_top_k_history"', 'SELECT'),
       has_column_privilege('pg_monitor', 'shop.best', 'rank', 'SELECT'),
       has_table_privilege('pg_monitor', 'shop.best', 'SELECT'), item_labels FROM itemsets.streams;

-- One view may go alone, and rebuild brings it back. A view of the user's holds the stream.
DROP VIEW shop."Top; 10_events";
SELECT itemsets.refresh(:name), itemsets.rebuild(:name);
SELECT count(*) FROM shop."Top; 10_events";
CREATE VIEW mine AS TABLE shop.best;
SELECT itemsets.drop_stream(:name);

-- Whatever CASCADE takes, nothing is left.
ALTER TABLE shop.sales DROP pence CASCADE;
SELECT leftovers(), stored_rows(), to_regclass('mine');
CREATE FUNCTION follow(name text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  CREATE TABLE IF NOT EXISTS sales (basket int);
  PERFORM itemsets.create_stream(name, 'sales', 'basket', 'basket', order_by => 'basket', refresh => 'manual');
  INSERT INTO sales VALUES (1);
  PERFORM itemsets.refresh(name);
  RETURN leftovers();
END $$;
SELECT follow('s');
DROP TABLE sales CASCADE;
SELECT leftovers(), stored_rows();
SELECT follow('shop.s');
DROP SCHEMA shop CASCADE;
SELECT leftovers(), stored_rows();
SELECT follow('s');
DROP EXTENSION pg_itemsets;
BEGIN;
INSERT INTO sales VALUES (2);
DROP EXTENSION pg_itemsets CASCADE;
COMMIT;
SELECT leftovers();
DROP SCHEMA itemsets;
CREATE EXTENSION pg_itemsets;
DROP TABLE sales;
DROP FUNCTION leftovers, stored_rows, follow;
