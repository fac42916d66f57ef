-- A dashboard on a busy shop. It accepts an answer up to a minute old, so it reads stored rows and never mines.
\ir demo/shop.sql
CALL trade('2025-06-02');

SELECT itemsets.create_stream('today', source => 'sales',
  basket => 'receipt', item => 'product', utility => 'quantity * margin',
  order_by => 'sold_at', batch_interval => '1 hour', window_size => 24,
  min_size => 2, max_size => 3, max_staleness => '1 minute');
SELECT itemsets.refresh('today');

-- The dashboard's role needs these views, and nothing of the sales.
GRANT SELECT ON today_top_k, today_stats_history, today_events TO PUBLIC;

INSERT INTO sales VALUES (nextval('receipt_numbers'), '2025-06-02 20:59', 'Red wine', 1, 2.60);

SELECT label, utility, previous_rank - rank AS places_gained, computed_at FROM today_top_k ORDER BY rank;
SELECT window_end, basket_count, mean_support, high_threshold FROM today_stats_history ORDER BY window_end;
SELECT label, support FROM today_events WHERE is_new ORDER BY rank;
SELECT name, refreshed_at, pending_baskets, last_error FROM itemsets.streams;
