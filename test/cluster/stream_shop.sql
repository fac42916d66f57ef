-- A small shop with one stream, for the tests that need several sessions or servers.
SET client_min_messages = warning;
CREATE TABLE products (sku int PRIMARY KEY, price int);
CREATE TABLE orders (id serial PRIMARY KEY, day int, paid boolean DEFAULT true);
CREATE TABLE lines (id serial PRIMARY KEY, order_id int, sku int, quantity int);
CREATE INDEX ON orders (day);
CREATE INDEX ON lines (order_id);
INSERT INTO products SELECT sku, sku % 5 + 1 FROM generate_series(0, 19) sku;
CREATE VIEW sales AS
  SELECT o.id, day, sku, quantity * price AS amount
  FROM orders o JOIN lines l ON l.order_id = o.id JOIN products USING (sku) WHERE paid;

CREATE FUNCTION sell(on_day int, baskets int DEFAULT 1) RETURNS void LANGUAGE sql AS $$
  WITH placed AS (INSERT INTO orders (day) SELECT on_day FROM generate_series(1, baskets) RETURNING id)
  INSERT INTO lines (order_id, sku, quantity) SELECT id, (id * n * n + n) % 20, n FROM placed, generate_series(1, 4) n
$$;

CREATE FUNCTION follow() RETURNS void
RETURN itemsets.create_stream('s', 'sales', 'id', 'sku', 'amount', 'day', window_size => 3, k => 8, min_size => 2,
                              basket_columns => '{orders.id, lines.order_id}', keep_history => 5);

SET check_function_bodies = off;
-- Whether the stream shows what a query on the last three days gives.
CREATE FUNCTION is_right() RETURNS boolean STABLE LANGUAGE sql AS $$
  SELECT NOT EXISTS (
    SELECT FROM itemsets.top_k((
      SELECT itemsets.collect(id, sku, amount) FROM sales
      WHERE day IN (SELECT DISTINCT day FROM sales ORDER BY 1 DESC LIMIT 3)), 8, min_size => 2) t
    FULL JOIN s_top_k s ON (s.rank, s.itemset, s.utility, s.support) = (t.rank, t.items::text, t.utility, t.support)
    WHERE s.rank IS NULL OR t.rank IS NULL)
$$;
