-- Follows stream_shop.sql: every view of its stream, against queries on the source. A past window is frozen, so
-- this holds only while nobody changes a past day.
CREATE VIEW true_windows AS
  SELECT next_day AS window_end, (SELECT itemsets.collect(id, sku, amount) FROM sales WHERE day = ANY (days)) AS b
  FROM (SELECT lead(day) OVER (ORDER BY day) AS next_day, array_agg(day) OVER (ORDER BY day ROWS 2 PRECEDING) AS days
        FROM orders WHERE paid GROUP BY day ORDER BY day DESC LIMIT 5) w;

CREATE FUNCTION wrong_views() RETURNS SETOF text STABLE LANGUAGE sql AS $$
  WITH kept AS MATERIALIZED (TABLE true_windows),
  latest AS (SELECT b FROM kept WHERE window_end IS NULL),
  top AS (SELECT window_end, t.* FROM kept, itemsets.top_k(b, 8, min_size => 2) t),
  stats AS (SELECT window_end, s.basket_count, closed_itemsets, mean_support, line_count
            FROM kept, itemsets.support_stats(b) s, itemsets.describe(b)),
  expected(view, fields) AS (
    SELECT 'top_k', (rank, items, utility, support)::text FROM top WHERE window_end IS NULL UNION ALL
    SELECT 'top_k_history', (window_end, rank, items, utility, support)::text FROM top UNION ALL
    SELECT 'top_k_items', (rank, i.item, i.utility, confidence)::text
    FROM top, latest, itemsets.inspect(b, items) i WHERE window_end IS NULL UNION ALL
    SELECT 'stats', stats::text FROM stats WHERE window_end IS NULL UNION ALL
    SELECT 'stats_history', stats::text FROM stats UNION ALL
    SELECT 'events', (rank, items, support)::text FROM latest, itemsets.events(b, 'mean', 100)),
  shown(view, fields) AS (
    SELECT 'top_k', (rank, itemset, utility, support)::text FROM s_top_k UNION ALL
    SELECT 'top_k_history', (window_end, rank, itemset, utility, support)::text FROM s_top_k_history UNION ALL
    SELECT 'top_k_items', (rank, item, utility, confidence)::text FROM s_top_k_items UNION ALL
    SELECT 'stats', (window_end, basket_count, closed_itemsets, mean_support, line_count)::text FROM s_stats UNION ALL
    SELECT 'stats_history', (window_end, basket_count, closed_itemsets, mean_support, line_count)::text
    FROM s_stats_history UNION ALL
    SELECT 'events', (rank, itemset, support)::text FROM s_events)
  SELECT DISTINCT view FROM ((TABLE expected EXCEPT ALL TABLE shown) UNION ALL (TABLE shown EXCEPT ALL TABLE expected)) d
$$;
