
-- Streams: what they store. docs/stream-design.md explains the whole.
--
-- Only the extension's owner has rights on these tables. They hold no OID and no foreign key, so that they
-- restore in any order. Values of the source's types are stored as text.

CREATE TABLE itemsets.stream_definitions (
  id bigint PRIMARY KEY,
  secret uuid NOT NULL,
  name text NOT NULL,
  stream_schema text NOT NULL,
  search_path text NOT NULL,
  date_order text NOT NULL,  -- DMY, MDY or YMD
  suspended boolean NOT NULL,
  -- The arguments of create_stream. While the stream is attached, its view of lines has the current
  -- spelling of the source and the expressions.
  source text,
  basket text,
  item text,
  utility text,
  order_by text,
  batch_interval interval,
  batch_baskets int,
  window_size int,
  anchor text,
  complete_batches boolean,
  time_zone text,
  batch_offset interval,
  filter text,
  group_by text,
  item_labels text,
  basket_columns text[],
  k bigint,
  min_size int,
  max_size int,
  min_support float8,
  min_support_share numeric,
  min_utility numeric,
  containing text[],
  excluding text[],
  closed boolean,
  with_ties boolean,
  max_basket_size int,
  events_k bigint,
  events_threshold text,
  stats_min_support float8,
  refresh text,
  max_staleness interval,
  keep_history int,
  -- As the public views show them.
  order_type text,
  group_type text,
  item_type text
);

-- A batch is known by its lower bound, and a window by its last batch.
CREATE TABLE itemsets.stream_progress (
  id bigint PRIMARY KEY,
  cuts text[] NOT NULL DEFAULT '{NULL}',  -- the lower bounds of batches cut by count
  frozen text[] NOT NULL DEFAULT '{}'     -- the past windows that are kept, oldest first
);

-- src/stream/ranked.cpp and details.cpp fill these three by position.
CREATE TYPE itemsets._ranked AS (
  rank int, itemset text, utility numeric, support bigint, utility_share float8, support_share float8, lift float8,
  previous_rank int, size int, min_support float8, exact boolean);

-- The arrays follow the itemset's items.
CREATE TYPE itemsets._split AS (rank int, itemset text, utilities numeric[], confidences float8[]);

CREATE TYPE itemsets._statistics AS (
  basket_count bigint, closed_itemsets float8, mean_support float8, stddev_support float8,
  low_threshold float8, high_threshold float8, events_low float8, events_mean float8, events_high float8,
  max_support bigint, exact boolean, mean_error float8, line_count bigint, utility numeric);

-- One row for each window and group. A part that was not computed is NULL.
CREATE TABLE itemsets.stream_answers (
  id bigint NOT NULL,
  frozen boolean NOT NULL,
  last_batch text[] NOT NULL,  -- one element, so that an unbounded NULL equals itself
  group_key text,
  window_start text,
  window_end text,
  is_full boolean NOT NULL,
  computed_at timestamptz NOT NULL,
  digest numeric NOT NULL,     -- of the batches that were mined
  top_k itemsets._ranked[],
  top_k_items itemsets._split[],
  stats itemsets._statistics[],
  events itemsets._ranked[]
);
CREATE INDEX ON itemsets.stream_answers (id, frozen, last_batch);

SELECT pg_catalog.pg_extension_config_dump('itemsets.stream_definitions', '');
SELECT pg_catalog.pg_extension_config_dump('itemsets.stream_progress', '');
SELECT pg_catalog.pg_extension_config_dump('itemsets.stream_answers', '');

-- The rest is derived from the source, and is not dumped.
CREATE TABLE itemsets.stream_states (
  id bigint PRIMARY KEY,
  fingerprint bigint,       -- NULL: trust nothing that is stored
  bounds text[],            -- of the stored batches
  valid_from timestamptz,   -- the clock leaves the window where it is from...
  valid_until timestamptz,  -- ...until
  open_baskets bigint,      -- at most this many baskets follow the last cut
  refreshed_at timestamptz,
  refresh_ms float8,
  last_error text
);

CREATE TABLE itemsets.stream_batches (
  id bigint NOT NULL,
  batch_id bigint GENERATED ALWAYS AS IDENTITY,
  span text[] NOT NULL,  -- see _spans
  group_key text,
  digest bigint NOT NULL,
  patches int NOT NULL,  -- since it was last read whole
  in_pieces boolean NOT NULL,  -- patched while it was the newest, so merged once it is not
  outline itemsets.baskets NOT NULL,  -- of its keys
  baskets itemsets.baskets NOT NULL,
  PRIMARY KEY (id, batch_id)
);

-- Commits write here, so nothing may lock it exclusively: not even VACUUM, to shorten it.
CREATE TABLE itemsets.stream_log (id bigint NOT NULL, keys bytea NOT NULL) WITH (vacuum_truncate = false);
CREATE INDEX ON itemsets.stream_log (id);

ALTER TABLE itemsets.stream_log ALTER keys SET STORAGE PLAIN, REPLICA IDENTITY FULL;
ALTER TABLE itemsets.stream_batches ALTER baskets SET STORAGE EXTERNAL, ALTER outline SET STORAGE MAIN;
ALTER TABLE itemsets.stream_answers REPLICA IDENTITY FULL, ALTER top_k SET STORAGE EXTERNAL,
  ALTER top_k_items SET STORAGE EXTERNAL, ALTER events SET STORAGE EXTERNAL;

-- Undoes default privileges.
CREATE FUNCTION itemsets._make_private(relation regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  grantee oid;
BEGIN
  FOR grantee IN SELECT DISTINCT a.grantee FROM pg_class c, aclexplode(c.relacl) a
                 WHERE c.oid = relation AND a.grantee <> c.relowner LOOP
    EXECUTE format('REVOKE ALL ON %s FROM %s', relation, itemsets._grantee(grantee));
  END LOOP;
END $$;

CREATE FUNCTION itemsets._grantee(role_id oid) RETURNS text LANGUAGE sql STABLE
RETURN CASE role_id WHEN 0 THEN 'PUBLIC' ELSE role_id::regrole::text END;

CREATE FUNCTION itemsets._ignore_publisher() RETURNS trigger
AS 'MODULE_PATHNAME', 'itemsets_ignore_publisher' LANGUAGE c;

DO $$
DECLARE
  catalog regclass;
BEGIN
  FOREACH catalog IN ARRAY '{itemsets.stream_definitions, itemsets.stream_progress, itemsets.stream_answers,
                             itemsets.stream_states, itemsets.stream_batches, itemsets.stream_log}'::regclass[] LOOP
    PERFORM itemsets._make_private(catalog);
    EXECUTE format('CREATE TRIGGER ignore_publisher BEFORE INSERT OR UPDATE OR DELETE ON %1$s
                    FOR EACH ROW EXECUTE FUNCTION itemsets._ignore_publisher();
                    ALTER TABLE %1$s ENABLE REPLICA TRIGGER ignore_publisher', catalog);
  END LOOP;
END $$;
