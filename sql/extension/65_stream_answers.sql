
-- Streams: from batches to the rows of the views.

CREATE FUNCTION itemsets._ranked_top_k(
  itemsets.baskets, bigint, int, int, float8, numeric, numeric, text[], text[], boolean, boolean,
  stored itemsets._ranked[], gone itemsets.baskets, come itemsets.baskets) RETURNS itemsets._ranked[]
AS 'MODULE_PATHNAME', 'itemsets_ranked_top_k' LANGUAGE c STABLE;
CREATE FUNCTION itemsets._prefers_amending() RETURNS boolean
AS 'MODULE_PATHNAME', 'itemsets_prefers_amending' LANGUAGE c STABLE;
CREATE FUNCTION itemsets._with_previous(list itemsets._ranked[], previous itemsets._ranked[])
RETURNS itemsets._ranked[] AS 'MODULE_PATHNAME', 'itemsets_with_previous' LANGUAGE c STABLE;
CREATE FUNCTION itemsets._details(
  baskets itemsets.baskets, series text, top_k itemsets._ranked[], stats_min_support float8, events_threshold text,
  events_k bigint, OUT top_k_items itemsets._split[], OUT stats itemsets._statistics[], OUT events itemsets._ranked[])
AS 'MODULE_PATHNAME', 'itemsets_details' LANGUAGE c STABLE;
CREATE FUNCTION itemsets._plain_label(itemset text) RETURNS text
AS 'MODULE_PATHNAME', 'itemsets_plain_label' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

-- A group's stored answer, and how the current window's batches differ from those that it was mined from.
CREATE TYPE itemsets._since AS (group_key text, answer tid, gone itemsets._batch[], come itemsets._batch[]);

CREATE FUNCTION itemsets._since_stored(s itemsets.stream_definitions, slide itemsets._slide)
RETURNS itemsets._since[] LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
DECLARE
  first_place int := itemsets._first_place(s, cardinality((slide.timeline).bounds) - 1);
BEGIN
  RETURN ARRAY(
    SELECT (a.group_key, a.ctid, b.gone, b.come)::itemsets._since
    FROM (SELECT (b).group_key, sum((b).digest) FILTER (WHERE is_stored) AS digest,
                 array_agg(b) FILTER (WHERE is_stored AND (b).batch_id NOT IN (
                   SELECT k.batch_id FROM unnest(slide.kept) k WHERE k.place >= first_place)) AS gone,
                 array_agg(b) FILTER (WHERE NOT is_stored AND (b).place >= first_place) AS come
          FROM (SELECT (0, group_key, digest, NULL, NULL, batch_id, NULL)::itemsets._batch, true
                FROM itemsets.stream_batches WHERE id = s.id
                UNION ALL SELECT unnest(slide.fresh), false) batch(b, is_stored)
          GROUP BY 1) b
    JOIN itemsets.stream_answers a ON ARRAY[a.group_key] = ARRAY[b.group_key] AND a.digest = b.digest
    WHERE a.id = s.id AND NOT a.frozen);
END $$;

CREATE FUNCTION itemsets._top_k(s itemsets.stream_definitions, b itemsets.baskets, since itemsets._since DEFAULT NULL)
RETURNS itemsets._ranked[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  stored itemsets._ranked[];
BEGIN
  IF since.answer IS NOT NULL THEN
    SELECT top_k INTO stored FROM itemsets.stream_answers WHERE ctid = since.answer;
  END IF;
  RETURN itemsets._ranked_top_k(b, s.k, s.min_size, s.max_size, s.min_support, s.min_support_share, s.min_utility,
                                s.containing, s.excluding, s.closed, s.with_ties,
                                stored, itemsets._joined(s.id, since.gone), itemsets._joined(s.id, since.come));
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

-- Fills in those parts of an answer.
CREATE FUNCTION itemsets._mined(s itemsets.stream_definitions, a itemsets.stream_answers, parts text[],
                                b itemsets.baskets, since itemsets._since)
RETURNS itemsets.stream_answers LANGUAGE plpgsql STABLE AS $$
DECLARE
  details record;
BEGIN
  IF parts && '{top_k, top_k_items}' AND a.top_k IS NULL THEN a.top_k := itemsets._top_k(s, b, since); END IF;
  IF parts = '{top_k}' THEN RETURN a; END IF;
  details := itemsets._details(
    b, ROW(s.id, a.group_key)::text, CASE WHEN parts && '{top_k_items}' THEN a.top_k END,
    CASE WHEN parts && '{stats, events}' THEN s.stats_min_support END,
    CASE WHEN parts && '{events}' THEN s.events_threshold END, s.events_k);
  a.top_k_items := coalesce(details.top_k_items, a.top_k_items);
  a.stats := coalesce(details.stats, a.stats);
  a.events := coalesce(details.events, a.events);
  RETURN a;
END $$;

-- Fills in the wanted parts of one group's answer: from `same`, an answer for the same baskets, or by mining.
CREATE FUNCTION itemsets._answer(s itemsets.stream_definitions, a itemsets.stream_answers, parts text[],
                                 key text, digest numeric, batches itemsets._batch[], since itemsets._since,
                                 same itemsets.stream_answers, previous itemsets.stream_answers)
RETURNS itemsets.stream_answers LANGUAGE plpgsql STABLE AS $$
DECLARE
  lacking text[];
BEGIN
  a.group_key := key;
  a.digest := digest;
  IF s.stats_min_support IS NULL THEN
    same.stats := '{}';
    same.events := '{}';
  END IF;
  IF parts && '{top_k, top_k_items}' THEN a.top_k := same.top_k; END IF;
  IF parts && '{top_k_items}' THEN a.top_k_items := same.top_k_items; END IF;
  IF parts && '{stats, events}' THEN a.stats := same.stats; END IF;
  IF parts && '{events}' THEN a.events := same.events; END IF;
  lacking := array_remove(ARRAY[CASE WHEN parts && '{top_k}' AND a.top_k IS NULL THEN 'top_k' END,
                                CASE WHEN parts && '{top_k_items}' AND a.top_k_items IS NULL THEN 'top_k_items' END,
                                CASE WHEN parts && '{stats}' AND a.stats IS NULL THEN 'stats' END,
                                CASE WHEN parts && '{events}' AND a.events IS NULL THEN 'events' END], NULL);
  IF lacking <> '{}' THEN
    a := itemsets._mined(s, a, lacking, itemsets._limited(itemsets._joined(s.id, batches), s.max_basket_size), since);
  END IF;
  IF same.top_k IS NOT NULL OR previous.top_k IS NOT NULL THEN
    a.top_k := itemsets._with_previous(a.top_k, previous.top_k);
  END IF;
  a.events := itemsets._with_previous(a.events, previous.events);
  RETURN a;
END $$;

CREATE FUNCTION itemsets._standing(key text) RETURNS itemsets.stream_answers LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  a itemsets.stream_answers;
BEGIN
  a.frozen := false;
  a.group_key := key;
  RETURN a;
END $$;

-- An answer for each group of each window that the slide has to compute. For a refresh, one that is stored just as
-- it should be is given by its group alone.
CREATE FUNCTION itemsets._answers(s itemsets.stream_definitions, slide itemsets._slide, parts text[],
                                  for_refresh boolean DEFAULT false)
RETURNS itemsets.stream_answers[] LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
DECLARE
  t itemsets._timeline := slide.timeline;
  current_place int := cardinality(t.bounds) - 1;
  place int;
  header itemsets.stream_answers;
  wanted text[];
  amendable itemsets._since[];
  may_stand boolean := for_refresh AND slide.is_still;
  -- The window before is the one just computed, or a frozen one.
  latest itemsets.stream_answers[];
  frozen_batch text[];
  answers itemsets.stream_answers[] := '{}';
BEGIN
  IF parts && '{stats, events}' THEN PERFORM itemsets._use_database_limit(); END IF;
  header.id := s.id;
  header.computed_at := statement_timestamp();
  FOREACH place IN ARRAY slide.windows LOOP
    frozen_batch := NULL;
    IF place = 1 OR place = current_place - s.keep_history + 1 THEN
      latest := '{}';
    ELSIF header.last_batch IS DISTINCT FROM ARRAY[t.bounds[place - 1]] THEN
      latest := '{}';
      frozen_batch := ARRAY[t.bounds[place - 1]];
    END IF;
    header.frozen := place < current_place;
    header.last_batch := ARRAY[t.bounds[place]];
    header.window_start := t.bounds[itemsets._first_place(s, place)];
    header.window_end := t.bounds[place + 1];
    header.is_full := coalesce(place - s.window_size + 1 >= t.first_batch, true);
    wanted := CASE WHEN header.frozen THEN array_remove(parts, 'top_k_items') ELSE parts END;
    IF place < current_place - 1 THEN wanted := array_remove(wanted, 'events'); END IF;
    IF NOT header.frozen AND parts && '{top_k, top_k_items}' AND s.max_basket_size IS NULL THEN
      IF itemsets._prefers_amending() THEN amendable := itemsets._since_stored(s, slide); END IF;
    END IF;

    -- A whole stored answer may be megabytes, so it is fetched only once it is known to match.
    latest := ARRAY(
      SELECT CASE
        WHEN may_stand AND same.is_full = header.is_full
             AND (same.top_k IS NOT NULL, same.top_k_items IS NOT NULL, same.stats IS NOT NULL, same.events IS NOT NULL)
               = (wanted && '{top_k, top_k_items}', wanted && '{top_k_items}', wanted && '{stats, events}',
                  wanted && '{events}')
        THEN itemsets._standing(w.group_key)
        ELSE itemsets._answer(s, header, wanted, w.group_key, w.digest, w.batches, since,
                              (SELECT a FROM itemsets.stream_answers a WHERE a.ctid = same.ctid),
                              coalesce((SELECT a FROM itemsets.stream_answers a WHERE a.ctid = past.ctid), previous))
        END
      FROM itemsets._window(s, slide, place) w
      LEFT JOIN itemsets.stream_answers same ON same.id = s.id AND NOT same.frozen AND same.digest = w.digest
                                            AND ARRAY[same.group_key] = ARRAY[w.group_key]
      LEFT JOIN itemsets.stream_answers past ON past.id = s.id AND past.frozen AND past.last_batch = frozen_batch
                                            AND ARRAY[past.group_key] = ARRAY[w.group_key]
      LEFT JOIN unnest(amendable) since ON ARRAY[since.group_key] = ARRAY[w.group_key]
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
  history text[];
  current_place int;
BEGIN
  IF s.keep_history = 1 THEN RETURN '{}'; END IF;
  SELECT frozen, cardinality(frozen) + 1 INTO history, current_place FROM itemsets.stream_progress WHERE id = s.id;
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
  RETURN (SELECT itemsets.limit_basket_size(itemsets.collect(itemsets._joined(s.id, w.batches)), s.max_basket_size)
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
    FULL JOIN unnest(itemsets._read_batches(s, bounds, '{1}')) plain
      ON ARRAY[plain.group_key] = ARRAY[w.group_key]
    WHERE itemsets._with_previous(a.top_k, NULL)
      IS DISTINCT FROM itemsets._top_k(s, itemsets.limit_basket_size(plain.baskets, s.max_basket_size))
       OR EXISTS (SELECT FROM itemsets.lines(itemsets._joined(s.id, w.batches)) ours
                  FULL JOIN itemsets.lines(plain.baskets) theirs USING (basket, item)
                  WHERE ours.utility IS DISTINCT FROM theirs.utility));
END $$;
