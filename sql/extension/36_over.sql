
-- Answers over more batches than fit in memory

-- The cost is that of a batch, so that a scan of a few thousand goes parallel.
CREATE FUNCTION itemsets._pass_add(text, itemsets.baskets, bytea) RETURNS text
  AS 'MODULE_PATHNAME', 'itemsets_pass_add' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000;
CREATE AGGREGATE itemsets._pass(itemsets.baskets, bytea) (
  STYPE = text, SFUNC = itemsets._pass_add, COMBINEFUNC = pg_catalog.textcat, PARALLEL = SAFE);

CREATE FUNCTION itemsets.top_k_over(query text, k bigint DEFAULT 10,
  min_size int DEFAULT 1, max_size int DEFAULT NULL,
  min_support float8 DEFAULT 1, min_support_share numeric DEFAULT NULL, min_utility numeric DEFAULT NULL,
  containing text[] DEFAULT NULL, excluding text[] DEFAULT NULL,
  closed boolean DEFAULT false, with_ties boolean DEFAULT false) RETURNS SETOF itemsets.itemset
  AS 'MODULE_PATHNAME', 'itemsets_top_k_over' LANGUAGE C STABLE COST 100 ROWS 10;
COMMENT ON FUNCTION itemsets.top_k_over IS 'top_k of the batches that a query returns, however many';

CREATE FUNCTION itemsets.bundles_over(query text, k bigint DEFAULT 10,
  min_size int DEFAULT 2, max_size int DEFAULT 4, min_support float8 DEFAULT 5,
  containing text[] DEFAULT NULL, containing_any text[] DEFAULT NULL, excluding text[] DEFAULT NULL,
  max_shared_items int DEFAULT NULL)
  RETURNS TABLE (rank int, items text[], utility numeric, support bigint, own_utility numeric,
    expected_support float8, affinity float8, p_value float8, largest_basket_share float8)
  AS 'MODULE_PATHNAME', 'itemsets_bundles_over' LANGUAGE C STABLE COST 100 ROWS 10;
COMMENT ON FUNCTION itemsets.bundles_over IS 'bundles of the batches that a query returns, however many';

CREATE FUNCTION itemsets.partners_over(query text, k bigint DEFAULT 5, min_support float8 DEFAULT 1,
  rank_by text DEFAULT 'score', among text[] DEFAULT NULL, excluding text[] DEFAULT NULL)
  RETURNS TABLE (item text, rank int, partner text, score float8, support bigint, confidence float8, lift float8,
                 utility numeric)
  AS 'MODULE_PATHNAME', 'itemsets_partners_over' LANGUAGE C STABLE COST 100 ROWS 10000;
COMMENT ON FUNCTION itemsets.partners_over IS 'partners in the batches that a query returns, however many';

CREATE FUNCTION itemsets._progress()
  RETURNS TABLE (pid int, phase text, pass int, batches_done bigint, batches_total bigint)
  AS 'MODULE_PATHNAME', 'itemsets_progress' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 5;

-- A parallel worker's batches count for its leader.
CREATE VIEW itemsets.progress AS
WITH shown AS (
  SELECT p.*, a.leader_pid, a.datname, a.usename, a.query, a.query_start
  FROM itemsets._progress() p JOIN pg_catalog.pg_stat_activity a USING (pid))
SELECT pid, datname, usename, query, query_start, phase, pass,
       batches_done + (SELECT coalesce(sum(w.batches_done), 0)::bigint FROM shown w WHERE w.leader_pid = shown.pid)
         AS batches_done,
       batches_total
FROM shown WHERE leader_pid IS NULL;
COMMENT ON VIEW itemsets.progress IS 'how far each running call over batches, and each refresh, has come';
GRANT SELECT ON itemsets.progress TO PUBLIC;
