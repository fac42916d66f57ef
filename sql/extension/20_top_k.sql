
-- Top-k high-utility itemsets

CREATE TYPE itemsets.itemset AS (
  rank int, items text[], utility numeric, support bigint, utility_share float8, support_share float8, lift float8
);
COMMENT ON TYPE itemsets.itemset IS 'one row of a mining result';

CREATE FUNCTION itemsets.top_k(baskets itemsets.baskets, k bigint DEFAULT 10,
  min_size int DEFAULT 1, max_size int DEFAULT NULL,
  min_support float8 DEFAULT 1, min_support_share numeric DEFAULT NULL, min_utility numeric DEFAULT NULL,
  containing text[] DEFAULT NULL, excluding text[] DEFAULT NULL,
  closed boolean DEFAULT false, with_ties boolean DEFAULT false) RETURNS SETOF itemsets.itemset
  AS 'MODULE_PATHNAME', 'itemsets_top_k' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 10;
COMMENT ON FUNCTION itemsets.top_k IS 'the k itemsets of the highest utility that meet the constraints';
