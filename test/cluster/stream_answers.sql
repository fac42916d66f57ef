SET client_min_messages = warning;

-- Online Retail, replayed day by day. One stream is refreshed every day; the other is mostly read with days pending.
CREATE TABLE sales (basket text, item text, quantity int, price numeric, sold_at timestamp);
CREATE INDEX ON sales (basket);
CREATE INDEX ON sales (sold_at);
CREATE INDEX ON online_retail (batch);
SELECT itemsets.create_stream('weeks', 'sales', 'basket', 'item', 'quantity * price', 'sold_at',
  batch_interval => '1 day', window_size => 7, keep_history => 1, stats_min_support => NULL, refresh => 'manual');
SELECT itemsets.create_stream('bundles', 'sales', 'basket', 'item', 'quantity * price', 'sold_at',
  batch_interval => '1 day', window_size => 7, min_size => 2, max_size => 4, min_support => 5, keep_history => 1,
  stats_min_support => NULL, refresh => 'manual');
DELETE FROM online_retail_weeks_expected WHERE period::date > (SELECT max(batch) FROM online_retail);
DELETE FROM online_retail_weeks_bundles_expected WHERE period::date > (SELECT max(batch) FROM online_retail);
CREATE TABLE shown (stream text, day date, rank int, utility numeric, support bigint, items text[]);

DO $$
DECLARE
  day date;
BEGIN
  FOR day IN SELECT DISTINCT batch FROM online_retail ORDER BY 1 LOOP
    INSERT INTO sales SELECT basket, item, quantity, price, sold_at FROM online_retail WHERE batch = day;
    COMMIT;
    PERFORM itemsets.refresh('bundles');
    IF extract(day FROM day) % 3 = 0 THEN PERFORM itemsets.refresh('weeks'); END IF;
    INSERT INTO shown
    SELECT 'weeks', window_end::date - 1, rank, utility, support, itemset::text[] FROM weeks_top_k UNION ALL
    SELECT 'bundles', window_end::date - 1, rank, utility, support, itemset::text[] FROM bundles_top_k;
  END LOOP;
END $$;
CALL check_answer($$SELECT day, rank, utility, support, items FROM shown WHERE stream = 'weeks'$$,
                  'online_retail_weeks_expected');
CALL check_answer($$SELECT day, rank, utility, support, items FROM shown WHERE stream = 'bundles'$$,
                  'online_retail_weeks_bundles_expected');

-- One bulk load passes through every window.
CREATE TABLE bulk (LIKE retail);
SELECT itemsets.create_stream('counted', 'bulk', 'basket', 'item', 'utility', 'basket', batch_baskets => 10000,
  window_size => 3, complete_batches => true, k => 500, stats_min_support => NULL, refresh => 'manual');
SELECT itemsets.refresh('counted');
INSERT INTO bulk TABLE retail;
SELECT itemsets.refresh('counted');
CALL check_answer($$SELECT window_end / 10000 - 2, rank, utility, support, itemset::text[]
                    FROM counted_top_k_history WHERE is_full$$, 'retail_expected');

DO $$ BEGIN
  -- Each batch of the window is one piece, and packed.
  ASSERT (SELECT count(*) = 3 AND sum(length(record)) < (SELECT pg_column_size(itemsets.stream_baskets('counted'))) + 100
                 AND sum(length(record)) < (SELECT pg_column_size(itemsets.collect(basket, item, utility))
                                            FROM itemsets.lines(itemsets.stream_baskets('counted')))
          FROM itemsets.stream_store WHERE stream = '_counted_stream'::regclass AND shelf = 102);
  ASSERT itemsets.verify('counted');
END $$;
