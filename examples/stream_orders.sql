-- Headers and lines, in the shape of Microsoft's Northwind: the date and the country are on the order.
CREATE TABLE products (product_id smallint PRIMARY KEY, product_name varchar(40));
CREATE TABLE orders (order_id smallint PRIMARY KEY, order_date date, shipped_date date, ship_country varchar(15));
CREATE TABLE order_details (order_id smallint, product_id smallint, unit_price real, quantity smallint, discount real,
                            PRIMARY KEY (order_id, product_id));
CREATE INDEX ON orders (order_date);

CREATE VIEW sales AS SELECT * FROM orders JOIN order_details USING (order_id);

SELECT itemsets.create_stream('quarter', source => 'sales',
  basket_columns => '{orders.order_id, order_details.order_id}',
  basket => 'order_id', item => 'product_id',
  utility => 'unit_price::numeric * quantity * (1 - discount::numeric)',
  filter => 'shipped_date IS NOT NULL', group_by => 'ship_country', item_labels => 'products',
  order_by => 'order_date', batch_interval => '1 month', window_size => 3, k => 3, min_size => 2);

INSERT INTO products VALUES (1, 'Tea'), (2, 'Syrup'), (3, 'Cheese');
INSERT INTO orders VALUES (1, '2025-01-10', '2025-01-12', 'France'), (2, '2025-02-03', '2025-02-04', 'Peru'),
                          (3, '2025-03-21', NULL, 'France');
INSERT INTO order_details VALUES (1, 1, 18, 2, 0), (1, 2, 10, 1, 0.1), (2, 1, 18, 1, 0), (2, 3, 21, 4, 0),
                                 (3, 2, 10, 3, 0), (3, 3, 21, 2, 0);
SELECT group_key AS country, rank, label, utility FROM quarter_top_k ORDER BY 1, 2;

-- Shipping an order changes only its header. Its lines now count, and the window moves on to March.
UPDATE orders SET shipped_date = '2025-03-22' WHERE order_id = 3;
SELECT group_key AS country, window_end, rank, label, utility FROM quarter_top_k ORDER BY 1, 3;

-- Items keep their type, to join to anything else.
SELECT group_key AS country, rank, product_name, utility
FROM quarter_top_k_items JOIN products ON product_id = item ORDER BY 1, 2, 3;

DO $$ BEGIN
  ASSERT (SELECT (label, utility) = ('Syrup + Cheese', 72) FROM quarter_top_k WHERE group_key = 'France' AND rank = 1);
END $$;
