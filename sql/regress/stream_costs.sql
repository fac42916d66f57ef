-- With the suggested indexes, the rows that a read or a refresh fetches do not depend on the table's history.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
SET max_parallel_workers_per_gather = 0;
CREATE TABLE orders (id int PRIMARY KEY, day date, paid boolean DEFAULT true);
CREATE TABLE lines (order_id int, till int DEFAULT 1, day date, item int);
CREATE VIEW sales AS SELECT id, o.day, paid, item FROM orders o JOIN lines ON order_id = id;
CREATE PROCEDURE sell(first_id int, last_id int) LANGUAGE sql AS $$
  INSERT INTO orders SELECT id, date '2000-01-01' + id / 10 FROM generate_series(first_id, last_id) id;
  INSERT INTO lines SELECT id, 1, day, id % 7 + n FROM orders, generate_series(1, 2) n WHERE id >= first_id;
$$;
CALL sell(0, 49999);
CREATE INDEX ON orders (day);
CREATE INDEX ON lines (order_id, till);
CREATE INDEX ON lines (day);
ANALYZE orders, lines;

SELECT count(itemsets.create_stream(name, source::regclass, basket, 'item', order_by => 'day', filter => filter,
  batch_interval => batch_interval::interval, batch_baskets => batch_baskets, window_size => window_size,
  basket_columns => '{lines.order_id}', keep_history => 3, refresh => 'manual'))
FROM (VALUES ('timed', 'sales', 'id', 'paid', '1 day', NULL, 5),
             ('counted', 'sales', 'id', 'paid', NULL, 10, 5),
             ('valued', 'sales', 'id', NULL, NULL, NULL, 5),
             ('wide', 'lines', 'order_id', NULL, NULL, NULL, 250),
             ('composite', 'lines', 'ROW(order_id, till)', NULL, '1 day', NULL, 5),
             ('landmark', 'lines', 'order_id', NULL, '1 day', NULL, NULL))
  v(name, source, basket, filter, batch_interval, batch_baskets, window_size);
SELECT count(itemsets.refresh(name)) FROM itemsets.streams;

CREATE FUNCTION rows_fetched(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  fetched CONSTANT text := $q$SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
                              WHERE relname IN ('orders', 'lines')$q$;
  earlier bigint;
  later bigint;
BEGIN
  EXECUTE fetched INTO earlier;
  EXECUTE query;
  EXECUTE fetched INTO later;
  RETURN later - earlier;
END $$;

-- A stored answer touches no row. Then come a new day and a change to an old one.
SELECT sum(rows_fetched(format('TABLE %s_top_k', name))) FROM itemsets.streams;
CALL sell(50000, 50009);
UPDATE lines SET item = 99 WHERE order_id = 49975;
SELECT name, rows_fetched(format('TABLE %s_top_k', name)) BETWEEN 1 AND 1000,
       rows_fetched(format('SELECT itemsets.refresh(%L)', name)) BETWEEN 1 AND 1000, itemsets.verify(name)
FROM itemsets.streams ORDER BY name;
DROP TABLE orders, lines CASCADE;
DROP ROUTINE sell, rows_fetched;
