
-- Closed itemsets, and the support thresholds that follow from them

CREATE FUNCTION itemsets.closed(baskets itemsets.baskets, k bigint DEFAULT NULL, min_support float8 DEFAULT 1,
  min_size int DEFAULT 1, max_size int DEFAULT NULL) RETURNS SETOF itemsets.itemset
  AS 'MODULE_PATHNAME', 'itemsets_closed' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 100;
COMMENT ON FUNCTION itemsets.closed IS 'the closed itemsets, by support descending';

-- These two are STABLE because itemsets.exact_closed_limit decides whether they estimate.

CREATE FUNCTION itemsets.support_stats(baskets itemsets.baskets, min_support float8 DEFAULT 1,
  OUT basket_count bigint, OUT closed_itemsets float8, OUT mean_support float8, OUT stddev_support float8,
  OUT low_threshold float8, OUT high_threshold float8,
  OUT events_low float8, OUT events_mean float8, OUT events_high float8,
  OUT max_support bigint, OUT exact boolean, OUT mean_error float8)
  AS 'MODULE_PATHNAME', 'itemsets_support_stats' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.support_stats IS 'support thresholds from the mean and spread of the closed itemsets';

CREATE FUNCTION itemsets.events(baskets itemsets.baskets, threshold text DEFAULT 'mean',
  k bigint DEFAULT NULL, min_size int DEFAULT 1)
  RETURNS TABLE (rank int, items text[], utility numeric, support bigint, utility_share float8,
                 support_share float8, lift float8, min_support float8, exact boolean)
  AS 'MODULE_PATHNAME', 'itemsets_events' LANGUAGE C STABLE PARALLEL SAFE COST 100 ROWS 100;
COMMENT ON FUNCTION itemsets.events IS 'the closed itemsets that reach the low, mean or high threshold';
