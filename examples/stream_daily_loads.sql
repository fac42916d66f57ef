-- A flat table that is loaded every night. The load ends with a refresh, so no worker is needed.
\ir demo/shop.sql

SELECT itemsets.create_stream('weekly', source => 'sales',
  basket => 'receipt', item => 'product', utility => 'quantity * margin',
  order_by => 'sold_at', batch_interval => '1 day', window_size => 7,
  k => 5, min_size => 2, max_size => 4, min_support => 5, refresh => 'manual');

DO $$ BEGIN
  FOR day IN 0..13 LOOP
    CALL trade(date '2025-06-02' + day);
    PERFORM itemsets.refresh('weekly');
    COMMIT;
  END LOOP;
END $$;

SELECT rank, previous_rank, label, utility, support FROM weekly_top_k ORDER BY rank;

-- The best bundle of each full week.
SELECT window_start::date, label, utility FROM weekly_top_k_history WHERE rank = 1 AND is_full ORDER BY 1;

DO $$ BEGIN
  ASSERT itemsets.verify('weekly');
  ASSERT (SELECT count(*) FROM weekly_top_k_history WHERE rank = 1 AND is_full) = 8;
END $$;
