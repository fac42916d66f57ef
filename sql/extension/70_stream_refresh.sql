
-- Streams: storing the answer, by hand or in the background.

CREATE FUNCTION itemsets._is_current(stream bigint) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN coalesce((SELECT itemsets._stored_is_current(id, fingerprint, valid_from, valid_until)
                   FROM itemsets.stream_states WHERE id = stream), false);
END $$;

CREATE FUNCTION itemsets._store_answers(s itemsets.stream_definitions, slide itemsets._slide) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  -- A view that was dropped costs nothing.
  parts text[] := ARRAY(SELECT replace(kind, '_history', '') FROM itemsets._views(s.id));
  answers itemsets.stream_answers[] := itemsets._answers(s, slide, parts, for_refresh => true);
  history text[] := slide.history;
  standing text[] := ARRAY(SELECT group_key FROM unnest(answers) WHERE id IS NULL);
  is_news boolean;
  unchanged text[];
BEGIN
  SELECT bool_or(differs), array_agg(group_key) FILTER (WHERE NOT differs AND same_otherwise) INTO is_news, unchanged
  FROM (SELECT new.group_key,
               (new.window_start, new.window_end, new.is_full, new.top_k, new.stats, new.events) IS DISTINCT FROM
               (old.window_start, old.window_end, old.is_full, old.top_k, old.stats, old.events) AS differs,
               (new.last_batch, new.digest, new.top_k_items IS NULL)
                 = (old.last_batch, old.digest, old.top_k_items IS NULL) AS same_otherwise
        FROM (SELECT * FROM unnest(answers) WHERE NOT frozen AND id IS NOT NULL) new
        FULL JOIN (SELECT * FROM itemsets.stream_answers WHERE id = s.id AND NOT frozen
                   AND ARRAY[group_key] NOT IN (SELECT ARRAY[key] FROM unnest(standing) key)) old
          ON ARRAY[new.group_key] = ARRAY[old.group_key] OFFSET 0) compared;
  unchanged := unchanged || standing;
  IF is_news THEN PERFORM pg_notify('itemsets', concat_ws('.', nullif(itemsets._schema(s), 'public'), s.name)); END IF;
  -- A sale in one store must not rewrite the answers of all.
  DELETE FROM itemsets.stream_answers
  WHERE id = s.id AND NOT frozen AND ARRAY[group_key] NOT IN (SELECT ARRAY[key] FROM unnest(unchanged) key);
  INSERT INTO itemsets.stream_answers SELECT * FROM unnest(answers)
  WHERE CASE WHEN frozen THEN last_batch IN (SELECT ARRAY[batch] FROM unnest(history) batch)
             ELSE ARRAY[group_key] NOT IN (SELECT ARRAY[key] FROM unnest(unchanged) key) END;

  UPDATE itemsets.stream_progress SET frozen = history, cuts = coalesce((slide.timeline).cuts, cuts)
  WHERE id = s.id AND (frozen, cuts) <> (history, coalesce((slide.timeline).cuts, cuts));
  IF NOT FOUND THEN RETURN; END IF;
  DELETE FROM itemsets.stream_answers
  WHERE id = s.id AND frozen AND last_batch NOT IN (SELECT ARRAY[batch] FROM unnest(history) batch);
  UPDATE itemsets.stream_answers SET top_k = itemsets._with_previous(top_k, NULL)
  WHERE id = s.id AND frozen AND last_batch = history[:1];
END $$;

-- Keeps the batches of the current window, and returns their bounds.
CREATE FUNCTION itemsets._store_batches(s itemsets.stream_definitions, slide itemsets._slide) RETURNS text[]
LANGUAGE plpgsql SET enable_nestloop = off AS $$
DECLARE
  first_place int := itemsets._first_place(s, cardinality((slide.timeline).bounds) - 1);
  bounds text[] := (slide.timeline).bounds[first_place:];
BEGIN
  DELETE FROM itemsets.stream_batches
  WHERE id = s.id AND batch_id NOT IN (SELECT k.batch_id FROM unnest(slide.kept) k WHERE k.place >= first_place);
  INSERT INTO itemsets.stream_batches (id, span, group_key, digest, patches, in_pieces, outline, baskets)
  SELECT s.id, p.span, f.group_key, f.digest, f.patches, f.in_pieces, itemsets._key_outline(f.baskets), f.baskets
  FROM unnest(slide.fresh) f JOIN itemsets._spans(s, bounds) p ON p.place = f.place - first_place + 1;
  RETURN bounds;
END $$;

-- The fresh batches as they will be stored. The miner knows a batch by its bytes, so this comes before mining.
CREATE FUNCTION itemsets._packed_batches(s itemsets.stream_definitions, slide itemsets._slide)
RETURNS itemsets._batch[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  newest int := cardinality((slide.timeline).bounds) - 1;
BEGIN
  RETURN ARRAY(
    SELECT (place, group_key, digest, patches, in_pieces AND place = newest, NULL,
            CASE WHEN place < itemsets._first_place(s, newest) THEN baskets
                 ELSE itemsets._packed(baskets, in_pieces AND place < newest) END)::itemsets._batch
    FROM unnest(slide.fresh));
END $$;

-- The stream must be locked.
CREATE FUNCTION itemsets._refresh(s itemsets.stream_definitions) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  started timestamptz := clock_timestamp();
  slide itemsets._slide;
  stored_bounds text[];
BEGIN
  PERFORM itemsets._use_time_zone(s);
  -- Fails, as it must, if this transaction's snapshot is older than the last refresh.
  INSERT INTO itemsets.stream_states (id) VALUES (s.id) ON CONFLICT (id) DO UPDATE SET last_error = NULL;
  -- The log's rows are named by their place, which a rewrite would change before they are deleted.
  LOCK TABLE itemsets.stream_log IN ACCESS SHARE MODE;
  -- Rolling back lets go of the source, so that a TRUNCATE, and the sales behind it, do not wait for mining.
  BEGIN
    IF NOT itemsets._is_current(s.id) THEN slide := itemsets._slide_of(s, s.keep_history, for_refresh => true); END IF;
    IF slide.windows IS NOT NULL THEN slide.history := itemsets._history(s, slide); END IF;
    RAISE SQLSTATE 'IS000';
  EXCEPTION WHEN SQLSTATE 'IS000' THEN
    IF slide.windows IS NULL THEN RETURN; END IF;
  END;

  slide.fresh := itemsets._packed_batches(s, slide);
  PERFORM itemsets._store_answers(s, slide);
  stored_bounds := itemsets._store_batches(s, slide);
  PERFORM itemsets._delete_log_rows(slide.log_rows);
  UPDATE itemsets.stream_states
  SET fingerprint = slide.fingerprint, bounds = stored_bounds, open_baskets = (slide.timeline).open_baskets,
      valid_from = (slide.timeline).valid_from, valid_until = (slide.timeline).valid_until,
      refreshed_at = CASE current_setting('transaction_isolation') WHEN 'read committed' THEN started ELSE now() END,
      refresh_ms = 1000 * extract(epoch FROM clock_timestamp() - started)
  WHERE id = s.id;
END $$;

CREATE FUNCTION itemsets._do_refresh(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  s itemsets.stream_definitions := itemsets._find_owned(caller, schemas, arguments->>'name');
BEGIN
  s := itemsets._lock(s.id, (arguments->>'wait')::boolean IS NOT false);
  IF s.id IS NULL THEN RETURN false; END IF;
  PERFORM itemsets._refresh(s);
  RETURN true;
END $$;

CREATE FUNCTION itemsets._do_next_stream(caller oid, schemas name[], arguments jsonb) RETURNS bigint
LANGUAGE sql STABLE AS $$
  SELECT min(id) FROM itemsets.stream_definitions
  WHERE id > (arguments->>'id')::bigint AND refresh = 'background' AND NOT suspended
    AND itemsets._is_superuser(caller)
$$;

-- The worker's turn at one stream. False if something was in its way.
CREATE FUNCTION itemsets._do_background_refresh(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  stream bigint := arguments->>'id';
  is_due boolean;
  s itemsets.stream_definitions;
BEGIN
  IF NOT itemsets._is_superuser(caller) THEN RETURN NULL; END IF;
  BEGIN
    -- Without its triggers, as in the middle of a restore, the source may not be whole.
    is_due := NOT itemsets._is_current(stream)
              AND (itemsets._source_problem(stream) IS NULL OR itemsets._log_rows(stream) <> '{}');
    RAISE SQLSTATE 'IS000';
  EXCEPTION WHEN SQLSTATE 'IS000' THEN
    IF NOT is_due THEN RETURN true; END IF;
  END;
  s := itemsets._lock(stream, wait => false);
  IF s.id IS NULL THEN RETURN false; END IF;
  IF NOT s.suspended THEN PERFORM itemsets._refresh(s); END IF;
  RETURN true;
EXCEPTION
  WHEN lock_not_available OR deadlock_detected THEN
    RETURN false;
  WHEN OTHERS THEN
    INSERT INTO itemsets.stream_states (id, last_error) SELECT id, SQLERRM FROM itemsets._lock(stream, false)
    WHERE id IS NOT NULL ON CONFLICT (id) DO UPDATE SET last_error = excluded.last_error;
    RETURN true;
END $$;
