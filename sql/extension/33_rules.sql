
-- Frequent itemsets and association rules

CREATE FUNCTION itemsets.frequent(baskets itemsets.baskets, k bigint DEFAULT 10,
  min_size int DEFAULT 1, max_size int DEFAULT NULL,
  min_support float8 DEFAULT 1, min_support_share numeric DEFAULT NULL,
  containing text[] DEFAULT NULL, containing_any text[] DEFAULT NULL, excluding text[] DEFAULT NULL)
  RETURNS SETOF itemsets.itemset
  AS 'MODULE_PATHNAME', 'itemsets_frequent' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 10;
COMMENT ON FUNCTION itemsets.frequent IS 'the k itemsets of the highest support that meet the constraints';

CREATE FUNCTION itemsets.rules(baskets itemsets.baskets, k bigint DEFAULT 100,
  min_support float8 DEFAULT 5, min_support_share numeric DEFAULT NULL,
  min_confidence numeric DEFAULT 0, min_lift numeric DEFAULT NULL, max_size int DEFAULT 4,
  antecedent_any text[] DEFAULT NULL, consequent_any text[] DEFAULT NULL, excluding text[] DEFAULT NULL,
  rank_by text DEFAULT 'utility', per_consequent bigint DEFAULT 3, redundant boolean DEFAULT false)
  RETURNS TABLE (rank int, antecedent text[], consequent text, support bigint, support_share float8,
                 confidence float8, lift float8, leverage float8, conviction float8,
                 utility numeric, consequent_utility numeric)
  AS 'MODULE_PATHNAME', 'itemsets_rules' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 100;
COMMENT ON FUNCTION itemsets.rules IS 'the k best association rules that meet the constraints';
