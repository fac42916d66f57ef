
-- Streams: creating, changing and dropping one. None of this mines, except a rebuild that changes no object.

CREATE FUNCTION itemsets._save(s itemsets.stream_definitions) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  -- An UPDATE, so that whoever waits for the stream's lock finds the new row.
  EXECUTE (SELECT format('UPDATE itemsets.stream_definitions SET (%s) = (SELECT ($1).*) WHERE id = ($1).id',
                         string_agg(quote_ident(attname), ', ' ORDER BY attnum))
           FROM pg_attribute WHERE attrelid = 'itemsets.stream_definitions'::regclass AND attnum > 0
             AND NOT attisdropped)
  USING s;
  UPDATE itemsets.stream_states SET fingerprint = NULL WHERE id = s.id;
  IF s.refresh = 'background' THEN PERFORM itemsets._wake_at_commit(); END IF;
END $$;

CREATE FUNCTION itemsets._forget_answers(stream bigint, and_cuts boolean) RETURNS void LANGUAGE sql AS $$
  DELETE FROM itemsets.stream_answers WHERE id = stream;
  UPDATE itemsets.stream_progress SET frozen = '{}', cuts = CASE WHEN and_cuts THEN '{NULL}' ELSE cuts END
  WHERE id = stream;
$$;

-- Whether text that was stored for one type means the same as the other.
CREATE FUNCTION itemsets._widens(old_type text, new_type text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN old_type = new_type OR coalesce(
  array_position('{smallint, integer, bigint, numeric}'::text[], old_type)
    < array_position('{smallint, integer, bigint, numeric}'::text[], new_type),
  ARRAY[old_type, new_type] <@ '{text, character varying}'::text[]);

-- Makes every object of the stream anew from its definition, and saves that.
CREATE FUNCTION itemsets._install(s itemsets.stream_definitions) RETURNS itemsets.stream_definitions
LANGUAGE plpgsql AS $$
DECLARE
  old itemsets.stream_definitions := s;
BEGIN
  s.suspended := false;
  PERFORM itemsets._use_time_zone(s), itemsets._detach(s.id);
  s := itemsets._attach(s);
  PERFORM itemsets._check_types(s), itemsets._create_views(s, missing_too => old.order_type IS NULL);
  s := itemsets._as_it_stands(s);
  PERFORM itemsets._save(s);
  IF NOT (itemsets._widens(old.order_type, s.order_type) AND itemsets._widens(old.group_type, s.group_type)) THEN
    PERFORM itemsets._forget_answers(s.id, NOT itemsets._widens(old.order_type, s.order_type));
  END IF;
  RETURN s;
END $$;

-- A dump of the schema alone has a stream's views and triggers, but not its definition. True if it found some.
CREATE FUNCTION itemsets._remove_shell(caller oid, schemas name[], wanted text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  parts text[] := itemsets._split_name(wanted);
BEGIN
  PERFORM itemsets._remove(stream, with_dependents => false)
  FROM (SELECT substring(relname FROM '^stream_(\d+)_key$')::bigint FROM pg_class
        WHERE relnamespace = 'itemsets'::regnamespace AND relkind = 'm' AND NOT relispopulated
          AND pg_has_role(caller, relowner, 'USAGE')) shell(stream)
  WHERE stream NOT IN (SELECT id FROM itemsets.stream_definitions) AND EXISTS (
    SELECT FROM itemsets._views(stream) v JOIN pg_class c ON c.oid = v.view_id
    JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relname = parts[2] || '_' || v.kind AND coalesce(nspname = parts[1], nspname = ANY (schemas)));
  RETURN FOUND;
END $$;

CREATE FUNCTION itemsets._do_create(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  parts text[] := itemsets._split_name(arguments->>'name');
  longest int := current_setting('max_identifier_length')::int - length('_top_k_history');
  s itemsets.stream_definitions;
BEGIN
  s.name := parts[2];
  s.stream_schema := coalesce(parts[1], schemas[1], '');
  IF octet_length(s.name) > longest THEN
    PERFORM itemsets._fail('name_too_long', format('name is too long for its views: the limit is %s bytes', longest));
  END IF;
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = s.stream_schema AND nspname !~ '^pg_') THEN
    PERFORM itemsets._fail('invalid_schema_name',
                           format('name: there is no schema "%s" to create in', s.stream_schema));
  END IF;
  IF NOT has_schema_privilege(caller, s.stream_schema, 'CREATE') THEN
    PERFORM itemsets._fail('insufficient_privilege', format('name: CREATE on schema %s is needed', s.stream_schema));
  END IF;
  IF (itemsets._find(schemas, format('%I.%I', s.stream_schema, s.name), missing_ok => true)).id IS NOT NULL THEN
    PERFORM itemsets._fail('duplicate_object', format('stream "%s" already exists', s.name));
  END IF;

  PERFORM itemsets._remove_shell(caller, schemas, format('%I.%I', s.stream_schema, s.name));

  -- Random, so that streams restored from several databases do not collide.
  s.id := ('x' || right(gen_random_uuid()::text, 12))::bit(48)::bigint + 1;
  s.secret := gen_random_uuid();
  s.suspended := false;
  s.search_path := itemsets._column_list(
    'pg_catalog'::text || ARRAY(SELECT n::text FROM unnest(schemas) n WHERE n !~ '^pg_') || 'pg_temp'::text);
  s.date_order := right(arguments->>'date_style', 3);
  s := itemsets._with_arguments(s, arguments);
  PERFORM itemsets._check_settings(s);
  INSERT INTO itemsets.stream_definitions SELECT (s).*;
  INSERT INTO itemsets.stream_progress (id) VALUES (s.id);
  PERFORM itemsets._create_key(s.id, caller);
  s := itemsets._install(s);
  PERFORM itemsets._check_basket_columns(s), itemsets._suggest_indexes(s);
  RETURN true;
END $$;

CREATE FUNCTION itemsets._lock_owned(caller oid, schemas name[], arguments jsonb) RETURNS itemsets.stream_definitions
LANGUAGE plpgsql AS $$
DECLARE
  s itemsets.stream_definitions := itemsets._lock((itemsets._find_owned(caller, schemas, arguments->>'name')).id);
BEGIN
  PERFORM itemsets._use_time_zone(s);
  RETURN itemsets._as_it_stands(s);
END $$;

CREATE FUNCTION itemsets._differences(old itemsets.stream_definitions, new itemsets.stream_definitions) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT key FROM jsonb_each(to_jsonb(new)) WHERE value <> to_jsonb(old)->key);

CREATE FUNCTION itemsets._do_alter(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  of_source CONSTANT text[] := '{source, basket, item, utility, order_by, filter, group_by, basket_columns}';
  of_cuts CONSTANT text[] := '{source, basket, order_by, filter, batch_interval, batch_baskets, time_zone}';
  -- These leave the meaning of every answer alone.
  of_upkeep CONSTANT text[] := '{basket_columns, item_labels, refresh, max_staleness, keep_history}';
  old itemsets.stream_definitions := itemsets._lock_owned(caller, schemas, arguments);
  s itemsets.stream_definitions;
  changed text[];
BEGIN
  -- NULL means something for most arguments, so alter_stream has other defaults for "not given".
  SELECT coalesce(jsonb_object_agg(key, value), '{}') INTO arguments FROM jsonb_each(arguments)
  WHERE value NOT IN ('"(unchanged)"', '["(unchanged)"]', '-2147483647', '"-2147483647 days"')
    AND NOT (key IN ('source', 'item_labels') AND value = '"0"')
    AND NOT (key IN ('complete_batches', 'closed', 'with_ties') AND value = 'null');
  s := itemsets._with_arguments(old, arguments);
  PERFORM itemsets._check_settings(s);
  changed := itemsets._differences(old, s);
  IF changed = '{}' THEN RETURN true; END IF;

  IF s.suspended THEN
    s := itemsets._respelled(s, changed);
    changed := itemsets._differences(old, s);
    PERFORM itemsets._save(s);
  ELSIF changed && (of_source || '{refresh}') THEN
    s := itemsets._install(s);
    IF changed && '{source, basket_columns}' THEN PERFORM itemsets._check_basket_columns(s); END IF;
    IF changed && '{source, basket, order_by}' THEN PERFORM itemsets._suggest_indexes(s); END IF;
    changed := itemsets._differences(old, s);
  ELSE
    PERFORM itemsets._check_types(s);
    IF changed && '{item_labels}' THEN PERFORM itemsets._create_views(s); END IF;
    PERFORM itemsets._save(s);
  END IF;
  IF NOT changed <@ of_upkeep THEN PERFORM itemsets._forget_answers(s.id, changed && of_cuts); END IF;
  RETURN true;
END $$;

CREATE FUNCTION itemsets._do_suspend(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  s itemsets.stream_definitions := itemsets._lock_owned(caller, schemas, arguments);
BEGIN
  IF s.suspended THEN RETURN true; END IF;
  s.suspended := true;
  IF s.item_labels IS NOT NULL THEN PERFORM itemsets._create_views(s); END IF;
  IF (SELECT typnamespace FROM pg_type WHERE oid = s.item_type::regtype) <> 'pg_catalog'::regnamespace THEN
    BEGIN
      PERFORM itemsets._create_views(jsonb_populate_record(s, '{"item_type": "text"}'));
    EXCEPTION WHEN dependent_objects_still_exist THEN
      NULL;  -- A view of the user's holds on to _top_k_items, and so to the type.
    END;
  END IF;
  PERFORM itemsets._detach(s.id), itemsets._save(s);
  RETURN true;
END $$;

CREATE FUNCTION itemsets._do_resume(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  s itemsets.stream_definitions := itemsets._lock_owned(caller, schemas, arguments);
BEGIN
  IF s.suspended THEN PERFORM itemsets._suggest_indexes(itemsets._install(s)); END IF;
  RETURN true;
END $$;

CREATE FUNCTION itemsets._do_rebuild(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  s itemsets.stream_definitions;
  needs_triggers boolean;
BEGIN
  s := itemsets._lock((itemsets._find_owned(caller, schemas, arguments->>'name')).id);
  PERFORM itemsets._require_attached(s), itemsets._use_time_zone(s);
  DELETE FROM itemsets.stream_states WHERE id = s.id;
  DELETE FROM itemsets.stream_answers WHERE id = s.id AND NOT frozen;
  BEGIN
    needs_triggers := itemsets._source_problem(s.id) IS NOT NULL;
    RAISE SQLSTATE 'IS000';  -- to let go of the source
  EXCEPTION WHEN SQLSTATE 'IS000' THEN NULL;
  END;
  IF (SELECT count(*) FROM itemsets._views(s.id)) < 6 THEN
    PERFORM itemsets._create_views(itemsets._as_it_stands(s), missing_too => true);
  END IF;
  -- Making triggers locks writers out until the commit, so mining is then left to the next refresh.
  IF needs_triggers THEN
    PERFORM itemsets._install(itemsets._as_it_stands(s));
  ELSE
    PERFORM itemsets._refresh(s);
  END IF;
  RETURN true;
END $$;

CREATE FUNCTION itemsets._remove(stream bigint, with_dependents boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  behaviour text := CASE WHEN with_dependents THEN ' CASCADE' ELSE '' END;
BEGIN
  DELETE FROM itemsets.stream_definitions WHERE id = stream;
  DELETE FROM itemsets.stream_progress WHERE id = stream;
  DELETE FROM itemsets.stream_answers WHERE id = stream;
  EXECUTE coalesce((SELECT 'DROP VIEW ' || string_agg(view_id::text, ', ') || behaviour FROM itemsets._views(stream)),
                   '');
  PERFORM itemsets._detach(stream);
  IF to_regclass(itemsets._key(stream)) IS NOT NULL THEN
    EXECUTE 'DROP MATERIALIZED VIEW ' || itemsets._key(stream) || behaviour;
  END IF;
END $$;

CREATE FUNCTION itemsets._do_drop(caller oid, schemas name[], arguments jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
  IF itemsets._remove_shell(caller, schemas, arguments->>'name') THEN RETURN true; END IF;
  IF (itemsets._find(schemas, arguments->>'name', (arguments->>'if_exists')::boolean IS true)).id IS NULL THEN
    RAISE NOTICE 'stream "%" does not exist, skipping', arguments->>'name';
    RETURN false;
  END IF;
  PERFORM itemsets._remove((itemsets._find_owned(caller, schemas, arguments->>'name')).id,
                           (arguments->>'cascade')::boolean IS true);
  RETURN true;
END $$;

-- A CASCADE that takes a stream's source, its schema or its owner takes the rest of the stream. A plain DROP VIEW
-- takes only that view, as pg_restore --clean expects.
CREATE FUNCTION itemsets._after_drop() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  stream bigint;
BEGIN
  IF NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects()
                 WHERE object_type IN ('view', 'materialized view') AND (NOT original OR tg_tag = 'DROP OWNED')) THEN
    RETURN;
  END IF;
  FOR stream IN SELECT id FROM itemsets.stream_definitions
                WHERE NOT suspended AND to_regclass(itemsets._lines(id)) IS NULL
                   OR to_regclass(itemsets._key(id)) IS NULL AND suspended
                   -- One whose views went earlier, by hand, is none of this command's business.
                   OR NOT EXISTS (SELECT FROM itemsets._views(id))
                      AND (to_regnamespace(quote_ident(stream_schema)) IS NULL
                           OR EXISTS (SELECT FROM pg_event_trigger_dropped_objects()
                                      WHERE object_type = 'view' AND starts_with(object_name, name || '_'))) LOOP
    PERFORM itemsets._remove(stream, with_dependents => true);
  END LOOP;
END $$;

CREATE EVENT TRIGGER itemsets_after_drop ON sql_drop EXECUTE FUNCTION itemsets._after_drop();
ALTER EVENT TRIGGER itemsets_after_drop ENABLE ALWAYS;

-- A view reads the stream's key with its owner's rights, and only the stream's owner has any.
CREATE FUNCTION itemsets._after_alter() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  altered record;
BEGIN
  FOR altered IN SELECT oid, relowner FROM pg_class WHERE relkind = 'v' AND oid = ANY (ARRAY(
                   SELECT objid FROM pg_event_trigger_ddl_commands() WHERE classid = 'pg_class'::regclass)) LOOP
    PERFORM itemsets._fail('feature_not_supported',
                           format('view %s must have the same owner as stream "%s"', view_id, name),
                           'Grant SELECT on the view, or pass on the whole stream with REASSIGN OWNED.')
    FROM itemsets.stream_definitions, itemsets._views(id)
    WHERE view_id = altered.oid AND itemsets._owner(id) <> altered.relowner;
  END LOOP;
END $$;

CREATE EVENT TRIGGER itemsets_after_alter ON ddl_command_end WHEN TAG IN ('ALTER VIEW', 'ALTER TABLE')
EXECUTE FUNCTION itemsets._after_alter();
ALTER EVENT TRIGGER itemsets_after_alter ENABLE ALWAYS;
