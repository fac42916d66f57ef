ALTER DATABASE :"DBNAME" SET client_min_messages = warning;

\ir stream_checks.sql

CREATE FUNCTION one_of(VARIADIC choices text[]) RETURNS text RETURN choices[pick(1, cardinality(choices))];

CREATE TABLE sales (receipt bigint, sku int, amount numeric, load int, store int);

CREATE PROCEDURE sell(first_receipt bigint, receipts int, load int) LANGUAGE sql AS $$
  INSERT INTO sales SELECT receipt, pick(-2, pick(0, 25)), pick(-1, 3), load, nullif(abs(receipt % 3), 2)
  FROM generate_series(first_receipt, first_receipt + receipts - 1) receipt,
       generate_series(0, abs(hashint8(receipt) % 4))
$$;

CREATE PROCEDURE open_shop(seed int) LANGUAGE plpgsql AS $$
DECLARE
  basket text;
  item text;
  group_by text;
  window_size text;
  constraints text;
  first_receipt bigint;
BEGIN
  PERFORM setseed(1.0 / seed), itemsets.drop_stream('s', if_exists => true, cascade => true);
  TRUNCATE sales;
  first_receipt := one_of('1', '-100', '9223372036854770000', '-9223372036854775000');
  basket := one_of('receipt', 'receipt', 'receipt / 2', 'receipt::text', 'receipt * 0.25', 'md5(receipt::text)::uuid',
                   'ROW(receipt, load)');
  item := one_of('sku', 'sku::text', 'sku / 2.0', $q$CASE WHEN sku > 2 THEN repeat('a,"\', sku) ELSE sku::text END$q$);
  group_by := one_of('store', NULL);
  window_size := one_of('1', '10', '10', '10', '40', 'NULL');
  constraints := concat_ws(', ',
    one_of('k => 1', 'k => 4', 'k => 15', 'k => 60', 'k => 3000', 'k => NULL, min_utility => 7.5'),
    one_of('with_ties => true', NULL), one_of('min_size => 2', NULL), one_of('max_size => 2', NULL, NULL),
    one_of('min_support => 3', 'min_support_share => 0.02', NULL, NULL, NULL, NULL),
    one_of($q$containing => '{1}'$q$, $q$excluding => '{0, -1}'$q$, NULL, NULL),
    CASE pick(1, 10) WHEN 1 THEN 'closed => true' END);
  -- The first batches are small enough to leave without the window being mined.
  FOR load IN 1..10 LOOP
    CALL sell(first_receipt + 100 * (load - 1), CASE WHEN load <= 4 THEN 3 ELSE 90 END, load);
  END LOOP;
  EXECUTE format($q$SELECT itemsets.create_stream('s', 'sales', %L, %L, 'amount', 'load', window_size => %s,
                    group_by => %L, keep_history => 2, refresh => 'manual', %s), itemsets.refresh('s')$q$,
                 basket, item, window_size, group_by, constraints);
  EXECUTE format('CREATE OR REPLACE VIEW plain AS
                  SELECT %s::text AS group_key, itemsets.collect(%s, %s, amount) AS b FROM sales
                  WHERE load IN (SELECT DISTINCT load FROM sales ORDER BY 1 DESC LIMIT %s) GROUP BY 1',
                 coalesce(group_by, 'NULL'), basket, item, window_size);
  EXECUTE format('CREATE OR REPLACE VIEW plain_top_k AS SELECT * FROM plain, itemsets.top_k(b, %s)', constraints);
END $$;

CREATE PROCEDURE change(seed int, step int) LANGUAGE plpgsql AS $$
DECLARE
  newest sales;
  old sales;
BEGIN
  PERFORM setseed(1.0 / (seed * 100 + step));
  SELECT max(receipt), 0, 0, max(load) INTO newest FROM sales;
  SELECT * INTO old FROM sales ORDER BY random() LIMIT 1;
  CASE pick(1, 14)
  WHEN 1, 2 THEN CALL sell(newest.receipt + 1, pick(1, 4), newest.load);
  WHEN 3, 4 THEN CALL sell(newest.receipt + pick(1, 50), pick(1, 4), newest.load + 1);
  WHEN 5 THEN UPDATE sales SET amount = amount + pick(-40, 40) WHERE receipt = old.receipt;
  WHEN 6 THEN UPDATE sales SET amount = pick(-400, 4000) / 100.0 WHERE receipt = old.receipt;
  WHEN 7 THEN UPDATE sales SET amount = round(amount) WHERE amount <> round(amount);
  WHEN 8 THEN DELETE FROM sales WHERE receipt IN (old.receipt, old.receipt + 2);
  WHEN 9 THEN UPDATE sales SET store = pick(0, 3) WHERE receipt = old.receipt;
  WHEN 10 THEN UPDATE sales SET load = newest.load WHERE receipt = old.receipt AND (sku > 3 OR step % 2 = 0);
  WHEN 11 THEN INSERT INTO sales VALUES (old.receipt, pick(1, 30), -3, old.load, old.store), (NULL, 1, 1, old.load, 0);
  WHEN 12, 13 THEN  -- A large sale makes leaders, which fall when the next one takes its place.
    DELETE FROM sales WHERE amount = 90;
    UPDATE sales SET amount = 90 WHERE receipt = old.receipt;
  ELSE DELETE FROM sales WHERE load = newest.load AND load > 10;
  END CASE;
END $$;

CREATE PROCEDURE compare_top_k() LANGUAGE plpgsql AS $$
BEGIN
  CALL assert_same(
    $q$SELECT group_key::text, rank, itemset, label, utility, support, utility_share, support_share, lift
       FROM s_top_k$q$,
    $q$SELECT group_key, rank, items::text, array_to_string(items, ' + '), utility, support, utility_share,
              support_share, lift FROM plain_top_k$q$);
END $$;

CREATE PROCEDURE refresh_and_compare() LANGUAGE plpgsql AS $$
BEGIN
  CREATE TEMP TABLE computed AS SELECT group_key, itemset, previous_rank FROM s_top_k;
  PERFORM itemsets.refresh('s');
  CALL compare_top_k();
  CALL assert_same('SELECT group_key, itemset, previous_rank FROM s_top_k', 'TABLE computed');
  CALL assert_same('SELECT group_key::text, rank, utility, confidence FROM s_top_k_items',
                   'SELECT group_key, rank, i.utility, confidence FROM plain_top_k, itemsets.inspect(b, items) i');
  CALL assert_same('SELECT group_key::text, closed_itemsets, mean_support FROM s_stats WHERE basket_count > 0',
                   'SELECT group_key, closed_itemsets, mean_support FROM plain, itemsets.support_stats(b)
                    WHERE b IS NOT NULL');
  CALL assert_same('SELECT group_key::text, rank, itemset, support FROM s_events',
                   'SELECT group_key, rank, items::text, support FROM plain, itemsets.events(b, k => 100)');
END $$;
