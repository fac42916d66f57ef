
-- Streams: checking a definition. Every refusal names the argument.

CREATE FUNCTION itemsets._require(holds boolean, message text, hint text DEFAULT NULL) RETURNS void
LANGUAGE sql RETURN CASE WHEN holds IS false THEN itemsets._fail('invalid_parameter_value', message, hint) END;

-- The definition with those arguments of create_stream that were given.
CREATE FUNCTION itemsets._with_arguments(s itemsets.stream_definitions, arguments jsonb)
RETURNS itemsets.stream_definitions LANGUAGE plpgsql AS $$
BEGIN
  s := jsonb_populate_record(s, (
    SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(arguments), pg_proc p
    WHERE p.oid = 'itemsets.create_stream'::regproc AND key = ANY (p.proargnames) AND key <> 'name'));
  IF arguments ? 'source' THEN s.source := s.source::oid::regclass; END IF;
  IF arguments ? 'item_labels' THEN s.item_labels := s.item_labels::oid::regclass; END IF;
  RETURN s;
END $$;

CREATE FUNCTION itemsets._check_settings(s itemsets.stream_definitions) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  months interval := date_trunc('month', s.batch_interval);
BEGIN
  PERFORM itemsets._require(to_jsonb(s)->>argument IS NOT NULL, format('%s must be given, and not NULL', argument))
  FROM unnest('{source, basket, item, utility, order_by, anchor, complete_batches, time_zone, batch_offset, min_size,
                min_support, closed, with_ties, events_threshold, refresh, max_staleness,
                keep_history}'::text[]) argument;
  PERFORM
    itemsets._require(s.batch_interval IS NULL OR s.batch_baskets IS NULL,
                      'batch_interval and batch_baskets cannot both be given'),
    itemsets._require(s.batch_interval BETWEEN '1 millisecond' AND '100 years' AND s.batch_interval >= months,
                      'batch_interval must be between 1 millisecond and 100 years'),
    itemsets._require(months = '0' OR months = s.batch_interval,
                      'batch_interval cannot mix months with shorter units'),
    itemsets._require(s.batch_baskets > 0, 'batch_baskets must be positive'),
    itemsets._require(s.window_size BETWEEN 1 AND 100000, 'window_size must be between 1 and 100000, or NULL'),
    itemsets._require(s.keep_history BETWEEN 1 AND 100000, 'keep_history must be between 1 and 100000'),
    itemsets._require(s.anchor IN ('data', 'clock'), 'anchor must be ''data'' or ''clock'''),
    itemsets._require(s.anchor = 'data' OR s.batch_interval IS NOT NULL, 'anchor ''clock'' needs a batch_interval'),
    itemsets._require(s.batch_offset = '0' OR s.batch_interval IS NOT NULL, 'batch_offset needs a batch_interval'),
    itemsets._require(s.batch_offset BETWEEN '-100 years' AND '100 years', 'batch_offset must be within 100 years'),
    itemsets._require(months <> '0' OR date_trunc('month', s.batch_offset) = '0',
                      'batch_offset can have months only if batch_interval has'),
    itemsets._require(s.max_basket_size > 0, 'max_basket_size must be positive'),
    itemsets._require(s.events_k > 0, 'events_k must be positive'),
    itemsets._require(s.events_threshold IN ('low', 'mean', 'high'),
                      'events_threshold must be ''low'', ''mean'' or ''high'''),
    itemsets._require(s.stats_min_support >= 1 AND s.stats_min_support < 'infinity',
                      'stats_min_support must be a number of baskets, at least 1'),
    itemsets._require(s.refresh IN ('background', 'manual'), 'refresh must be ''background'' or ''manual'''),
    itemsets._require(s.max_staleness BETWEEN '0' AND '100 years', 'max_staleness must be between 0 and 100 years');
  BEGIN
    PERFORM itemsets._use_time_zone(s);
  EXCEPTION WHEN invalid_parameter_value THEN
    PERFORM itemsets._require(false, format('time_zone "%s" is not recognized', s.time_zone));
  END;
END $$;

-- Needs the types that _attach finds.
CREATE FUNCTION itemsets._check_types(s itemsets.stream_definitions) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM
    itemsets._require(s.batch_interval IS NULL OR itemsets._is_timed(s),
                      format('batch_interval needs an order_by that is a date or a timestamp, not %s', s.order_type)),
    itemsets._require(s.order_type <> 'date' OR (s.batch_interval, s.batch_offset)
                        = (date_trunc('day', justify_hours(s.batch_interval)),
                           date_trunc('day', justify_hours(s.batch_offset))),
                      'batch_interval and batch_offset must be whole days when order_by is a date');
  -- top_k judges its own constraints.
  PERFORM itemsets._top_k(s, (SELECT itemsets.collect(1, 'item'::text)));
END $$;

CREATE TYPE itemsets._part AS (expression text, type regtype, collation_id oid);

-- Parses one argument as the owner, by making a view of it. A ROW gives a part for each field.
CREATE FUNCTION itemsets._parse(s itemsets.stream_definitions, argument text, expression text)
RETURNS itemsets._part[] LANGUAGE plpgsql AS $$
DECLARE
  probe text := format('%I.stream_%s_probe', s.stream_schema, s.id);
  parts itemsets._part[];
  hint text;
BEGIN
  PERFORM itemsets._command(s, format(
    E'CREATE VIEW %s WITH (security_invoker) AS SELECT ROW(%s\n) IS NULL AS probe FROM %s', probe, expression,
    s.source));
  parts := ARRAY(SELECT (v.expression, v.type, v.collation_id)::itemsets._part
                 FROM itemsets._view_columns(probe) v WHERE v.name = 'probe');
  PERFORM FROM itemsets._source_tables(probe, itemsets._owner(s.id));
  PERFORM itemsets._require(cardinality(parts) = 1 OR argument = 'basket' AND cardinality(parts) BETWEEN 1 AND 32,
                            'it must be one expression'),
          itemsets._require(bool_and(c.collisdeterministic), 'it has a nondeterministic collation',
                            'Add COLLATE "default".')
  FROM unnest(parts) p JOIN pg_collation c ON c.oid = p.collation_id;
  PERFORM itemsets._check_type(argument, p.type) FROM unnest(parts) p;
  RAISE SQLSTATE 'IS000';
EXCEPTION
  WHEN SQLSTATE 'IS000' THEN
    RETURN parts;
  WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    PERFORM itemsets._fail(SQLSTATE, format('%s: %s', argument, SQLERRM), nullif(hint, ''));
END $$;

-- Checks the expressions among `arguments` and spells them as a view would, so that equal ones compare equal.
CREATE FUNCTION itemsets._respelled(s itemsets.stream_definitions, arguments text[])
RETURNS itemsets.stream_definitions LANGUAGE plpgsql AS $$
BEGIN
  RETURN jsonb_populate_record(s, (
    SELECT coalesce(jsonb_object_agg(key, itemsets._basket_key(ARRAY(
             SELECT expression FROM unnest(itemsets._parse(s, key, value))))), '{}')
    FROM jsonb_each_text(to_jsonb(s))
    WHERE key = ANY (arguments) AND key IN ('basket', 'item', 'utility', 'order_by', 'filter', 'group_by')
      AND value IS NOT NULL));
END $$;

-- The type that the views show for order_by or group_by: one whose text is exact and never changes.
CREATE FUNCTION itemsets._bound_type(argument text, type regtype, also regtype[] DEFAULT '{}') RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  IF type <> ALL ('{int2, int4, int8, numeric, date, timestamp, timestamptz, text, varchar, bpchar, uuid}'::regtype[]
                  || also) THEN
    PERFORM itemsets._fail('datatype_mismatch', format('%s: type %s is not supported', argument, type),
                           'Cast it to an integer type, numeric, a date or timestamp, uuid or text.');
  END IF;
  RETURN format_type(type, -1);
END $$;

-- The view's own conditions must show that the named columns hold the basket key.
CREATE FUNCTION itemsets._check_basket_columns(s itemsets.stream_definitions) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  named text;
BEGIN
  PERFORM itemsets._require(s.basket_columns IS NOT NULL OR relkind <> 'v', 'basket_columns must be given for a view',
    (SELECT format('Here that is basket_columns => %L.', ARRAY(
       SELECT format('%I.%I', c.relname, key_column)
       FROM itemsets._source_tables(itemsets._lines(s.id), itemsets._owner(s.id)) t
       JOIN pg_class c ON c.oid = t.table_id, unnest(t.key_columns) key_column))))
  FROM pg_class WHERE oid = s.source::regclass;
  FOREACH named IN ARRAY coalesce(s.basket_columns, '{}') LOOP
    PERFORM itemsets._require(EXISTS (
        SELECT FROM itemsets._source_tables(itemsets._lines(s.id), itemsets._owner(s.id)) t,
                    unnest(t.key_columns) key_column, parse_ident(named) parts,
                    pg_identify_object_as_address('pg_class'::regclass, t.table_id, 0) address
        WHERE parts IN (address.object_names || key_column, address.object_names[2:] || key_column)),
      format('basket_columns: %s is not a column that the source ties to the basket key', named),
      'Name, as table.column, the columns that the view shows as the key or joins to it with "=". '
      'A table that is left out is still followed: each change to it re-reads the window.');
  END LOOP;
END $$;

CREATE FUNCTION itemsets._suggest_indexes(s itemsets.stream_definitions) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  t record;
  can_index_order boolean := false;
BEGIN
  FOR t IN SELECT * FROM itemsets._source_tables(itemsets._lines(s.id), itemsets._owner(s.id)) LOOP
    IF t.key_columns <> '{}' AND NOT EXISTS (SELECT FROM unnest(t.key_columns) c
                                             WHERE itemsets._is_indexed(t.table_id, quote_ident(c))) THEN
      RAISE NOTICE 'table % has no index on the basket key', t.table_id
      USING HINT = format('CREATE INDEX ON %s (%s);', t.table_id, itemsets._column_list(t.key_columns));
    END IF;
    IF t.order_by IS NOT NULL AND NOT itemsets._is_indexed(t.table_id, t.order_by)
       AND t.order_by IS DISTINCT FROM quote_ident(t.key_columns[1]) THEN
      RAISE NOTICE 'table % has no index on order_by', t.table_id
      USING HINT = format('CREATE INDEX ON %s (%s);', t.table_id, t.order_by);
    END IF;
    can_index_order := can_index_order OR t.order_by IS NOT NULL;
  END LOOP;
  IF NOT can_index_order THEN
    RAISE NOTICE 'no index can serve order_by, so each refresh reads the whole source'
    USING HINT = 'Order by a column, or by an IMMUTABLE expression on the columns of one table.';
  END IF;
END $$;

CREATE FUNCTION itemsets._column_list(columns text[], prefix text DEFAULT '') RETURNS text LANGUAGE sql STABLE
RETURN array_to_string(ARRAY(SELECT prefix || quote_ident(c) FROM unnest(columns) c), ', ');
