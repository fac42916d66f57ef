
-- Streams: suggestions for a till

CREATE FUNCTION itemsets.stream_recommend(name text, cart text[], k bigint DEFAULT 5, rank_by text DEFAULT 'score',
  among text[] DEFAULT NULL, excluding text[] DEFAULT NULL, group_key text DEFAULT NULL)
  RETURNS TABLE (rank int, item text, score float8, because text)
  AS 'MODULE_PATHNAME', 'itemsets_stream_recommend' LANGUAGE C STABLE ROWS 5;
COMMENT ON FUNCTION itemsets.stream_recommend IS 'What else a cart may want, as of a stream''s last refresh';
