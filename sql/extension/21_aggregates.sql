
-- The aggregates. They share one state and differ only in their arguments and final function, so one loop
-- declares them all.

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

DO $$
DECLARE
  line CONSTANT text := 'basket "any", item "any", utility "any"';
  constraints CONSTANT text := ', k bigint, min_size int, max_size int, min_support float8';
  a record;
  step text;
BEGIN
  FOR a IN SELECT * FROM (VALUES
    ('collect', 'line', line, 'gathers sales lines into baskets'),
    ('collect', 'line', 'basket "any", item "any"', 'gathers lines of utility 1 into baskets'),
    ('collect', 'value', 'baskets itemsets.baskets', 'merges values; with OVER, a sliding window'),
    ('top_k_agg', 'line', line || ', k bigint', 'top_k of the lines of each group'),
    ('top_k_agg', 'line', line || constraints, 'top_k of the lines of each group, with constraints'),
    ('top_k_agg', 'value', 'baskets itemsets.baskets, k bigint', 'top_k of each group or window of values'),
    ('top_k_agg', 'value', 'baskets itemsets.baskets' || constraints,
     'top_k of each group or window of values, with constraints')
  ) AS aggregates (name, input, arguments, description) LOOP
    FOREACH step IN ARRAY ARRAY['add', 'drop'] LOOP
      EXECUTE pg_catalog.format(
        'CREATE FUNCTION itemsets._%1$s_%2$s(internal, %3$s) RETURNS internal
           AS ''MODULE_PATHNAME'', ''itemsets_%1$s_%2$s'' LANGUAGE C IMMUTABLE PARALLEL SAFE',
        step, a.input, a.arguments);
    END LOOP;
    EXECUTE pg_catalog.format(
      'CREATE AGGREGATE itemsets.%1$s(%3$s) (
         STYPE = internal, SSPACE = 1024, SFUNC = itemsets._add_%2$s, FINALFUNC = itemsets._%1$s_final,
         MSTYPE = internal, MSFUNC = itemsets._add_%2$s, MINVFUNC = itemsets._drop_%2$s,
         MFINALFUNC = itemsets._%1$s_final,
         COMBINEFUNC = itemsets._combine_states, SERIALFUNC = itemsets._serialize_state,
         DESERIALFUNC = itemsets._deserialize_state, PARALLEL = SAFE)',
      a.name, a.input, a.arguments);
    EXECUTE pg_catalog.format('COMMENT ON AGGREGATE itemsets.%s(%s) IS %L', a.name, a.arguments, a.description);
  END LOOP;
END
$$;
