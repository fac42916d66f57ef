-- What is refused at creation, and the advice that comes with what is not.
\pset format unaligned
\pset tuples_only on
CREATE TABLE sales (basket int, item text, amount numeric, at timestamptz, day date, spot point);
CREATE TABLE rates (rate numeric);
CREATE FUNCTION refusal(arguments text) RETURNS text LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
  EXECUTE format('SELECT itemsets.create_stream(%s, %s)', arguments, (
    SELECT string_agg(format('%s => %L', name, value), ', ')
    FROM (VALUES ('name', 's'), ('source', 'sales'), ('basket', 'basket'), ('item', 'item'), ('order_by', 'at'),
                 ('refresh', 'manual')) d(name, value)
    WHERE arguments !~ ('\m' || name || ' =>')));
  RAISE 'accepted';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

SELECT refusal(a) FROM unnest(ARRAY[
  'order_by => NULL', 'name => NULL', $$name => repeat('n', 50)$$, $$name => repeat('n', 49)$$, $$name => 'no.s'$$,
  'window_size => 0', 'keep_history => 0', 'batch_baskets => 0', $$batch_interval => '0'$$,
  $$batch_interval => '1 month 1 day'$$, $$batch_interval => '1 day', batch_baskets => 5$$,
  $$batch_interval => '1 day', order_by => 'basket'$$, $$batch_interval => '1 hour', order_by => 'day'$$,
  $$batch_interval => '1 month', order_by => 'day'$$, $$anchor => 'clock'$$, $$anchor => 'ship'$$,
  $$time_zone => 'Mars/Olympus'$$, $$refresh => 'never'$$, $$max_staleness => '-1 s'$$, $$events_threshold => 'x'$$,
  'k => -1', 'min_support => 0.5', 'min_size => 3, max_size => 2', $$item_labels => 'rates'$$]) a;

SELECT refusal(a) FROM unnest(ARRAY[
  $$item => 'nothing'$$, $$item => 'item, basket'$$, $$item => 'spot'$$, $$basket => 'ROW(basket, spot)'$$,
  $$basket => 'ctid::text'$$, $$utility => 'item'$$, $$utility => 'sum(amount)'$$, $$utility => 'amount +'$$,
  $$utility => '(SELECT 1)'$$, $$utility => 'random()'$$, $$filter => 'amount'$$, $$filter => 'at < now()'$$,
  $$filter => 'day < current_date'$$, $$order_by => 'amount::float8'$$, $$group_by => 'spot'$$,
  $$group_by => 'to_char(at, ''Dy'') -- the weekday'$$]) a;

CREATE FUNCTION stable_rate() RETURNS numeric STABLE RETURN 1;
CREATE FUNCTION false_promise() RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT rate FROM rates';
-- Citus lists the tables whose rows are elsewhere.
BEGIN;
SET LOCAL allow_system_table_mods = on;
CREATE TABLE pg_catalog.pg_dist_partition AS SELECT 'sales'::regclass AS logicalrelid;
SELECT refusal('k => 1');
ROLLBACK;
CREATE UNLOGGED TABLE unlogged (LIKE sales);
CREATE TEMPORARY TABLE temporary (LIKE sales);
CREATE TABLE parent (LIKE sales);
CREATE UNLOGGED TABLE child () INHERITS (parent);
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER nowhere FOREIGN DATA WRAPPER nowhere;
CREATE TABLE sharded (LIKE sales) PARTITION BY LIST (basket);
CREATE FOREIGN TABLE shard PARTITION OF sharded DEFAULT SERVER nowhere;
CREATE MATERIALIZED VIEW frozen AS TABLE sales;
CREATE VIEW limited AS TABLE sales LIMIT 5;
CREATE VIEW nested AS TABLE limited;
CREATE VIEW numbered AS SELECT *, row_number() OVER () FROM sales;
SELECT refusal(a) FROM unnest(ARRAY[$$utility => 'stable_rate()'$$, $$utility => 'false_promise()'$$]) a;
SELECT refusal(format('source => %L', s))
FROM unnest('{unlogged, temporary, parent, sharded, frozen, nested, numbered}'::text[]) s;

-- basket_columns are checked against the view's own conditions.
CREATE TABLE orders (id bigint, parent_id bigint, at timestamptz);
CREATE TABLE lines (id int, order_id int, item text);
CREATE VIEW joined AS SELECT o.id AS basket, item, at FROM orders o JOIN lines l ON l.order_id = o.id;
CREATE VIEW grouped AS
  WITH l AS (SELECT order_id AS id, item FROM lines GROUP BY 1, 2)
  SELECT id AS basket, item, at FROM orders JOIN l USING (id) UNION ALL SELECT basket, item, at FROM sales;
CREATE VIEW with_parent AS
  SELECT o.id AS basket, item, p.at FROM orders o JOIN orders p ON p.id = o.parent_id JOIN lines l ON l.order_id = o.id;
SELECT refusal(format('source => %L, basket_columns => %L', s, c)) FROM (VALUES
  ('joined', NULL), ('joined', '{orders.id, lines.id}'), ('joined', '{orders.id, public.lines.order_id}'),
  ('grouped', '{orders.id, lines.order_id, sales.basket}'), ('with_parent', '{orders.id, lines.order_id}'),
  ('with_parent', '{lines.order_id}')) v(s, c);

SELECT itemsets.create_stream('s', 'joined', 'basket', 'item', order_by => 'at', refresh => 'manual',
                              basket_columns => '{orders.id, lines.order_id}');
SELECT refusal('k => 1');
SELECT itemsets.alter_stream('s', window_size => -1);
CREATE INDEX ON orders (id);
CREATE INDEX ON lines (order_id, item);
SELECT itemsets.alter_stream('s', order_by => $$at AT TIME ZONE 'UTC'$$);
CREATE INDEX ON orders ((at AT TIME ZONE 'UTC'));
SELECT itemsets.suspend('s'), itemsets.resume('s');
SELECT itemsets.alter_stream('s', order_by => 'at::date');
SELECT itemsets.drop_stream('s');
SELECT itemsets.drop_stream('s', if_exists => true);
SELECT itemsets.drop_stream('s');
SET client_min_messages = warning;
DROP TABLE sales, rates, unlogged, parent, sharded, orders, lines CASCADE;
DROP FOREIGN DATA WRAPPER nowhere CASCADE;
DROP FUNCTION refusal, stable_rate, false_promise;
