
-- What all the aggregates share

CREATE FUNCTION itemsets._combine_states(internal, internal) RETURNS internal
  AS 'MODULE_PATHNAME', 'itemsets_combine_states' LANGUAGE C IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION itemsets._serialize_state(internal) RETURNS bytea
  AS 'MODULE_PATHNAME', 'itemsets_serialize_state' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION itemsets._deserialize_state(bytea, internal) RETURNS internal
  AS 'MODULE_PATHNAME', 'itemsets_deserialize_state' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION itemsets._collect_final(internal) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_collect_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
CREATE FUNCTION itemsets._top_k_agg_final(internal) RETURNS itemsets.itemset[]
  AS 'MODULE_PATHNAME', 'itemsets_top_k_final' LANGUAGE C IMMUTABLE PARALLEL SAFE;
