
-- Streams: the views and triggers that make one. They are ordinary objects, which pg_dump carries.

CREATE FUNCTION itemsets._create_key(stream bigint, owner_id oid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format(
    'CREATE MATERIALIZED VIEW %1$s (top_k, top_k_items, stats, events, top_k_history, stats_history) AS
       SELECT s, s AS b, s AS c, s AS d, s AS e, s AS f FROM itemsets._ask(''secret'', %2$L, NULL::uuid) s WITH NO DATA;
     ALTER MATERIALIZED VIEW %1$s OWNER TO %3$s;
     REFRESH MATERIALIZED VIEW %1$s',
    itemsets._key(stream), jsonb_build_object('id', stream), owner_id::regrole);
  PERFORM itemsets._make_private(itemsets._key(stream));
END $$;

-- src/stream/capture.hpp describes the two triggers.
CREATE FUNCTION itemsets._create_triggers(s itemsets.stream_definitions) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  t record;
BEGIN
  FOR t IN SELECT * FROM itemsets._source_tables(itemsets._lines(s.id), itemsets._owner(s.id)) LOOP
    IF NOT has_table_privilege(itemsets._owner(s.id), t.table_id, 'TRIGGER') THEN
      PERFORM itemsets._fail('insufficient_privilege', format('source: TRIGGER on table %s is needed', t.table_id));
    END IF;
    EXECUTE format(
      'CREATE TRIGGER itemsets_%1$s_rows AFTER INSERT OR DELETE %4$s ON %3$s
         FOR EACH ROW EXECUTE FUNCTION itemsets._capture(''%1$s'', %2$L);
       CREATE TRIGGER itemsets_%1$s_updates AFTER UPDATE ON %3$s
         FOR EACH ROW WHEN (record_image_ne(ROW(%5$s), ROW(%6$s))) EXECUTE FUNCTION itemsets._capture(''%1$s'', %2$L);
       ALTER TABLE %3$s ENABLE ALWAYS TRIGGER itemsets_%1$s_rows, ENABLE ALWAYS TRIGGER itemsets_%1$s_updates',
      s.id, s.refresh, t.table_id, 'OR UPDATE OF ' || nullif(itemsets._column_list(t.key_columns), ''),
      itemsets._column_list(t.read_columns, 'OLD.'), itemsets._column_list(t.read_columns, 'NEW.'));
  END LOOP;
END $$;

-- Ties the stream to its source. Returns the definition with the types that it found.
CREATE FUNCTION itemsets._attach(s itemsets.stream_definitions) RETURNS itemsets.stream_definitions
LANGUAGE plpgsql AS $$
DECLARE
  lines text := format('%I.stream_%s_lines', s.stream_schema, s.id);
  basket itemsets._part[];
  item itemsets._part;
  utility itemsets._part;
  order_by itemsets._part;
  group_by itemsets._part;
  filter itemsets._part;
BEGIN
  IF NOT has_table_privilege(itemsets._owner(s.id), s.source, 'SELECT') THEN
    PERFORM itemsets._fail('insufficient_privilege', format('source: SELECT on %s is needed', s.source));
  END IF;
  IF (SELECT relpersistence FROM pg_class WHERE oid = s.source::regclass) = 't' THEN
    PERFORM itemsets._fail('feature_not_supported', 'source: a stream cannot follow a temporary table or view');
  END IF;
  PERFORM itemsets._parse(s, 'source', '1');
  basket := itemsets._parse(s, 'basket', s.basket);
  item := (itemsets._parse(s, 'item', s.item))[1];
  utility := (itemsets._parse(s, 'utility', s.utility))[1];
  order_by := (itemsets._parse(s, 'order_by', s.order_by))[1];
  group_by := (itemsets._parse(s, 'group_by', coalesce(s.group_by, 'NULL::text')))[1];
  filter := (itemsets._parse(s, 'filter', coalesce(s.filter, 'true')))[1];
  PERFORM itemsets._require(filter.type = 'boolean'::regtype,
                            format('filter: it must be boolean, not %s', filter.type));
  s.item_type := format_type(item.type, -1);
  s.order_type := itemsets._bound_type('order_by', order_by.type);
  -- As an enum, history would be unreadable once a label is renamed.
  s.group_type := CASE WHEN (SELECT typtype FROM pg_type WHERE oid = group_by.type) = 'e' THEN 'text'
                       ELSE itemsets._bound_type('group_by', group_by.type, '{boolean}') END;

  -- The last column makes DROP EXTENSION take the view.
  PERFORM itemsets._command(s, format(
    'CREATE VIEW %s WITH (security_invoker) AS
     SELECT %s, %s AS item, %s AS utility, %s AS order_by, %s AS group_key, %s AS kept,
            NULL::itemsets.baskets IS NULL AS in_extension FROM %s',
    lines, (SELECT string_agg(format('%s AS basket_%s', p.expression, p.ordinality), ', ')
            FROM unnest(basket) WITH ORDINALITY p),
    item.expression, utility.expression, order_by.expression, group_by.expression, filter.expression, s.source));
  EXECUTE format('ALTER VIEW %s SET SCHEMA itemsets', lines);
  PERFORM itemsets._make_private(itemsets._lines(s.id));
  PERFORM itemsets._create_triggers(s);
  PERFORM itemsets._fail('feature_not_supported', 'source: a stream cannot follow this: ' || problem)
  FROM itemsets._source_problem(s.id) problem WHERE problem IS NOT NULL;  -- in a partition
  RETURN s;
END $$;

CREATE FUNCTION itemsets._detach(stream bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  t record;
BEGIN
  -- Readers lock the view before the tables.
  IF to_regclass(itemsets._lines(stream)) IS NOT NULL THEN EXECUTE 'DROP VIEW ' || itemsets._lines(stream); END IF;
  FOR t IN SELECT tgname, tgrelid::regclass FROM pg_trigger
           WHERE tgfoid = 'itemsets._capture'::regproc AND tgparentid = 0
             AND split_part(encode(tgargs, 'escape'), E'\\', 1) = stream::text ORDER BY oid LOOP
    EXECUTE format('DROP TRIGGER %I ON %s', t.tgname, t.tgrelid);
  END LOOP;
  DELETE FROM itemsets.stream_states WHERE id = stream;
  DELETE FROM itemsets.stream_batches WHERE id = stream;
  PERFORM itemsets._delete_log_rows(itemsets._log_rows(stream));
END $$;

-- SQL for the name of an item that is given as text.
CREATE FUNCTION itemsets._label(s itemsets.stream_definitions, item text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  columns name[];
  comparable boolean;
BEGIN
  IF s.item_labels IS NULL OR s.suspended THEN RETURN item; END IF;
  SELECT array_agg(a.attname ORDER BY a.attnum),
         (array_agg(t.oid = own.oid OR t.typcategory = own.typcategory AND t.typcategory IN ('N', 'S')
                    ORDER BY a.attnum))[1]
  INTO columns, comparable
  FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid, pg_type own
  WHERE a.attrelid = s.item_labels::regclass AND a.attnum > 0 AND NOT a.attisdropped AND own.oid = s.item_type::regtype;
  PERFORM itemsets._require(coalesce(cardinality(columns), 0) >= 2, 'item_labels must have two columns: item and name'),
          itemsets._require(relpersistence <> 't', 'item_labels cannot be temporary'),
          itemsets._require(has_column_privilege(itemsets._owner(s.id), oid, columns[1], 'SELECT')
                            AND has_column_privilege(itemsets._owner(s.id), oid, columns[2], 'SELECT'),
                            format('item_labels: SELECT on %s is needed', s.item_labels))
  FROM pg_class WHERE oid = s.item_labels::regclass;
  RETURN format('coalesce((SELECT min(l.%I::text) FROM %s l WHERE l.%I%s = %s%s) COLLATE "default", %5$s)',
                columns[2], s.item_labels, columns[1], CASE WHEN NOT comparable THEN '::text' END, item,
                CASE WHEN comparable THEN '::' || s.item_type END);
END $$;

CREATE FUNCTION itemsets._view_query(s itemsets.stream_definitions, kind text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  part text := replace(kind, '_history', '');
  element regclass := CASE part WHEN 'top_k_items' THEN 'itemsets._split' WHEN 'stats' THEN 'itemsets._statistics'
                                ELSE 'itemsets._ranked' END;
  label text := CASE WHEN itemsets._label(s, 'i.item') = 'i.item' THEN 'itemsets._plain_label(itemset)' ELSE format(
    '(SELECT string_agg(%s, '' + '' ORDER BY i.place) FROM unnest(r.itemset::text[]) WITH ORDINALITY i(item, place))',
    itemsets._label(s, 'i.item')) END;
  ranked text := format(
    'rank, itemset, %s AS label, size, utility, support, utility_share, support_share, lift, previous_rank', label);
  names text;
  stored text;
BEGIN
  SELECT string_agg(attname, ', ' ORDER BY attnum),
         string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)
  INTO names, stored FROM pg_attribute WHERE attrelid = element;
  RETURN format(
    'SELECT group_key, window_start, window_end, is_full, computed_at, %s
     FROM itemsets._read(%s, (SELECT %I FROM %s), %3$L)
       r(group_key %5$s, window_start %6$s, window_end %6$s, is_full boolean, computed_at timestamptz, %7$s) %8$s',
    CASE part
      WHEN 'top_k' THEN ranked
      WHEN 'events' THEN ranked || ', min_support, exact, previous_rank IS NULL AS is_new'
      WHEN 'stats' THEN names
      ELSE format('rank, itemset, item::%s AS item, %s AS label, utility, confidence',
                  s.item_type, itemsets._label(s, 'i.item')) END,
    s.id, kind, itemsets._key(s.id), s.group_type, s.order_type, stored,
    CASE part WHEN 'top_k_items'
      THEN ', unnest(r.itemset::text[], r.utilities, r.confidences) i(item, utility, confidence)' END);
END $$;

CREATE FUNCTION itemsets._comment_on(view_id regclass, kind text, stream_name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  c record;
  of_window boolean := kind LIKE 'stats%';
BEGIN
  EXECUTE format('COMMENT ON VIEW %s IS %L', view_id, format('Stream %s: %s', stream_name, CASE kind
    WHEN 'top_k' THEN 'the itemsets of highest utility in the current window'
    WHEN 'top_k_items' THEN 'the items of each top itemset'
    WHEN 'stats' THEN 'the supports of the closed itemsets in the current window'
    WHEN 'events' THEN 'the closed itemsets that reach the current window''s own support threshold'
    WHEN 'top_k_history' THEN 'the itemsets of highest utility in each kept window'
    ELSE 'the supports of the closed itemsets in each kept window' END));
  FOR c IN SELECT * FROM pg_attribute JOIN (VALUES
    ('group_key', 'The value of group_by; NULL if the stream has no groups'),
    ('window_start', 'The window holds lines from this value of order_by; NULL is unbounded'),
    ('window_end', 'The window holds lines before this value of order_by; NULL is unbounded'),
    ('is_full', 'Whether the window has all its batches'),
    ('computed_at', 'When this answer was computed'),
    ('rank', 'The itemset''s place, from 1'),
    ('itemset', 'The items as text: a stable key'),
    ('item', 'One item of the set'),
    ('label', 'For display: names from item_labels, or else the items themselves'),
    ('size', 'The number of items'),
    ('utility', CASE WHEN of_window THEN 'The utility of all lines'
                     WHEN kind = 'top_k_items' THEN 'This item''s part of the set''s utility'
                     ELSE 'The utility of these items where all are bought. Sets overlap: do not sum it' END),
    ('support', 'The number of baskets that hold all the items'),
    ('utility_share', 'Utility as a share of the window''s'),
    ('support_share', 'Support as a share of the window''s baskets'),
    ('lift', 'How many times more often the items come together than by chance'),
    ('confidence', 'How often this item is there when the rest of the set is'),
    ('previous_rank', 'The rank one batch earlier; NULL if it had none, or that window is not kept'),
    ('min_support', 'The support threshold that the window supplied'),
    ('is_new', 'Whether this was not listed as an event one batch earlier'),
    ('exact', 'False if the support statistics are estimates'),
    ('basket_count', 'The number of baskets'),
    ('line_count', 'The number of lines, one for each basket and item'),
    ('closed_itemsets', 'The number of closed itemsets'),
    ('mean_support', 'Their mean support'),
    ('stddev_support', 'The standard deviation of their supports'),
    ('low_threshold', 'The mean support less one standard deviation'),
    ('high_threshold', 'The mean support plus one standard deviation'),
    ('events_low', 'How many reach the low threshold'),
    ('events_mean', 'How many reach the mean support'),
    ('events_high', 'How many reach the high threshold'),
    ('max_support', 'The highest support'),
    ('mean_error', 'The standard error of an estimated mean')) m(name, meaning) ON attname = m.name
    WHERE attrelid = view_id
  LOOP
    EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', view_id, c.name, c.meaning);
  END LOOP;
END $$;

-- Drops a view that has to be made anew, and returns the commands that give its grants back.
CREATE FUNCTION itemsets._drop_view(view_id regclass) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  grants text;
BEGIN
  SELECT string_agg(format('GRANT %s %s ON %s TO %s %s', a.privilege_type, p.column_list, view_id,
                           itemsets._grantee(a.grantee), CASE WHEN a.is_grantable THEN 'WITH GRANT OPTION' END), ';')
  INTO grants
  FROM (SELECT NULL, relacl FROM pg_class WHERE oid = view_id
        UNION ALL SELECT format('(%I)', attname), attacl FROM pg_attribute
                  WHERE attrelid = view_id) p(column_list, acl),
       aclexplode(p.acl) a;
  EXECUTE format('DROP VIEW %s', view_id);
  RETURN grants;
END $$;

-- Brings the public views up to date, and with `missing_too` makes those that do not exist.
CREATE FUNCTION itemsets._create_views(s itemsets.stream_definitions, missing_too boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  v record;
  target text;
  definition text;
  grants text;
BEGIN
  FOR v IN SELECT kind, view_id
           FROM unnest('{top_k, top_k_items, stats, events, top_k_history, stats_history}'::text[]) kind
           LEFT JOIN itemsets._views(s.id) USING (kind) WHERE missing_too OR view_id IS NOT NULL LOOP
    target := coalesce(v.view_id::text, format('%I.%I', s.stream_schema, s.name || '_' || v.kind));
    definition := format('VIEW %s %s AS %s', target,
      (SELECT 'WITH (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')'
       FROM pg_class, pg_options_to_table(reloptions) WHERE oid = v.view_id), itemsets._view_query(s, v.kind));
    grants := NULL;
    IF v.view_id IS NOT NULL THEN
      BEGIN
        PERFORM itemsets._command_as(itemsets._owner(s.id), 'pg_catalog, pg_temp', 'CREATE OR REPLACE ' || definition);
        CONTINUE;
      EXCEPTION WHEN invalid_table_definition THEN  -- A column has another type.
        grants := itemsets._drop_view(v.view_id);
      END;
    END IF;
    PERFORM itemsets._command_as(itemsets._owner(s.id), 'pg_catalog, pg_temp', 'CREATE ' || definition);
    PERFORM itemsets._make_private(target), itemsets._comment_on(target, v.kind, s.name);
    EXECUTE coalesce(grants, '');
  END LOOP;
END $$;
