
-- What is bought together, and what to suggest for a cart

CREATE FUNCTION itemsets.partners(baskets itemsets.baskets, k bigint DEFAULT 5, min_support float8 DEFAULT 1,
  rank_by text DEFAULT 'score', among text[] DEFAULT NULL, excluding text[] DEFAULT NULL)
  RETURNS TABLE (item text, rank int, partner text, score float8, support bigint, confidence float8, lift float8,
                 utility numeric)
  AS 'MODULE_PATHNAME', 'itemsets_partners' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 10000;
COMMENT ON FUNCTION itemsets.partners IS 'for every item, the k items that go best with it';

CREATE FUNCTION itemsets.recommend(baskets itemsets.baskets, cart text[], k bigint DEFAULT 5,
  rank_by text DEFAULT 'score', among text[] DEFAULT NULL, excluding text[] DEFAULT NULL)
  RETURNS TABLE (rank int, item text, score float8, because text)
  AS 'MODULE_PATHNAME', 'itemsets_recommend' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100 ROWS 5;
COMMENT ON FUNCTION itemsets.recommend IS 'the k items to suggest for a cart';
