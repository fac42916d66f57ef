-- An invented corner shop: CALL trade(day) adds that day's receipts to `sales`. Like a real one, it has a delivery
-- fee, a free gift, wholesale orders and returns.
SELECT setseed(0.25) AS seeded \gset

-- Popularity is the share of customers who pick the product up whatever they came for.
CREATE TABLE products (product text PRIMARY KEY, margin numeric, popularity float8);
INSERT INTO products VALUES
  ('Milk', 0.12, 0.30), ('Bread', 0.35, 0.24), ('Bananas', 0.20, 0.18), ('Eggs', 0.45, 0.12),
  ('Butter', 0.40, 0.07), ('Apples', 0.45, 0.10), ('Crisps', 0.40, 0.09), ('Chocolate', 0.55, 0.10),
  ('Newspaper', 0.25, 0.08), ('Washing-up liquid', 0.50, 0.03), ('Coffee', 1.60, 0.05),
  ('Croissant', 0.70, 0.04), ('Orange juice', 0.65, 0.05), ('Pasta', 0.45, 0.04), ('Pesto', 0.95, 0.01),
  ('Parmesan', 1.50, 0.01), ('Red wine', 2.60, 0.03), ('Tea', 0.90, 0.04), ('Scones', 0.85, 0.01),
  ('Jam', 0.80, 0.02), ('Clotted cream', 0.90, 0.005), ('Charcoal', -0.80, 0.005), ('Sausages', 1.70, 0.03),
  ('Buns', 0.50, 0.02), ('Beer', 2.10, 0.05), ('Ice cream', 1.40, 0.03), ('Strawberries', 1.10, 0.03);

-- The planted bundles: what customers come for, and which share of them does so on a mild and on a hot day.
CREATE TABLE errands (list text[], mild_share float8, hot_share float8);
INSERT INTO errands VALUES
  ('{Coffee,Croissant,Orange juice}', 0.08, 0.07), ('{Pasta,Pesto,Parmesan}', 0.06, 0.04),
  ('{Scones,Jam,Clotted cream}', 0.06, 0.04), ('{Charcoal,Sausages,Beer}', 0.04, 0.04),
  ('{Ice cream,Strawberries}', 0.01, 0.25);

CREATE TABLE sales (receipt bigint, sold_at timestamp, product text, quantity int, margin numeric);
CREATE INDEX ON sales (receipt);
CREATE INDEX ON sales (sold_at);
CREATE SEQUENCE receipt_numbers;

CREATE PROCEDURE trade(day date) LANGUAGE plpgsql AS $$
DECLARE
  hot boolean := day BETWEEN '2025-06-12' AND '2025-06-16';
  customers int := CASE WHEN extract(isodow FROM day) >= 6 THEN 520 ELSE 380 END * (0.9 + 0.2 * random());
  receipt bigint;
  paid_at timestamp;
  wanted text[];
BEGIN
  FOR customer IN 1..customers LOOP
    receipt := nextval('receipt_numbers');
    paid_at := day + interval '7 hours' + interval '14 hours' * customer / customers;
    wanted := ARRAY(SELECT unnest(list) FROM errands
                    WHERE random() < CASE WHEN hot THEN hot_share ELSE mild_share END);
    INSERT INTO sales
    SELECT receipt, paid_at, product, 1 + floor(3 * random() ^ 4), margin
    FROM products WHERE random() < CASE WHEN product = ANY (wanted) THEN 0.9 ELSE popularity END;
    CONTINUE WHEN NOT FOUND;
    INSERT INTO sales
    SELECT receipt, paid_at, extra, 1, earns
    FROM (VALUES ('Delivery', 4.50, 0.4), ('Free sample', 0, 0.6)) extras (extra, earns, share) WHERE random() < share;
  END LOOP;
  -- On Tuesdays a hotel orders a third of the range, by the case.
  IF extract(isodow FROM day) = 2 THEN
    receipt := nextval('receipt_numbers');
    INSERT INTO sales
    SELECT receipt, day + interval '6 hours', product, 12 * (2 + floor(8 * random())), margin
    FROM products WHERE random() < 0.33;
  END IF;
  -- A few of yesterday's purchases come back.
  INSERT INTO sales
  SELECT nextval('receipt_numbers'), sold_at + interval '1 day', product, -quantity, margin
  FROM sales WHERE sold_at >= day - 1 AND sold_at < day AND quantity > 0 AND random() < 0.005;
END $$;
