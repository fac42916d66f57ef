-- What a newcomer types gives the right rows, or a message that names the cause and the cure.
\pset format unaligned
\pset tuples_only on
CREATE TABLE sales (line serial, receipt int, sku text, pence int, store text, till numeric, at timestamptz);
CREATE INDEX ON sales (receipt);
CREATE INDEX ON sales (at);
INSERT INTO sales (receipt, sku, pence, store, till, at) VALUES
  (1, 'Tea', 250, 'north', 1.0, '2020-01-01 09:00+00'), (1, 'Bun', 100, 'north', 1.00, '2020-01-01 09:00+00'),
  (2, 'Tea', 250, 'south, east', NULL, '2020-01-01 10:00+00');
SELECT itemsets.create_stream('s', 'sales', 'receipt', 'sku', 'pence', 'at', views => '{top_k}', refresh => 'manual');
SELECT itemsets.alter_stream('s', batch_interval => '1 day', window_size => 7);

-- Labels, with their columns in any order, and an item twice.
CREATE TABLE reversed (bezeichnung text, sku text);
INSERT INTO reversed VALUES ('Green tea', 'Tea'), ('Black tea', 'Tea'), ('Iced bun', 'Bun');
CREATE VIEW titled AS SELECT bezeichnung AS product_name, sku AS code FROM reversed;
CREATE VIEW catalogue AS SELECT 1 AS id, sku, 2.5 AS price, 'EUR' AS currency, bezeichnung AS title FROM reversed;
CREATE VIEW priced AS SELECT sku, price, title FROM catalogue;
CREATE VIEW plain AS SELECT sku AS code, bezeichnung FROM reversed;
CREATE FUNCTION labels_by(labels regclass) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM itemsets.alter_stream('s', item_labels => labels);
  RETURN (SELECT string_agg(label, ', ' ORDER BY rank) FROM s_top_k);
END $$;
SELECT labels_by(l) FROM unnest('{reversed, titled, catalogue, priced, plain}'::regclass[]) l;
SELECT itemsets.alter_stream('s', item_labels => 'reversed');

-- A type that the stream reads, and one that it does not.
ALTER TABLE sales ALTER pence TYPE bigint;
ALTER TABLE sales ALTER line TYPE bigint;
DROP VIEW titled, priced, catalogue, plain;
ALTER TABLE reversed ALTER bezeichnung TYPE varchar(20);

-- A group of several columns.
SELECT itemsets.alter_stream('s', group_by => 'ROW(store, till)', item_labels => NULL);
SELECT group_key, label, utility FROM s_top_k ORDER BY 1, rank;
SELECT itemsets.alter_stream('s', group_by => 'store, till::float8');
SELECT itemsets.alter_stream('s', group_by => NULL);

-- Items that are misspelt, and types that need a step first.
SELECT itemsets.alter_stream('s', excluding => '{"tea ", Jam}');
SELECT itemsets.alter_stream('s', excluding => NULL, item => 'md5(sku)::uuid');
SELECT itemsets.alter_stream('s', excluding => ARRAY[upper(md5('Tea'))]);
SELECT label = md5('Bun')::uuid::text, utility FROM s_top_k;
SELECT itemsets.alter_stream('s', excluding => NULL, containing => ARRAY[upper(md5('Bun')::uuid::text)]);
SELECT size, utility FROM s_top_k;
SELECT itemsets.alter_stream('s', item => 'sku', containing => NULL);
SELECT itemsets.alter_stream('s', item => 'ARRAY[sku]');
SELECT itemsets.alter_stream('s', item => 'unnest(ARRAY[sku])');
SELECT itemsets.alter_stream('s', item => 'to_jsonb(sku)');
CREATE EXTENSION citext;
SELECT itemsets.alter_stream('s', item => 'sku::citext');
DROP EXTENSION citext;
CREATE TABLE orders AS SELECT 1 AS id, '{Tea,Bun}'::text[] AS cart;
CREATE INDEX ON orders (id);
CREATE VIEW ordered AS SELECT id, item FROM orders, unnest(cart) AS item;
SELECT itemsets.create_stream('carts', 'ordered', 'id', 'item', order_by => 'id', basket_columns => '{orders.id}',
                              min_size => 2, refresh => 'manual');
SELECT itemsets.refresh('carts');
UPDATE orders SET cart = '{Tea,Jam}';
SELECT label FROM carts_top_k;
SELECT itemsets.drop_stream('carts');

-- Why a view is empty.
CREATE FUNCTION after(change text) RETURNS text LANGUAGE plpgsql SET client_min_messages = error AS $$
BEGIN
  EXECUTE CASE WHEN change ~ '=>' THEN format('SELECT itemsets.alter_stream(''s'', %s)', change) ELSE change END;
  RAISE '% rows: %', (SELECT count(*) FROM s_top_k), (SELECT why_empty FROM itemsets.streams);
EXCEPTION WHEN raise_exception THEN
  RETURN SQLERRM;
END $$;
SELECT after(c) FROM unnest(ARRAY[
  'k => 5', 'DELETE FROM sales', $$filter => 'pence < 0'$$, 'UPDATE sales SET at = NULL', 'UPDATE sales SET pence = NULL',
  $$UPDATE sales SET at = '2999-01-01'$$, $$anchor => 'clock'$$,
  'batch_interval => NULL, batch_baskets => 10, complete_batches => true', $$containing => '{tea}'$$,
  $$containing => '{Jam}'$$, $$utility => '-pence'$$, $$basket => 'line', min_size => 2$$, 'min_support => 3']) c;
SELECT itemsets.alter_stream('s', views => '{top_k,movers}');
SELECT itemsets.refresh('s');
SELECT why_empty FROM itemsets.streams;
SELECT itemsets.suspend('s');
SELECT why_empty FROM itemsets.streams;

SELECT itemsets.drop_stream('s');
DROP VIEW ordered;
DROP TABLE sales, reversed, orders;
DROP FUNCTION labels_by, after;
