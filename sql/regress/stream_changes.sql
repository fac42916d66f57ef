-- Changes that are easy to miss. `shown` is the stream's total and `actual` the table's.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
CREATE TYPE flavour AS ENUM ('mint', 'lime');
CREATE TABLE sales (basket text, item flavour, amount int, load int DEFAULT 1, note text);
CREATE TABLE rates (rate int, note text);
CREATE FUNCTION inner_worth(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
CREATE FUNCTION worth(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN inner_worth($1); END';
CREATE VIEW inner_view AS SELECT basket, item, amount * rate AS amount, load FROM sales, rates;
CREATE VIEW outer_view AS TABLE inner_view;
INSERT INTO rates VALUES (1);
INSERT INTO sales VALUES ('1', 'mint', 1);
SELECT itemsets.create_stream('s', 'outer_view', 'basket::int', 'item', 'worth(amount)', 'load',
                              basket_columns => '{sales.basket}', refresh => 'manual');
CREATE VIEW totals AS
SELECT (SELECT utility FROM s_stats) AS shown, (SELECT sum(worth(amount)) FROM outer_view) AS actual;
CREATE VIEW status AS SELECT pending_baskets, last_error FROM itemsets.streams;
\set refresh 'SELECT itemsets.refresh(''s'') AS refreshed \\gset'
:refresh

-- Only columns that the view reads count. A lookup table names no basket.
UPDATE sales SET note = 'seen';
UPDATE rates SET note = 'seen', rate = rate;
TABLE status;
UPDATE rates SET rate = 2;
SELECT * FROM totals, status;
:refresh

-- Reads from RETURNING, and from triggers that fire before the stream's and after the statement.
CREATE FUNCTION shown() RETURNS numeric VOLATILE LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT shown FROM totals); END';
INSERT INTO sales VALUES ('2', 'mint', 10) RETURNING shown();
:refresh
CREATE FUNCTION report() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE WARNING '% %', TG_LEVEL, (SELECT totals FROM totals); RETURN NULL; END $$;
CREATE TRIGGER a_row AFTER INSERT ON sales FOR EACH ROW EXECUTE FUNCTION report();
CREATE TRIGGER a_statement AFTER INSERT ON sales EXECUTE FUNCTION report();
INSERT INTO sales VALUES ('3', 'mint', 100);
DROP FUNCTION report CASCADE;
:refresh

-- A BEFORE trigger changes the key, which the UPDATE does not name.
CREATE FUNCTION renumber() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.basket := '2'; RETURN NEW; END $$;
CREATE TRIGGER renumber BEFORE UPDATE ON sales FOR EACH ROW EXECUTE FUNCTION renumber();
UPDATE sales SET note = 'moved' WHERE basket = '3';
SELECT basket_count, utility FROM s_stats;
DROP FUNCTION renumber CASCADE;
:refresh

-- A bad row is the reader's error, and mending it mends the stream.
INSERT INTO sales VALUES ('four', 'lime', 1000);
TABLE totals;
SELECT itemsets.refresh('s');
SELECT last_error FROM status;
UPDATE sales SET basket = '4' WHERE basket = 'four';
SELECT shown, actual, last_error FROM totals, status;
:refresh

-- Triggers that are silenced, disabled, enabled in the ordinary way, or dropped.
SET session_replication_role = replica;
UPDATE sales SET amount = 2 WHERE basket = '1';
RESET session_replication_role;
SELECT * FROM totals, status;
ALTER TABLE sales DISABLE TRIGGER ALL;
:refresh
UPDATE sales SET amount = 3 WHERE basket = '1';
TABLE totals;
ALTER TABLE sales ENABLE TRIGGER ALL;
SELECT * FROM totals, status;
SELECT itemsets.rebuild('s');
:refresh
SELECT * FROM totals, status;
SELECT min(tgname) AS trigger FROM pg_trigger WHERE tgrelid = 'sales'::regclass \gset
DROP TRIGGER :trigger ON sales;
:refresh
INSERT INTO sales VALUES ('5', 'lime', 10000);
SELECT * FROM totals, status;
SELECT itemsets.rebuild('s');
:refresh

-- A function behind a function, a label, and a view behind a view.
CREATE OR REPLACE FUNCTION inner_worth(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 5 * $1; END';
TABLE totals;
:refresh
BEGIN;
CREATE OR REPLACE FUNCTION inner_worth(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 4 * $1; END';
:refresh
CREATE OR REPLACE FUNCTION inner_worth(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 5 * $1; END';
TABLE totals;
COMMIT;
:refresh
ALTER TYPE flavour RENAME VALUE 'lime' TO 'lemon';
SELECT item, pg_typeof(item) FROM s_top_k_items WHERE rank = 1;
:refresh
CREATE OR REPLACE VIEW inner_view AS
SELECT basket, item, amount * rate AS amount, load FROM sales, rates WHERE sales.note IS NULL;
:refresh
UPDATE sales SET note = 'hidden' WHERE basket = '5';
SELECT * FROM totals, status;
SELECT itemsets.rebuild('s');
:refresh

-- The second TRUNCATE in a transaction keeps the file of the first.
BEGIN;
TRUNCATE sales;
INSERT INTO sales VALUES ('6', 'mint', 1);
:refresh
COMMIT;
BEGIN;
TRUNCATE sales;
SAVEPOINT undone;
INSERT INTO sales VALUES ('7', 'mint', 7);
ROLLBACK TO undone;
COMMIT;
TABLE totals;
BEGIN;
TRUNCATE sales;
:refresh
TRUNCATE sales;
SELECT pending_baskets IS NULL AS distrusted FROM status;
COMMIT;

-- A key too long to log, and more keys than a transaction notes.
:refresh
INSERT INTO sales VALUES (repeat('0', 2100000) || '8', 'mint', 1);
SELECT * FROM totals, status;
:refresh
INSERT INTO sales SELECT n, 'mint', 1 FROM generate_series(100, 220000) n;
SELECT * FROM totals, status;

-- Many keys, and no index: each is looked up once.
:refresh
SET statement_timeout = '30s';
UPDATE sales SET amount = 2 WHERE basket::int % 3 = 0;
SELECT * FROM totals, status;
RESET statement_timeout;

-- verify can fail, and rebuild mends what it finds.
DELETE FROM sales WHERE basket::int > 110;
:refresh
UPDATE sales SET amount = amount + 1 WHERE basket = '100';
DELETE FROM itemsets.stream_log;
SELECT itemsets.verify('s');
SELECT itemsets.rebuild('s');
SELECT itemsets.verify('s');
-- It finds the window by itself, and so notices one that should have moved.
CREATE TABLE loads AS SELECT n AS basket, 'tea' AS item, n AS load FROM generate_series(1, 3) n;
SELECT FROM itemsets.create_stream('moved', 'loads', 'basket', 'item', order_by => 'basket', batch_baskets => 1,
                                   window_size => 2, refresh => 'manual');
SELECT itemsets.refresh('moved'), itemsets.verify('moved');
INSERT INTO loads VALUES (4, 'tea', 4);
DELETE FROM itemsets.stream_log;
SELECT itemsets.verify('moved');
DROP TABLE loads CASCADE;

-- A transaction writes, and then drops the stream.
BEGIN;
INSERT INTO sales VALUES ('9', 'mint', 1);
SELECT itemsets.drop_stream('s', cascade => true);
COMMIT;
SELECT count(*) FROM itemsets.stream_log;
DROP TABLE sales, rates CASCADE;
DROP VIEW status;
DROP TYPE flavour;
DROP FUNCTION worth, inner_worth, shown;
