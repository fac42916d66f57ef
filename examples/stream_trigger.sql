-- Acts on each new batch, in the transaction that loads it: a bundle that enters the top three raises an alert.
-- The loader then waits for mining, by its own choice. To act afterwards instead, LISTEN itemsets.
CREATE TABLE sales (load int, receipt int, product text, profit numeric);
CREATE INDEX ON sales (load);
CREATE INDEX ON sales (receipt);
CREATE TABLE alerts (first_load int, bundle text, profit numeric, UNIQUE (first_load, bundle));

SELECT itemsets.create_stream('latest', source => 'sales', basket => 'receipt', item => 'product',
  utility => 'profit', order_by => 'load', window_size => 2, k => 3, min_size => 2);

CREATE FUNCTION raise_alerts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO alerts SELECT window_start, label, utility FROM latest_top_k WHERE previous_rank IS NULL
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;
CREATE TRIGGER raise_alerts AFTER INSERT ON sales FOR EACH STATEMENT EXECUTE FUNCTION raise_alerts();

INSERT INTO sales VALUES (1, 1, 'Tea', 1), (1, 1, 'Scone', 2);
INSERT INTO sales VALUES (2, 2, 'Tea', 1), (2, 2, 'Scone', 2);
INSERT INTO sales VALUES (3, 3, 'Beer', 4), (3, 3, 'Sausages', 3);
TABLE alerts;

DO $$ BEGIN
  ASSERT ARRAY(SELECT bundle FROM alerts ORDER BY first_load) = '{Scone + Tea, Beer + Sausages}';
END $$;
