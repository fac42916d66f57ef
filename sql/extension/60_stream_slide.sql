
-- Streams: from the stored batches to the batches that the snapshot sees. Nothing here writes, and every
-- function is STABLE, so that all of it sees one snapshot.
--
-- The planner cannot know how long an array is, so functions that join arrays forbid nested loops.

-- A stored batch has its batch_id, and any other its baskets.
CREATE TYPE itemsets._batch AS (
  place int, group_key text, digest bigint, patches int, in_pieces boolean, batch_id bigint, baskets itemsets.baskets);

CREATE FUNCTION itemsets._joined(id bigint, batches itemsets._batch[]) RETURNS itemsets.baskets
AS 'MODULE_PATHNAME', 'itemsets_joined' LANGUAGE c STABLE STRICT;
CREATE FUNCTION itemsets._packed(baskets itemsets.baskets, all_as_one boolean) RETURNS itemsets.baskets
AS 'MODULE_PATHNAME', 'itemsets_packed' LANGUAGE c IMMUTABLE STRICT;
CREATE FUNCTION itemsets._limited(baskets itemsets.baskets, max_basket_size int) RETURNS itemsets.baskets
AS 'MODULE_PATHNAME', 'itemsets_limited' LANGUAGE c IMMUTABLE;
CREATE FUNCTION itemsets._key_outline(baskets itemsets.baskets) RETURNS itemsets.baskets
AS 'MODULE_PATHNAME', 'itemsets_key_outline' LANGUAGE c IMMUTABLE STRICT;
CREATE FUNCTION itemsets._holds_any(baskets itemsets.baskets, outline itemsets.baskets, keys itemsets.baskets)
RETURNS boolean AS 'MODULE_PATHNAME', 'itemsets_holds_any' LANGUAGE c IMMUTABLE STRICT;

CREATE TYPE itemsets._slide AS (
  timeline itemsets._timeline,
  windows int[],           -- to be computed, each by the place of its last batch, oldest first
  kept itemsets._batch[],  -- stored batches that are still right
  fresh itemsets._batch[],  -- the others
  is_still boolean,        -- the window, and the one before it, lie where they did at the last refresh
  history text[],          -- for a refresh
  fingerprint bigint,      -- for a refresh
  log_rows tid[]);         -- for a refresh

-- A stored batch serves for as long as its span stays the same. A batch of one value needs no upper bound.
CREATE FUNCTION itemsets._spans(s itemsets.stream_definitions, bounds text[])
RETURNS TABLE (place int, span text[]) LANGUAGE sql IMMUTABLE AS $$
  SELECT place::int, CASE WHEN s.batch_interval IS NULL AND s.batch_baskets IS NULL AND s.window_size IS NOT NULL
                          THEN ARRAY[low] ELSE ARRAY[low, high] END
  FROM unnest(bounds[: cardinality(bounds) - 1], bounds[2:]) WITH ORDINALITY b(low, high, place)
$$;

CREATE FUNCTION itemsets._first_place(s itemsets.stream_definitions, last_place int) RETURNS int
LANGUAGE sql IMMUTABLE RETURN greatest(last_place - s.window_size + 1, 1);

-- SQL for "in one of these batches". The places ascend.
CREATE FUNCTION itemsets._in_places(s itemsets.stream_definitions, bounds text[], places int[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF places[cardinality(places)] - places[1] + 1 = cardinality(places) THEN
    RETURN itemsets._in_range(s, bounds[places[1]], bounds[places[cardinality(places)] + 1]);
  END IF;
  RETURN (SELECT '(' || string_agg(itemsets._in_range(s, bounds[low], bounds[high + 1]), ' OR ') || ')'
          FROM (SELECT min(place) AS low, max(place) AS high
                FROM (SELECT place, place - row_number() OVER (ORDER BY place) AS run FROM unnest(places) place) p
                GROUP BY run) runs);
END $$;

-- The lines of the batches at `places` that meet a condition, by batch and group.
CREATE FUNCTION itemsets._read_batches(s itemsets.stream_definitions, bounds text[], places int[],
                                       condition text DEFAULT 'true', parameter text[] DEFAULT '{}')
RETURNS itemsets._batch[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  is_one boolean := cardinality(places) = 1;
  -- Grouping the lines takes longer than collecting them.
  groups text := concat_ws(', ', CASE WHEN NOT is_one THEN '1' END, CASE WHEN s.group_by IS NOT NULL THEN '2' END);
  query text := format(
    'SELECT place, %s, baskets
     FROM (SELECT %s AS place, %s AS group_key, itemsets.collect(%s, item, utility) AS baskets
           FROM %s WHERE kept AND %s AND %s %s) batch',
    itemsets._as_text('group_key', s.group_type),
    CASE WHEN is_one THEN places[1]::text
         ELSE format('width_bucket(order_by, %L::%s[]) + 1', bounds[2 : cardinality(bounds) - 1], s.order_type) END,
    CASE WHEN s.group_by IS NULL THEN 'NULL::text' ELSE 'group_key' END,
    itemsets._basket_key(itemsets._basket_parts(s.id)), itemsets._lines(s.id), condition,
    itemsets._in_places(s, bounds, places), 'GROUP BY ' || nullif(groups, ''));
BEGIN
  RETURN ARRAY(SELECT (place, group_key, itemsets._digest(baskets), 0, false, NULL, baskets)::itemsets._batch
               FROM itemsets._query_as(itemsets._owner(s.id), s.search_path, query, parameter)
                 q(place int, group_key text, baskets itemsets.baskets)
               WHERE baskets IS NOT NULL);
END $$;

CREATE TYPE itemsets._changes AS (
  key_count bigint,
  keys itemsets.baskets,
  condition text,  -- SQL for "in one of those baskets"...
  fields text[]);  -- ...and its $1

-- The baskets that the log names; NULL if any may have changed. The log holds columns, not the key made of them.
CREATE FUNCTION itemsets._changes_of(s itemsets.stream_definitions) RETURNS itemsets._changes
LANGUAGE plpgsql STABLE AS $$
DECLARE
  parts text[] := itemsets._basket_parts(s.id);
  width int;
  key_columns text;
  expressions text;
  part_type text;
  logged text;
  single_keys text;
  key_range bigint[];
  has_null_part boolean;
  c itemsets._changes;
BEGIN
  SELECT count(*) FILTER (WHERE name = 'key'),
         string_agg(format('fields[%s]::%s AS %s', field, format_type(type, -1), expression), ', ')
           FILTER (WHERE name = 'key'),
         string_agg(format('%s AS %s', expression, name), ', ') FILTER (WHERE name = ANY (parts)),
         min(format_type(type, -1)) FILTER (WHERE name = 'basket_1')
  INTO width, key_columns, expressions, part_type
  FROM (SELECT *, row_number() OVER (PARTITION BY name ORDER BY ordinality) AS field
        FROM itemsets._view_columns(itemsets._lines(s.id)) WITH ORDINALITY) v;
  c.fields := itemsets._changed_keys(s.id, width);
  IF c.fields IS NULL THEN RETURN NULL; END IF;
  c.key_count := 0;
  IF c.fields = '{}' THEN RETURN c; END IF;

  logged := format('(SELECT DISTINCT %s FROM (SELECT %s FROM (SELECT %s FROM unnest($1) WITH ORDINALITY f(field, n) %s)
                                                             f(fields)) logged) logged',
    expressions, key_columns, CASE width WHEN 1 THEN 'ARRAY[field]' ELSE 'array_agg(field ORDER BY n)' END,
    CASE WHEN width > 1 THEN format('GROUP BY (n - 1) / %s', width) END);
  SELECT * INTO c.key_count, c.keys, single_keys, has_null_part, key_range
  FROM itemsets._query_as(itemsets._owner(s.id), s.search_path, format(
    'SELECT count(*), itemsets.collect(%1$s, 0), array_agg(basket_1)::text, bool_or(NOT %1$s IS NOT NULL), %3$s::int8[]
     FROM %2$s', itemsets._basket_key(parts), logged,
    CASE WHEN part_type IN ('smallint', 'integer', 'bigint') THEN 'ARRAY[min(basket_1), max(basket_1)]'
         ELSE 'NULL' END),
    c.fields) q(n bigint, keys itemsets.baskets, single text, nulls boolean, key_range bigint[]);
  IF cardinality(parts) = 1 AND key_range[2]::numeric - key_range[1] < 2 * c.key_count THEN
    -- Serial numbers are found sooner as a range. The baskets in its gaps are then replaced too.
    c.condition := format('basket_1 BETWEEN %L AND %L', key_range[1], key_range[2]);
    IF has_null_part OR key_range[2] - key_range[1] >= c.key_count THEN
      c.keys := (SELECT itemsets.collect(key, 0) FROM generate_series(key_range[1], key_range[2]) key);
    END IF;
  ELSIF cardinality(parts) = 1 THEN
    -- A constant list is hashed, and reaches through GROUP BY to the indexes.
    c.condition := format('basket_1 = ANY (%L::%s[])', single_keys, part_type);
  ELSIF has_null_part THEN
    RETURN NULL;  -- Such a row is a key, but equals nothing.
  ELSE
    c.condition := format('(%1$s) IN (SELECT %1$s FROM %2$s)', array_to_string(parts, ', '), logged);
  END IF;
  RETURN c;
END $$;

-- Takes the changed baskets out of the stored batches at `places`, and puts them back as they now are.
CREATE FUNCTION itemsets._patch(s itemsets.stream_definitions, bounds text[], places int[], c itemsets._changes,
                                for_refresh boolean, OUT kept itemsets._batch[], OUT fresh itemsets._batch[])
LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
DECLARE
  newest int := cardinality(bounds) - 1;
  added itemsets._batch[];
BEGIN
  IF c.keys IS NOT NULL THEN added := itemsets._read_batches(s, bounds, places, c.condition, c.fields); END IF;
  WITH stored AS (
    SELECT p.place, b.* FROM itemsets.stream_batches b JOIN itemsets._spans(s, bounds) p USING (span)
    WHERE b.id = s.id AND p.place IN (SELECT unnest(places))
  ), paired AS MATERIALIZED (
    SELECT coalesce(o.place, a.place) AS place, coalesce(o.group_key, a.group_key) AS group_key, o.batch_id,
           o.digest, coalesce(o.patches + 1, 0) AS patches, o.in_pieces, o.baskets AS old, a.baskets AS new,
           a.place IS NOT NULL OR (for_refresh AND o.in_pieces AND o.place < newest)
             OR coalesce(itemsets._holds_any(o.baskets, o.outline, c.keys), false) AS changed
    FROM stored o FULL JOIN unnest(added) a ON o.place = a.place AND ARRAY[o.group_key] = ARRAY[a.group_key]
  )
  SELECT ARRAY(SELECT (place, group_key, digest, NULL, NULL, batch_id, NULL)::itemsets._batch
               FROM paired WHERE NOT changed),
         ARRAY(SELECT (place, group_key, itemsets._digest(merged), patches,
                       patches > 0 AND (in_pieces OR place = newest), NULL, merged)::itemsets._batch
               FROM paired, LATERAL (SELECT itemsets.collect(part) AS merged
                                     FROM (VALUES (itemsets.without_baskets(old, c.keys)), (new)) v(part)
                                     WHERE changed) m
               WHERE changed AND merged IS NOT NULL)
  INTO kept, fresh;
END $$;

-- `state` is NULL to read everything from the source.
CREATE FUNCTION itemsets._slide_from(s itemsets.stream_definitions, state itemsets.stream_states, depth int,
                                     clock timestamptz, for_refresh boolean)
RETURNS itemsets._slide LANGUAGE plpgsql STABLE AS $$
DECLARE
  -- Each patch adds a segment to a batch, so a refresh sometimes reads it whole again.
  most_patches CONSTANT int := 32;
  changes itemsets._changes;
  t itemsets._timeline;
  last_place int;
  reusable int[];
  missing int[];
  slide itemsets._slide;
BEGIN
  IF state.id IS NOT NULL THEN changes := itemsets._changes_of(s); END IF;
  IF changes.key_count IS NULL THEN state := NULL; END IF;
  t := itemsets._timeline_of(s, depth, clock, state.bounds, state.open_baskets + changes.key_count);
  last_place := cardinality(t.bounds) - 1;
  slide.timeline := t;
  slide.windows := ARRAY(
    SELECT place FROM generate_series(greatest(t.first_batch, last_place - depth + 1), last_place) place
    WHERE place = last_place OR t.bounds[place : place] NOT IN (
      SELECT ARRAY[batch] FROM itemsets.stream_progress p, unnest(p.frozen) batch WHERE p.id = s.id));
  -- The stored bounds of a window of one batch do not show where the batch before it begins.
  slide.is_still := slide.windows = ARRAY[last_place]
                    AND t.bounds[itemsets._first_place(s, last_place) :] = state.bounds
                    AND (cardinality(state.bounds) > 2 OR s.keep_history = 1 OR s.batch_interval IS NOT NULL);

  SELECT array_agg(place) FILTER (WHERE is_stored), array_agg(place) FILTER (WHERE NOT is_stored)
  INTO reusable, missing
  FROM (SELECT place, span IN (SELECT span FROM itemsets._spans(s, state.bounds))
                      AND span NOT IN (SELECT span FROM itemsets.stream_batches
                                       WHERE id = s.id AND for_refresh AND patches >= most_patches) AS is_stored
        FROM itemsets._spans(s, t.bounds) WHERE place >= itemsets._first_place(s, slide.windows[1])
        ORDER BY place OFFSET 0) p;
  IF reusable IS NOT NULL THEN
    SELECT kept, fresh INTO slide.kept, slide.fresh FROM itemsets._patch(s, t.bounds, reusable, changes, for_refresh);
  END IF;
  IF missing IS NOT NULL THEN slide.fresh := slide.fresh || itemsets._read_batches(s, t.bounds, missing); END IF;
  RETURN slide;
END $$;

-- The batches behind those of the last `depth` windows that are not frozen.
CREATE FUNCTION itemsets._slide_of(s itemsets.stream_definitions, depth int, for_refresh boolean DEFAULT false)
RETURNS itemsets._slide LANGUAGE plpgsql STABLE AS $$
DECLARE
  state itemsets.stream_states;
  fingerprint bigint := CASE WHEN for_refresh THEN itemsets._fingerprint(s.id) END;
  clock timestamptz := now();
  patched boolean := false;
  slide itemsets._slide;
BEGIN
  PERFORM itemsets._require_attached(s);
  SELECT * INTO state FROM itemsets.stream_states WHERE id = s.id;
  -- A transaction that began long ago must not move the stored window back.
  IF for_refresh THEN clock := greatest(clock, state.valid_from); END IF;
  IF itemsets._source_matches(s.id, state.fingerprint) THEN
    BEGIN
      slide := itemsets._slide_from(s, state, depth, clock, for_refresh);
      -- A partition can be attached while its parent is being read.
      patched := itemsets._source_matches(s.id, state.fingerprint);
    EXCEPTION WHEN data_exception OR plpgsql_error OR integrity_constraint_violation THEN
      NULL;  -- Perhaps on the logged key of a row that has since been mended. If not, it fails again below.
    END;
  END IF;
  IF NOT patched THEN slide := itemsets._slide_from(s, NULL, depth, clock, for_refresh); END IF;
  IF for_refresh THEN
    slide.fingerprint := CASE WHEN fingerprint = itemsets._fingerprint(s.id) THEN fingerprint END;
    slide.log_rows := itemsets._log_rows(s.id);
  END IF;
  RETURN slide;
END $$;

-- The window that ends with the batch at `last_place`, by group. An ungrouped stream always has its one row.
CREATE FUNCTION itemsets._window(s itemsets.stream_definitions, slide itemsets._slide, last_place int)
RETURNS TABLE (group_key text, digest numeric, batches itemsets._batch[]) LANGUAGE sql STABLE AS $$
  SELECT (b).group_key, coalesce(sum((b).digest), 0), array_agg(b)
  FROM (SELECT unnest(slide.kept || slide.fresh) UNION ALL SELECT NULL WHERE s.group_by IS NULL) batch(b)
  WHERE coalesce((b).place BETWEEN itemsets._first_place(s, last_place) AND last_place, true)
  GROUP BY 1
$$;
