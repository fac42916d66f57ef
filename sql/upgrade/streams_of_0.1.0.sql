
-- What a dump of 0.1.0 refers to. It loads here, and its streams work once the extension has been updated.

CREATE TABLE itemsets.stream_definitions (
  id bigint PRIMARY KEY, secret uuid NOT NULL, name text NOT NULL, stream_schema text NOT NULL,
  search_path text NOT NULL, date_order text NOT NULL, suspended boolean NOT NULL, source text, basket text,
  item text, utility text, order_by text, batch_interval interval, batch_baskets int, window_size int, anchor text,
  complete_batches boolean, time_zone text, batch_offset interval, filter text, group_by text, item_labels text,
  basket_columns text[], k bigint, min_size int, max_size int, min_support float8, min_support_share numeric,
  min_utility numeric, containing text[], excluding text[], closed boolean, with_ties boolean, max_basket_size int,
  events_k bigint, events_threshold text, stats_min_support float8, refresh text, max_staleness interval,
  keep_history int, order_type text, group_type text, item_type text);

CREATE TABLE itemsets.stream_progress (
  id bigint PRIMARY KEY, cuts text[] NOT NULL DEFAULT '{NULL}', frozen text[] NOT NULL DEFAULT '{}');

CREATE TYPE itemsets._ranked AS (
  rank int, itemset text, utility numeric, support bigint, utility_share float8, support_share float8, lift float8,
  previous_rank int, size int, min_support float8, exact boolean);

CREATE TYPE itemsets._split AS (rank int, itemset text, utilities numeric[], confidences float8[]);

CREATE TYPE itemsets._statistics AS (
  basket_count bigint, closed_itemsets float8, mean_support float8, stddev_support float8,
  low_threshold float8, high_threshold float8, events_low float8, events_mean float8, events_high float8,
  max_support bigint, exact boolean, mean_error float8, line_count bigint, utility numeric);

CREATE TABLE itemsets.stream_answers (
  id bigint NOT NULL, frozen boolean NOT NULL, last_batch text[] NOT NULL, group_key text, window_start text,
  window_end text, is_full boolean NOT NULL, computed_at timestamptz NOT NULL, digest numeric NOT NULL,
  top_k itemsets._ranked[], top_k_items itemsets._split[], stats itemsets._statistics[], events itemsets._ranked[]);

SELECT pg_catalog.pg_extension_config_dump('itemsets.stream_definitions', '');
SELECT pg_catalog.pg_extension_config_dump('itemsets.stream_progress', '');
SELECT pg_catalog.pg_extension_config_dump('itemsets.stream_answers', '');

DO $$ BEGIN
  EXECUTE (SELECT format('REVOKE ALL ON itemsets.stream_definitions, itemsets.stream_progress, itemsets.stream_answers
                          FROM PUBLIC %s', string_agg(DISTINCT ', ' || grantee::regrole, ''))
           FROM pg_class, aclexplode(relacl)
           WHERE oid = 'itemsets.stream_answers'::regclass AND grantee NOT IN (0, relowner));
END $$;

CREATE FUNCTION itemsets._ask(action text, arguments jsonb, result anyelement) RETURNS anyelement
  AS 'SELECT $3' LANGUAGE sql STABLE;
CREATE FUNCTION itemsets._plain_label(itemset text) RETURNS text LANGUAGE sql IMMUTABLE RETURN itemset;
CREATE FUNCTION itemsets._capture() RETURNS trigger AS 'MODULE_PATHNAME', 'itemsets_capture' LANGUAGE C;

-- The rest only say that the update is needed.

CREATE FUNCTION itemsets._read(id bigint, secret uuid, view_name text) RETURNS SETOF record
  AS 'MODULE_PATHNAME', 'itemsets_read' LANGUAGE C STABLE;

CREATE FUNCTION itemsets.create_stream(
  name text, source regclass DEFAULT NULL, basket text DEFAULT NULL, item text DEFAULT NULL,
  utility text DEFAULT '1', order_by text DEFAULT NULL, batch_interval interval DEFAULT NULL,
  batch_baskets int DEFAULT NULL, window_size int DEFAULT NULL, anchor text DEFAULT 'data',
  complete_batches boolean DEFAULT false, time_zone text DEFAULT current_setting('TimeZone'),
  batch_offset interval DEFAULT '0', filter text DEFAULT NULL, group_by text DEFAULT NULL,
  item_labels regclass DEFAULT NULL, basket_columns text[] DEFAULT NULL, k bigint DEFAULT 10,
  min_size int DEFAULT 1, max_size int DEFAULT NULL, min_support float8 DEFAULT 1,
  min_support_share numeric DEFAULT NULL, min_utility numeric DEFAULT NULL, containing text[] DEFAULT NULL,
  excluding text[] DEFAULT NULL, closed boolean DEFAULT false, with_ties boolean DEFAULT false,
  max_basket_size int DEFAULT NULL, events_k bigint DEFAULT 100, events_threshold text DEFAULT 'mean',
  stats_min_support float8 DEFAULT 1, refresh text DEFAULT 'background', max_staleness interval DEFAULT '0',
  keep_history int DEFAULT 30)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C;

CREATE FUNCTION itemsets.alter_stream(
  name text, source regclass DEFAULT '-', basket text DEFAULT '(unchanged)',
  item text DEFAULT '(unchanged)', utility text DEFAULT '(unchanged)', order_by text DEFAULT '(unchanged)',
  batch_interval interval DEFAULT '-2147483647 days', batch_baskets int DEFAULT -2147483647,
  window_size int DEFAULT -2147483647, anchor text DEFAULT '(unchanged)',
  complete_batches boolean DEFAULT NULL, time_zone text DEFAULT '(unchanged)',
  batch_offset interval DEFAULT '-2147483647 days', filter text DEFAULT '(unchanged)',
  group_by text DEFAULT '(unchanged)', item_labels regclass DEFAULT '-',
  basket_columns text[] DEFAULT '{(unchanged)}', k bigint DEFAULT -2147483647,
  min_size int DEFAULT -2147483647, max_size int DEFAULT -2147483647,
  min_support float8 DEFAULT -2147483647, min_support_share numeric DEFAULT -2147483647,
  min_utility numeric DEFAULT -2147483647, containing text[] DEFAULT '{(unchanged)}',
  excluding text[] DEFAULT '{(unchanged)}', closed boolean DEFAULT NULL, with_ties boolean DEFAULT NULL,
  max_basket_size int DEFAULT -2147483647, events_k bigint DEFAULT -2147483647,
  events_threshold text DEFAULT '(unchanged)', stats_min_support float8 DEFAULT -2147483647,
  refresh text DEFAULT '(unchanged)', max_staleness interval DEFAULT '-2147483647 days',
  keep_history int DEFAULT -2147483647)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C;

CREATE FUNCTION itemsets.drop_stream(name text, if_exists boolean DEFAULT false, cascade boolean DEFAULT false)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C;
CREATE FUNCTION itemsets.refresh(name text, wait boolean DEFAULT true)
  RETURNS boolean AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C;
CREATE FUNCTION itemsets.rebuild(name text)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C;
CREATE FUNCTION itemsets.suspend(name text)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C;
CREATE FUNCTION itemsets.resume(name text)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C;
CREATE FUNCTION itemsets.verify(name text)
  RETURNS boolean AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C STABLE;
CREATE FUNCTION itemsets.stream_baskets(name text, group_key text DEFAULT NULL)
  RETURNS itemsets.baskets AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE C STABLE;

CREATE VIEW itemsets.streams AS SELECT * FROM itemsets._read(NULL, NULL, NULL) s(
  name text, stream_schema text, owner text, suspended boolean, source text, basket text, item text, utility text,
  order_by text, batch_interval interval, batch_baskets int, window_size int, anchor text, complete_batches boolean,
  time_zone text, batch_offset interval, filter text, group_by text, item_labels text, basket_columns text, k bigint,
  min_size int, max_size int, min_support float8, min_support_share numeric, min_utility numeric, containing text,
  excluding text, closed boolean, with_ties boolean, max_basket_size int, events_k bigint, events_threshold text,
  stats_min_support float8, refresh text, max_staleness interval, keep_history int, refreshed_at timestamptz,
  refresh_ms float8, pending_baskets bigint, stored_bytes bigint, skipped_lines bigint, future_lines bigint,
  last_error text);
