
-- Streams: the view itemsets.streams. A column that has to read the source does so only when it is selected.

CREATE FUNCTION itemsets._visible(caller oid) RETURNS SETOF itemsets.stream_definitions LANGUAGE sql STABLE AS $$
  SELECT * FROM itemsets.stream_definitions
  WHERE pg_has_role(caller, itemsets._owner(id), 'USAGE')
     OR EXISTS (SELECT FROM itemsets._views(id) WHERE has_any_column_privilege(caller, view_id, 'SELECT'))
$$;

CREATE FUNCTION itemsets._do_list(caller oid, schemas name[], arguments jsonb) RETURNS jsonb
LANGUAGE sql STABLE AS $$
  SELECT jsonb_agg(to_jsonb(itemsets._as_it_stands(s)) - 'secret' || jsonb_build_object(
    'owner', pg_get_userbyid(itemsets._owner(s.id)), 'refreshed_at', t.refreshed_at, 'refresh_ms', t.refresh_ms))
  FROM itemsets._visible(caller) s LEFT JOIN itemsets.stream_states t USING (id)
$$;

CREATE FUNCTION itemsets._count_lines(s itemsets.stream_definitions, condition text) RETURNS bigint
LANGUAGE sql STABLE
RETURN (itemsets._texts(s, format('SELECT ARRAY[count(*)::text] FROM %s WHERE kept AND %s',
                                  itemsets._lines(s.id), condition)))[1]::bigint;

CREATE FUNCTION itemsets._skipped_lines(s itemsets.stream_definitions) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
  bounds text[] := (itemsets._timeline_of(s, 1, now(), NULL, NULL)).bounds;
BEGIN
  RETURN itemsets._count_lines(s, 'order_by IS NULL') + CASE WHEN bounds = '{}' THEN 0 ELSE itemsets._count_lines(
    s, format('%s AND num_nulls(%s, item, utility) > 0', itemsets._in_range(s, bounds[1], bounds[cardinality(bounds)]),
              itemsets._basket_key(itemsets._basket_parts(s.id)))) END;
END $$;

CREATE FUNCTION itemsets._last_error(s itemsets.stream_definitions) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF itemsets._is_current(s.id) THEN RETURN NULL; END IF;
  -- A refresh that was called by hand takes its error with it when it rolls back, so look again.
  PERFORM itemsets._slide_of(s, s.keep_history);
  RETURN coalesce(itemsets._source_problem(s.id) || ': every read re-reads the window until itemsets.rebuild',
                  (SELECT last_error FROM itemsets.stream_states WHERE id = s.id));
END $$;

CREATE FUNCTION itemsets._do_measure(caller oid, schemas name[], arguments jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  measure text := arguments->>'measure';
  s itemsets.stream_definitions;
BEGIN
  SELECT * INTO s FROM itemsets._visible(caller) WHERE id = (arguments->>'id')::bigint;
  IF NOT FOUND THEN RETURN NULL; END IF;
  IF measure = 'stored_bytes' THEN
    RETURN (SELECT coalesce(sum(pg_column_size(baskets)), 0) FROM itemsets.stream_batches WHERE id = s.id)
         + (SELECT coalesce(sum(pg_column_size(a)), 0) FROM itemsets.stream_answers a WHERE id = s.id);
  END IF;
  IF s.suspended THEN RETURN NULL; END IF;
  PERFORM itemsets._use_time_zone(s);
  RETURN CASE measure
    WHEN 'pending_baskets' THEN (SELECT (itemsets._changes_of(s)).key_count::text FROM itemsets.stream_states
                                 WHERE id = s.id AND itemsets._source_matches(id, fingerprint))
    WHEN 'skipped_lines' THEN itemsets._skipped_lines(s)::text
    WHEN 'future_lines' THEN itemsets._count_lines(s, CASE
      WHEN s.batch_interval IS NULL THEN 'NOT ' || itemsets._has_begun(s, now()) || ' AND order_by IS NOT NULL'
      ELSE itemsets._in_range(s, itemsets._time_bound(s, itemsets._time_batch(s, now()::text) + 1), NULL) END)::text
    WHEN 'last_error' THEN itemsets._last_error(s) END;
EXCEPTION WHEN OTHERS THEN
  RETURN CASE measure WHEN 'last_error' THEN SQLERRM END;
END $$;

CREATE FUNCTION itemsets._measure(id bigint, measure text) RETURNS text LANGUAGE sql STABLE
RETURN itemsets._ask('measure', jsonb_build_object('id', id, 'measure', measure), NULL::text);

CREATE VIEW itemsets.streams AS
SELECT d.name, d.stream_schema, listed->>'owner' AS owner, d.suspended, d.source, d.basket, d.item, d.utility,
       d.order_by, d.batch_interval, d.batch_baskets, d.window_size, d.anchor, d.complete_batches, d.time_zone,
       d.batch_offset, d.filter, d.group_by, d.item_labels, d.basket_columns::text, d.k, d.min_size, d.max_size,
       d.min_support, d.min_support_share, d.min_utility, d.containing::text, d.excluding::text, d.closed,
       d.with_ties, d.max_basket_size, d.events_k, d.events_threshold, d.stats_min_support, d.refresh,
       d.max_staleness, d.keep_history,
       (listed->>'refreshed_at')::timestamptz AS refreshed_at,
       (listed->>'refresh_ms')::float8 AS refresh_ms,
       itemsets._measure(d.id, 'pending_baskets')::bigint AS pending_baskets,
       itemsets._measure(d.id, 'stored_bytes')::bigint AS stored_bytes,
       itemsets._measure(d.id, 'skipped_lines')::bigint AS skipped_lines,
       itemsets._measure(d.id, 'future_lines')::bigint AS future_lines,
       itemsets._measure(d.id, 'last_error') AS last_error
FROM jsonb_array_elements(itemsets._ask('list', '{}', NULL::jsonb)) listed,
     jsonb_populate_record(NULL::itemsets.stream_definitions, listed) d;

GRANT SELECT ON itemsets.streams TO PUBLIC;
COMMENT ON VIEW itemsets.streams IS 'The streams that this role owns or may read, and how they are doing';
COMMENT ON COLUMN itemsets.streams.pending_baskets IS
  'Baskets changed since the last refresh; NULL if the whole window has to be read';
COMMENT ON COLUMN itemsets.streams.stored_bytes IS 'The size of the stored batches and answers';
COMMENT ON COLUMN itemsets.streams.skipped_lines IS
  'Lines with a NULL order_by, and lines of the window with a NULL basket, item or utility';
COMMENT ON COLUMN itemsets.streams.future_lines IS 'Lines whose time has not come';
COMMENT ON COLUMN itemsets.streams.last_error IS 'What keeps the stream from storing its answer, if anything';
