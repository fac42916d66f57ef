
-- Streams: the other functions, and the view itemsets.streams. An update replaces these, so that what users have
-- built on them stays.

CREATE OR REPLACE FUNCTION itemsets.drop_stream(name text, if_exists boolean DEFAULT false, cascade boolean DEFAULT false)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_drop_stream' LANGUAGE C;
COMMENT ON FUNCTION itemsets.drop_stream IS 'Removes a stream, with its views, triggers and history';

CREATE OR REPLACE FUNCTION itemsets.refresh(name text, wait boolean DEFAULT true)
  RETURNS boolean AS 'MODULE_PATHNAME', 'itemsets_refresh' LANGUAGE C;
COMMENT ON FUNCTION itemsets.refresh IS 'Stores the current answer; false if it would have had to wait';

CREATE OR REPLACE FUNCTION itemsets.rebuild(name text)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_rebuild' LANGUAGE C;
COMMENT ON FUNCTION itemsets.rebuild IS 'Mends triggers and views, and reads the window afresh';

CREATE OR REPLACE FUNCTION itemsets.suspend(name text)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_suspend' LANGUAGE C;
COMMENT ON FUNCTION itemsets.suspend IS 'Lets go of the source, for a migration';

CREATE OR REPLACE FUNCTION itemsets.resume(name text)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_resume' LANGUAGE C;
COMMENT ON FUNCTION itemsets.resume IS 'Follows the source again';

CREATE OR REPLACE FUNCTION itemsets.verify(name text)
  RETURNS boolean AS 'MODULE_PATHNAME', 'itemsets_verify' LANGUAGE C STABLE;
COMMENT ON FUNCTION itemsets.verify IS 'Whether a stream agrees with a plain query on its source';

CREATE OR REPLACE FUNCTION itemsets.stream_baskets(name text, group_key text DEFAULT NULL)
  RETURNS itemsets.baskets AS 'MODULE_PATHNAME', 'itemsets_stream_baskets' LANGUAGE C STABLE;
COMMENT ON FUNCTION itemsets.stream_baskets IS 'The current window, of one group or of all, for mining by hand';

CREATE OR REPLACE VIEW itemsets.streams AS
SELECT s.*,
  itemsets._measure(stream_schema, name, 'refreshed_at')::timestamptz AS refreshed_at,
  itemsets._measure(stream_schema, name, 'refresh_ms')::float8 AS refresh_ms,
  itemsets._measure(stream_schema, name, 'pending_baskets')::bigint AS pending_baskets,
  itemsets._measure(stream_schema, name, 'stored_bytes')::bigint AS stored_bytes,
  itemsets._measure(stream_schema, name, 'skipped_lines')::bigint AS skipped_lines,
  itemsets._measure(stream_schema, name, 'future_lines')::bigint AS future_lines,
  itemsets._measure(stream_schema, name, 'last_error') AS last_error,
  itemsets._measure(stream_schema, name, 'views') AS views,
  itemsets._measure(stream_schema, name, 'why_empty') AS why_empty
FROM itemsets._streams() s(
  name text, stream_schema text, owner text, suspended boolean, source text, basket text, item text, utility text,
  order_by text, batch_interval interval, batch_baskets int, window_size int, anchor text, complete_batches boolean,
  time_zone text, batch_offset interval, filter text, group_by text, item_labels text, basket_columns text, k bigint,
  min_size int, max_size int, min_support float8, min_support_share numeric, min_utility numeric, containing text,
  excluding text, closed boolean, with_ties boolean, max_basket_size int, events_k bigint, events_threshold text,
  stats_min_support float8, refresh text, max_staleness interval, keep_history int);

COMMENT ON VIEW itemsets.streams IS 'The streams that this role owns or may read, and how they are doing';
COMMENT ON COLUMN itemsets.streams.pending_baskets IS
  'Baskets changed since the last refresh; NULL if the whole window has to be read';
COMMENT ON COLUMN itemsets.streams.stored_bytes IS 'The size of the stored batches and answers';
COMMENT ON COLUMN itemsets.streams.skipped_lines IS
  'Lines with a NULL order_by, and lines of the window with a NULL basket, item or utility';
COMMENT ON COLUMN itemsets.streams.future_lines IS 'Lines whose time has not come';
COMMENT ON COLUMN itemsets.streams.last_error IS 'What keeps the stream from storing its answer, if anything';
COMMENT ON COLUMN itemsets.streams.views IS 'The endings of the views that exist';
COMMENT ON COLUMN itemsets.streams.why_empty IS 'Why a view has no rows, if one has none';
