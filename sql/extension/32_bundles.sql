
-- Bundles, the figures of one itemset, and changes between periods

CREATE FUNCTION itemsets.bundles(baskets itemsets.baskets, k bigint DEFAULT 10,
  min_size int DEFAULT 2, max_size int DEFAULT 4, min_support float8 DEFAULT 5,
  containing text[] DEFAULT NULL, containing_any text[] DEFAULT NULL, excluding text[] DEFAULT NULL,
  max_shared_items int DEFAULT NULL)
  RETURNS TABLE (rank int, items text[], utility numeric, support bigint, own_utility numeric,
    expected_support float8, affinity float8, p_value float8, largest_basket_share float8)
  AS 'MODULE_PATHNAME', 'itemsets_bundles' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 10;
COMMENT ON FUNCTION itemsets.bundles IS
  'itemsets that sell together beyond chance, earn the most, and differ from each other';

CREATE FUNCTION itemsets.measure(baskets itemsets.baskets, items text[],
  OUT support bigint, OUT utility numeric, OUT lift float8, OUT expected_support float8, OUT affinity float8,
  OUT basket_utility numeric, OUT largest_basket_share float8)
  AS 'MODULE_PATHNAME', 'itemsets_measure' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.measure IS 'the figures of any one itemset, and what its whole baskets earned';

CREATE FUNCTION itemsets.compare(before itemsets.baskets, after itemsets.baskets, k bigint DEFAULT 10,
  min_size int DEFAULT 1, max_size int DEFAULT 4, min_support float8 DEFAULT 5,
  containing text[] DEFAULT NULL, containing_any text[] DEFAULT NULL, excluding text[] DEFAULT NULL,
  per_basket boolean DEFAULT false)
  RETURNS TABLE (direction text, rank int, items text[], utility_before numeric, utility_after numeric,
    support_before bigint, support_after bigint, change numeric, p_value float8)
  AS 'MODULE_PATHNAME', 'itemsets_compare' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 20;
COMMENT ON FUNCTION itemsets.compare IS 'the k itemsets whose utility rose the most, and the k whose fell the most';
