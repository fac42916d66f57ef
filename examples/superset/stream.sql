-- What the dashboard reads: the demo's shop, a stream named weekly, and a role that can only read its views.
\ir ../demo/shop.sql
SELECT format('CALL trade(%L)', day) FROM generate_series(timestamp '2025-05-21', '2025-06-13', '1 day') day \gexec

SELECT itemsets.create_stream('weekly', source => 'sales',
  basket => 'receipt', item => 'product', utility => 'quantity * margin',
  order_by => 'sold_at', batch_interval => '1 day', window_size => 7,
  events_threshold => 'high', views => '{bundles,movers,partners,stats_history,events}');
SELECT itemsets.refresh('weekly');

CREATE ROLE dashboard LOGIN;
ALTER ROLE dashboard SET default_transaction_read_only = on;
GRANT SELECT ON weekly_bundles, weekly_movers, weekly_partners, weekly_stats_history, weekly_events TO dashboard;
