
-- The aggregates differ only in their arguments and final function, so one loop declares them all. Every script
-- runs it, and gets those of its version that are not there yet.

DO $$
DECLARE
  line CONSTANT text := 'basket "any", item "any", utility "any"';
  value CONSTANT text := 'baskets itemsets.baskets';
  a record;
  step text;
BEGIN
  FOR a IN
    SELECT * FROM (
      VALUES ('collect', 'line', line, 'gathers sales lines into baskets', '{0,1,0}'::int[]),
             ('collect', 'line', 'basket "any", item "any"', 'gathers lines of utility 1 into baskets', '{0,1,0}'),
             ('collect', 'value', value, 'merges values; with OVER, a sliding window', '{0,1,0}')
      UNION ALL
      SELECT 'top_k_agg', input, first || ', k bigint' || limits, description || remark, since
      FROM (VALUES ('line', line, 'top_k of the lines of each group'),
                   ('value', value, 'top_k of each group or window of values')) inputs (input, first, description),
           (VALUES ('', '', '{0,1,0}'::int[]),
                   (', min_size int', ', with a least size', '{0,2,0}'),
                   (', min_size int, max_size int', ', within two sizes', '{0,2,0}'),
                   (', min_size int, max_size int, min_support float8', ', with constraints', '{0,1,0}')
           ) endings (limits, remark, since)
    ) aggregates (name, input, arguments, description, since)
    WHERE since <= (SELECT pg_catalog.string_to_array(extversion, '.')::int[]
                    FROM pg_catalog.pg_extension WHERE extname = 'pg_itemsets')
  LOOP
    BEGIN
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
    EXCEPTION WHEN duplicate_function THEN
      CONTINUE;
    END;
  END LOOP;
END
$$;
