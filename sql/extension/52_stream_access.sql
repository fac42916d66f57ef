
-- Streams: the way into the engine, and its way out to the source.
--
-- Functions whose name starts with an underscore are the engine. It runs as the extension's owner, under fixed
-- settings, and only through _enter or _ask; called directly it has no rights. _do_<action> checks its caller.

CREATE FUNCTION itemsets._enter(action text, arguments jsonb, result anyelement) RETURNS anyelement
AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE c;
CREATE FUNCTION itemsets._ask(action text, arguments jsonb, result anyelement) RETURNS anyelement
AS 'MODULE_PATHNAME', 'itemsets_enter' LANGUAGE c STABLE;
CREATE FUNCTION itemsets._read(id bigint, secret uuid, view_name text) RETURNS SETOF record
AS 'MODULE_PATHNAME', 'itemsets_read' LANGUAGE c STABLE ROWS 100;
CREATE FUNCTION itemsets._capture() RETURNS trigger AS 'MODULE_PATHNAME', 'itemsets_capture' LANGUAGE c;

CREATE FUNCTION itemsets._query_as(role_id oid, search_path text, query text, parameter text[] DEFAULT '{}')
RETURNS SETOF record AS 'MODULE_PATHNAME', 'itemsets_query_as' LANGUAGE c STABLE STRICT;
CREATE FUNCTION itemsets._command_as(role_id oid, search_path text, command text) RETURNS void
AS 'MODULE_PATHNAME', 'itemsets_command_as' LANGUAGE c STRICT;
CREATE FUNCTION itemsets._view_columns(view_id regclass)
RETURNS TABLE (name text, source regclass, expression text, type regtype, collation_id oid)
AS 'MODULE_PATHNAME', 'itemsets_view_columns' LANGUAGE c STABLE STRICT ROWS 10;
CREATE FUNCTION itemsets._source_tables(view_id regclass, owner_id oid, refuse boolean DEFAULT true)
RETURNS TABLE (table_id regclass, key_columns text[], read_columns text[], order_by text)
AS 'MODULE_PATHNAME', 'itemsets_source_tables' LANGUAGE c STABLE STRICT ROWS 3;

CREATE FUNCTION itemsets._check_type(argument text, type regtype) RETURNS void
AS 'MODULE_PATHNAME', 'itemsets_check_type' LANGUAGE c STABLE STRICT;

CREATE FUNCTION itemsets._fingerprint(id bigint) RETURNS bigint
AS 'MODULE_PATHNAME', 'itemsets_fingerprint' LANGUAGE c STABLE STRICT;
CREATE FUNCTION itemsets._source_matches(id bigint, fingerprint bigint) RETURNS boolean
AS 'MODULE_PATHNAME', 'itemsets_source_matches' LANGUAGE c STABLE STRICT;
CREATE FUNCTION itemsets._source_problem(id bigint) RETURNS text
AS 'MODULE_PATHNAME', 'itemsets_source_problem' LANGUAGE c STABLE STRICT;
CREATE FUNCTION itemsets._stored_is_current(id bigint, fingerprint bigint, valid_from timestamptz,
                                            valid_until timestamptz) RETURNS boolean
AS 'MODULE_PATHNAME', 'itemsets_stored_is_current' LANGUAGE c STABLE STRICT;

CREATE FUNCTION itemsets._changed_keys(id bigint, width int) RETURNS text[]
AS 'MODULE_PATHNAME', 'itemsets_changed_keys' LANGUAGE c STABLE STRICT;
CREATE FUNCTION itemsets._log_rows(id bigint) RETURNS tid[]
AS 'MODULE_PATHNAME', 'itemsets_log_rows' LANGUAGE c STABLE STRICT;
CREATE FUNCTION itemsets._delete_log_rows(log_rows tid[]) RETURNS void
AS 'MODULE_PATHNAME', 'itemsets_delete_log_rows' LANGUAGE c STRICT;
CREATE FUNCTION itemsets._wake_at_commit() RETURNS void
AS 'MODULE_PATHNAME', 'itemsets_wake_at_commit' LANGUAGE c;

CREATE FUNCTION itemsets._digest(itemsets.baskets, seed bigint DEFAULT 0) RETURNS bigint
AS 'hashvarlenaextended' LANGUAGE internal IMMUTABLE STRICT;

CREATE FUNCTION itemsets._fail(state text, message text, hint text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF hint IS NULL THEN RAISE USING ERRCODE = state, MESSAGE = message; END IF;
  RAISE USING ERRCODE = state, MESSAGE = message, HINT = hint;
END $$;

-- The view that holds the stream's expressions: basket_1..., item, utility, order_by, group_key and kept.
CREATE FUNCTION itemsets._lines(id bigint) RETURNS text LANGUAGE sql STABLE
RETURN 'itemsets.stream_' || id::text || '_lines';

-- The materialized view that holds the stream's secret, once for each public view. Its owner owns the stream.
CREATE FUNCTION itemsets._key(id bigint) RETURNS text LANGUAGE sql STABLE
RETURN 'itemsets.stream_' || id::text || '_key';

CREATE FUNCTION itemsets._owner(id bigint) RETURNS oid LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT relowner FROM pg_class WHERE oid = to_regclass(itemsets._key(id)));
END $$;

CREATE FUNCTION itemsets._is_superuser(role_id oid) RETURNS boolean LANGUAGE sql STABLE
AS 'SELECT EXISTS (SELECT FROM pg_roles WHERE oid = role_id AND rolsuper)';

-- The public views, wherever they were moved and whatever they are now called.
CREATE FUNCTION itemsets._views(id bigint) RETURNS TABLE (kind text, view_id regclass) LANGUAGE sql STABLE AS $$
  SELECT DISTINCT ON (a.attnum) a.attname::text, r.ev_class::regclass
  FROM pg_depend d
  JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
  JOIN pg_attribute a ON (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
  WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = to_regclass(itemsets._key(id))
  ORDER BY a.attnum, r.ev_class
$$;

CREATE FUNCTION itemsets._schema(s itemsets.stream_definitions) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN coalesce((SELECT n.nspname::text FROM itemsets._views(s.id) v
                   JOIN pg_class c ON c.oid = v.view_id JOIN pg_namespace n ON n.oid = c.relnamespace
                   ORDER BY v.kind <> 'top_k', v.kind LIMIT 1), s.stream_schema);
END $$;

-- The definition with the source, its columns and the labels under the names that they have now.
CREATE FUNCTION itemsets._as_it_stands(s itemsets.stream_definitions) RETURNS itemsets.stream_definitions
LANGUAGE plpgsql STABLE AS $$
DECLARE
  lines regclass := to_regclass(itemsets._lines(s.id));
BEGIN
  s.stream_schema := itemsets._schema(s);
  IF lines IS NULL THEN RETURN s; END IF;
  SELECT min(source::text),
         itemsets._basket_key(array_agg(expression ORDER BY ordinality) FILTER (WHERE name LIKE 'basket%')),
         min(expression) FILTER (WHERE name = 'item'), min(expression) FILTER (WHERE name = 'utility'),
         min(expression) FILTER (WHERE name = 'order_by'),
         min(expression) FILTER (WHERE name = 'group_key' AND s.group_by IS NOT NULL),
         min(expression) FILTER (WHERE name = 'kept' AND s.filter IS NOT NULL),
         min(format_type(type, -1)) FILTER (WHERE name = 'item')
  INTO s.source, s.basket, s.item, s.utility, s.order_by, s.group_by, s.filter, s.item_type
  FROM itemsets._view_columns(lines) WITH ORDINALITY;
  SELECT min(d.refobjid::regclass::text) INTO s.item_labels
  FROM itemsets._views(s.id) v JOIN pg_rewrite r ON r.ev_class = v.view_id
  JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass)
  WHERE d.refobjid NOT IN (v.view_id, to_regclass(itemsets._key(s.id)));
  RETURN s;
END $$;

-- Until the engine returns, dates and times are read in the stream's zone and order of fields.
CREATE FUNCTION itemsets._use_time_zone(s itemsets.stream_definitions) RETURNS text LANGUAGE sql
RETURN set_config('TimeZone', s.time_zone, true) || set_config('DateStyle', 'ISO, ' || s.date_order, true);

CREATE FUNCTION itemsets._require_attached(s itemsets.stream_definitions) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF s.suspended THEN
    PERFORM itemsets._fail('object_not_in_prerequisite_state', format('stream "%s" is suspended', s.name),
                           'Call itemsets.resume.');
  END IF;
END $$;

-- {schema, name}; the schema is NULL if none was given.
CREATE FUNCTION itemsets._split_name(name text) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  parts text[] := parse_ident(name);
BEGIN
  IF parts IS NULL OR cardinality(parts) > 2 THEN
    PERFORM itemsets._fail('invalid_name', 'name must be a stream''s name, with or without a schema');
  END IF;
  RETURN CASE cardinality(parts) WHEN 1 THEN ARRAY[NULL, parts[1]] ELSE parts END;
END $$;

CREATE FUNCTION itemsets._find(schemas name[], wanted text, missing_ok boolean DEFAULT false)
RETURNS itemsets.stream_definitions LANGUAGE plpgsql STABLE AS $$
DECLARE
  parts text[] := itemsets._split_name(wanted);
  path text[] := CASE WHEN parts[1] IS NULL THEN schemas::text[] ELSE parts[:1] END;
  s itemsets.stream_definitions;
BEGIN
  SELECT d.* INTO s
  FROM (SELECT * FROM itemsets.stream_definitions WHERE name = parts[2] OFFSET 0) d,
       array_position(path, itemsets._schema(d)) place
  WHERE place IS NOT NULL ORDER BY place LIMIT 1;
  IF NOT FOUND AND NOT missing_ok THEN
    PERFORM itemsets._fail('undefined_object', format('stream "%s" does not exist', array_to_string(parts, '.')));
  END IF;
  RETURN s;
END $$;

CREATE FUNCTION itemsets._find_owned(caller oid, schemas name[], wanted text)
RETURNS itemsets.stream_definitions LANGUAGE plpgsql STABLE AS $$
DECLARE
  s itemsets.stream_definitions := itemsets._find(schemas, wanted);
BEGIN
  IF NOT coalesce(pg_has_role(caller, itemsets._owner(s.id), 'USAGE'), itemsets._is_superuser(caller)) THEN
    PERFORM itemsets._fail('insufficient_privilege', format('must be owner of stream "%s"', s.name));
  END IF;
  RETURN s;
END $$;

-- One refresh or change of a stream runs at a time. Writers and readers never take this lock.
CREATE FUNCTION itemsets._lock(stream bigint, wait boolean DEFAULT true) RETURNS itemsets.stream_definitions
LANGUAGE plpgsql AS $$
DECLARE
  s itemsets.stream_definitions;
BEGIN
  IF current_setting('transaction_read_only')::boolean THEN
    PERFORM itemsets._fail('read_only_sql_transaction', 'cannot refresh or change a stream '
                           || CASE WHEN pg_is_in_recovery() THEN 'on a standby' ELSE 'in a read-only transaction' END,
                           'Its views can be read without a refresh.');
  END IF;
  IF wait THEN
    SELECT * INTO s FROM itemsets.stream_definitions WHERE id = stream FOR UPDATE;
    IF NOT FOUND THEN PERFORM itemsets._fail('undefined_object', 'the stream has just been dropped'); END IF;
  ELSE
    SELECT * INTO s FROM itemsets.stream_definitions WHERE id = stream FOR UPDATE SKIP LOCKED;
  END IF;
  RETURN s;
END $$;

CREATE FUNCTION itemsets._do_secret(caller oid, schemas name[], arguments jsonb) RETURNS uuid
LANGUAGE sql STABLE AS $$
  SELECT secret FROM itemsets.stream_definitions
  WHERE id = (arguments->>'id')::bigint AND pg_has_role(caller, itemsets._owner(id), 'USAGE')
$$;

CREATE FUNCTION itemsets._command(s itemsets.stream_definitions, command text) RETURNS void LANGUAGE sql
RETURN itemsets._command_as(itemsets._owner(s.id), s.search_path, command);

-- The first row of a query that gives text[], run as the owner; NULL without one.
CREATE FUNCTION itemsets._texts(s itemsets.stream_definitions, query text, parameter text[] DEFAULT '{}')
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT t FROM itemsets._query_as(itemsets._owner(s.id), s.search_path, query, parameter) q(t text[]));
END $$;

-- SQL for the text of a value: equal values have equal text.
CREATE FUNCTION itemsets._as_text(expression text, type_name text) RETURNS text LANGUAGE sql STABLE
RETURN format(CASE type_name WHEN 'numeric' THEN 'trim_scale(%s)::text' ELSE '%s::text' END, expression);

-- SQL for the basket key, as collect takes it.
CREATE FUNCTION itemsets._basket_key(parts text[]) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN CASE cardinality(parts) WHEN 1 THEN parts[1] ELSE 'ROW(' || array_to_string(parts, ', ') || ')' END;
END $$;

CREATE FUNCTION itemsets._basket_parts(id bigint) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN ARRAY(SELECT attname::text FROM pg_attribute
               WHERE attrelid = itemsets._lines(id)::regclass AND attname LIKE 'basket%' ORDER BY attnum);
END $$;

-- SQL for "in this range of order_by".
CREATE FUNCTION itemsets._in_range(s itemsets.stream_definitions, low text, high text) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce('order_by >= ' || quote_literal(low) || '::' || s.order_type, 'order_by IS NOT NULL')
       || coalesce(' AND order_by < ' || quote_literal(high) || '::' || s.order_type, '');
