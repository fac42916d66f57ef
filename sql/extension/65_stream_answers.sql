
-- Streams: from batches to the rows of the views.

CREATE FUNCTION itemsets._limited(s itemsets.stream_definitions, b itemsets.baskets) RETURNS itemsets.baskets
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN s.max_basket_size IS NULL THEN b ELSE itemsets.limit_basket_size(b, s.max_basket_size) END;

CREATE FUNCTION itemsets._as_ranked(t itemsets.itemset, min_support float8 DEFAULT NULL, exact boolean DEFAULT NULL)
RETURNS itemsets._ranked LANGUAGE sql STABLE
RETURN (t.rank, t.items::text, array_to_string(t.items, ' + '), cardinality(t.items), t.utility, t.support,
        t.utility_share, t.support_share, t.lift, NULL, min_support, exact, t.items)::itemsets._ranked;

CREATE FUNCTION itemsets._with_previous(list itemsets._ranked[], previous itemsets._ranked[])
RETURNS itemsets._ranked[] LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
BEGIN
  IF list IS NULL THEN RETURN NULL; END IF;
  RETURN ARRAY(
    SELECT (t.rank, t.itemset, t.label, t.size, t.utility, t.support, t.utility_share, t.support_share, t.lift,
            p.rank, t.min_support, t.exact, t.items)::itemsets._ranked
    FROM unnest(list) t LEFT JOIN unnest(previous) p USING (itemset) ORDER BY t.rank);
END $$;

CREATE FUNCTION itemsets._top_k(s itemsets.stream_definitions, b itemsets.baskets) RETURNS itemsets._ranked[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN ARRAY(SELECT itemsets._as_ranked(t) FROM itemsets.top_k(
    b, s.k, s.min_size, s.max_size, s.min_support, s.min_support_share, s.min_utility, s.containing, s.excluding,
    s.closed, s.with_ties) t);
END $$;

-- Until the engine returns. Every session must get the same statistics, whatever it or its role has set.
CREATE FUNCTION itemsets._use_database_limit() RETURNS void LANGUAGE plpgsql STABLE AS $$
DECLARE
  wanted CONSTANT text := 'itemsets.exact_closed_limit';
BEGIN
  PERFORM set_config(wanted, coalesce(
    (SELECT option_value FROM pg_db_role_setting, pg_options_to_table(setconfig)
     WHERE setrole = 0 AND lower(option_name) = wanted
       AND setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database())),
    (SELECT boot_val FROM pg_settings WHERE name = wanted)), true);
END $$;

CREATE FUNCTION itemsets._stats(s itemsets.stream_definitions, b itemsets.baskets) RETURNS itemsets._statistics[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF s.stats_min_support IS NULL THEN RETURN '{}'; END IF;
  IF b IS NULL THEN
    RETURN ARRAY[(0, 0, NULL, NULL, NULL, NULL, 0, 0, 0, NULL, true, NULL, 0, 0)::itemsets._statistics];
  END IF;
  RETURN ARRAY(SELECT ROW(t.*, d.line_count, d.utility)::itemsets._statistics
               FROM itemsets.support_stats(b, s.stats_min_support) t, itemsets.describe(b) d);
END $$;

-- The threshold comes from the statistics at hand, since counting them is the costly part of itemsets.events.
CREATE FUNCTION itemsets._events(s itemsets.stream_definitions, b itemsets.baskets, stats itemsets._statistics)
RETURNS itemsets._ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  threshold float8 := CASE s.events_threshold WHEN 'low' THEN stats.low_threshold
                        WHEN 'mean' THEN stats.mean_support ELSE stats.high_threshold END;
BEGIN
  IF threshold IS NULL THEN RETURN '{}'; END IF;
  RETURN ARRAY(SELECT itemsets._as_ranked(t, threshold, stats.exact)
               FROM itemsets.closed(b, s.events_k, greatest(threshold, s.stats_min_support)) t);
END $$;

-- Fills in the wanted parts of one group's answer: from `same`, an answer for the same baskets, or by mining.
CREATE FUNCTION itemsets._answer(s itemsets.stream_definitions, a itemsets.stream_answers, parts text[],
                                 key text, digest numeric, b itemsets.baskets,
                                 same itemsets.stream_answers, previous itemsets.stream_answers)
RETURNS itemsets.stream_answers LANGUAGE plpgsql STABLE AS $$
BEGIN
  a.group_key := key;
  a.digest := digest;
  b := itemsets._limited(s, b);
  IF parts && '{top_k, top_k_items}' THEN
    a.top_k := coalesce(same.top_k, itemsets._top_k(s, b));
    IF coalesce(same.top_k, previous.top_k) IS NOT NULL THEN
      a.top_k := itemsets._with_previous(a.top_k, previous.top_k);
    END IF;
  END IF;
  IF parts && '{top_k_items}' THEN
    a.top_k_items := coalesce(same.top_k_items, ARRAY(
      SELECT (t.rank, t.itemset, i.item, i.utility, i.confidence)::itemsets._member
      FROM unnest(a.top_k) t, itemsets.inspect(b, t.items) i));
  END IF;
  IF parts && '{stats, events}' THEN a.stats := coalesce(same.stats, itemsets._stats(s, b)); END IF;
  IF parts && '{events}' THEN
    a.events := itemsets._with_previous(coalesce(same.events, itemsets._events(s, b, a.stats[1])), previous.events);
  END IF;
  RETURN a;
END $$;

-- An answer for each group of each window that the slide has to compute.
CREATE FUNCTION itemsets._answers(s itemsets.stream_definitions, slide itemsets._slide, parts text[])
RETURNS itemsets.stream_answers[] LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
DECLARE
  t itemsets._timeline := slide.timeline;
  current_place int := cardinality(t.bounds) - 1;
  place int;
  header itemsets.stream_answers;
  wanted text[];
  latest itemsets.stream_answers[];
  answers itemsets.stream_answers[] := '{}';
BEGIN
  IF parts && '{stats, events}' THEN PERFORM itemsets._use_database_limit(); END IF;
  header.id := s.id;
  header.computed_at := statement_timestamp();
  FOREACH place IN ARRAY slide.windows LOOP
    IF place = 1 OR place = current_place - s.keep_history + 1 THEN
      latest := '{}';
    ELSIF header.last_batch IS DISTINCT FROM ARRAY[t.bounds[place - 1]] THEN
      latest := ARRAY(SELECT a FROM itemsets.stream_answers a
                      WHERE id = s.id AND frozen AND last_batch = ARRAY[t.bounds[place - 1]]);
    END IF;
    header.frozen := place < current_place;
    header.last_batch := ARRAY[t.bounds[place]];
    header.window_start := t.bounds[itemsets._first_place(s, place)];
    header.window_end := t.bounds[place + 1];
    header.is_full := coalesce(place - s.window_size + 1 >= t.first_batch, true);
    wanted := CASE WHEN header.frozen THEN array_remove(parts, 'top_k_items') ELSE parts END;
    IF place < current_place - 1 THEN wanted := array_remove(wanted, 'events'); END IF;

    -- A whole stored answer may be megabytes, so it is fetched only once it is known to match.
    latest := ARRAY(
      SELECT itemsets._answer(s, header, wanted, w.group_key, w.digest, w.baskets,
                              (SELECT a FROM itemsets.stream_answers a WHERE a.ctid = same.ctid), previous)
      FROM itemsets._window(s, slide, place) w
      LEFT JOIN itemsets.stream_answers same ON same.id = s.id AND NOT same.frozen AND same.digest = w.digest
                                            AND ARRAY[same.group_key] = ARRAY[w.group_key]
      LEFT JOIN unnest(latest) previous ON ARRAY[previous.group_key] = ARRAY[w.group_key]);
    answers := answers || latest;
  END LOOP;
  RETURN answers;
END $$;

-- The past windows to keep after this slide, oldest first. One stays even if its lines have left the source.
CREATE FUNCTION itemsets._history(s itemsets.stream_definitions, slide itemsets._slide) RETURNS text[]
LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
DECLARE
  bounds text[] := (slide.timeline).bounds;
  history text[] := (SELECT frozen FROM itemsets.stream_progress WHERE id = s.id);
  current_place int := cardinality(history) + 1;
BEGIN
  IF slide.windows <> '{}' THEN
    history := itemsets._sorted(s, history || ARRAY(SELECT span[1] FROM itemsets._spans(s, bounds)
                                                    WHERE place IN (SELECT unnest(slide.windows))));
    current_place := array_position(history, bounds[cardinality(bounds) - 1]);
  END IF;
  RETURN history[current_place - s.keep_history + 1 : current_place - 1];
END $$;

CREATE FUNCTION itemsets._without_previous(a itemsets.stream_answers) RETURNS itemsets.stream_answers
LANGUAGE plpgsql STABLE AS $$
BEGIN
  a.top_k := itemsets._with_previous(a.top_k, NULL);
  RETURN a;
END $$;

-- What a view shows when the stored answer will not do.
CREATE FUNCTION itemsets._do_read(caller oid, schemas name[], arguments jsonb) RETURNS itemsets.stream_answers[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  part text := arguments->>'part';
  s itemsets.stream_definitions;
  slide itemsets._slide;
  history text[];
BEGIN
  SELECT * INTO STRICT s FROM itemsets.stream_definitions
  WHERE id = (arguments->>'id')::bigint AND secret = (arguments->>'secret')::uuid;
  PERFORM itemsets._use_time_zone(s);
  IF NOT (arguments->'history')::boolean THEN
    slide := itemsets._slide_of(s, CASE WHEN part IN ('top_k', 'events') THEN least(s.keep_history, 2) ELSE 1 END);
    RETURN ARRAY(SELECT a FROM unnest(itemsets._answers(s, slide, ARRAY[part])) a WHERE NOT a.frozen);
  END IF;
  IF s.suspended THEN RETURN ARRAY(SELECT a FROM itemsets.stream_answers a WHERE id = s.id); END IF;
  slide := itemsets._slide_of(s, s.keep_history);
  history := itemsets._history(s, slide);
  RETURN ARRAY(
    SELECT CASE WHEN a.last_batch = history[:1] THEN itemsets._without_previous(a) ELSE a END
    FROM unnest(ARRAY(SELECT stored FROM itemsets.stream_answers stored WHERE id = s.id AND frozen)
                || itemsets._answers(s, slide, ARRAY[part])) a
    WHERE NOT frozen OR last_batch IN (SELECT ARRAY[batch] FROM unnest(history) batch));
END $$;

CREATE FUNCTION itemsets._do_stream_baskets(caller oid, schemas name[], arguments jsonb) RETURNS itemsets.baskets
LANGUAGE plpgsql STABLE AS $$
DECLARE
  s itemsets.stream_definitions := itemsets._as_it_stands(itemsets._find(schemas, arguments->>'name'));
  wanted text := arguments->>'group_key';
  slide itemsets._slide;
BEGIN
  PERFORM itemsets._require_attached(s), itemsets._use_time_zone(s);
  -- Fails unless the caller may see every row of the source.
  PERFORM FROM itemsets._query_as(caller, 'pg_catalog, pg_temp',
                                  format('SELECT 1 FROM (TABLE %s) source WHERE false', s.source)) q(one int);
  IF wanted IS NOT NULL AND s.group_by IS NULL THEN
    PERFORM itemsets._fail('invalid_parameter_value', format('stream "%s" has no groups', s.name));
  END IF;
  wanted := (itemsets._texts(s, format('SELECT ARRAY[%s]', itemsets._as_text('$1[1]::' || s.group_type, s.group_type)),
                             ARRAY[wanted]))[1];
  slide := itemsets._slide_of(s, 1);
  RETURN (SELECT itemsets._limited(s, itemsets.collect(w.baskets))
          FROM unnest(slide.windows) place, itemsets._window(s, slide, place) w
          WHERE wanted IS NULL OR w.group_key = wanted);
END $$;

-- Compares the stream's baskets and top-k with what one plain query on the source gives.
CREATE FUNCTION itemsets._do_verify(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
  s itemsets.stream_definitions := itemsets._find_owned(caller, schemas, arguments->>'name');
  slide itemsets._slide;
  bounds text[];
  place int;
BEGIN
  PERFORM itemsets._use_time_zone(s);
  slide := itemsets._slide_of(s, 1);
  place := slide.windows[1];
  IF place IS NULL THEN RETURN true; END IF;
  bounds := ARRAY[(slide.timeline).bounds[itemsets._first_place(s, place)], (slide.timeline).bounds[place + 1]];
  RETURN NOT EXISTS (
    SELECT FROM itemsets._window(s, slide, place) w
    JOIN unnest(itemsets._answers(s, slide, '{top_k}')) a ON ARRAY[a.group_key] = ARRAY[w.group_key]
    FULL JOIN itemsets._read_batches(s, bounds, itemsets._in_range(s, bounds[1], bounds[2])) plain
      ON ARRAY[plain.group_key] = ARRAY[w.group_key]
    WHERE itemsets._with_previous(a.top_k, NULL)
      IS DISTINCT FROM itemsets._top_k(s, itemsets._limited(s, plain.baskets))
       OR EXISTS (SELECT FROM itemsets.lines(w.baskets) ours FULL JOIN itemsets.lines(plain.baskets) theirs
                  USING (basket, item) WHERE ours.utility IS DISTINCT FROM theirs.utility));
END $$;
