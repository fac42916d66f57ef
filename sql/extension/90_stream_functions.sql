
-- Streams: the functions that users call. docs/streams.md is their manual.

CREATE FUNCTION itemsets.create_stream(
  name text, source regclass DEFAULT NULL, basket text DEFAULT NULL, item text DEFAULT NULL,
  utility text DEFAULT '1', order_by text DEFAULT NULL, batch_interval interval DEFAULT NULL,
  batch_baskets int DEFAULT NULL, window_size int DEFAULT NULL, anchor text DEFAULT 'data',
  complete_batches boolean DEFAULT false, time_zone text DEFAULT current_setting('TimeZone'),
  batch_offset interval DEFAULT '0', filter text DEFAULT NULL, group_by text DEFAULT NULL,
  item_labels regclass DEFAULT NULL, basket_columns text[] DEFAULT NULL, k bigint DEFAULT 10,
  min_size int DEFAULT 1, max_size int DEFAULT NULL, min_support float8 DEFAULT 1,
  min_support_share numeric DEFAULT NULL, min_utility numeric DEFAULT NULL, containing text[] DEFAULT NULL,
  excluding text[] DEFAULT NULL, closed boolean DEFAULT false, with_ties boolean DEFAULT false,
  max_basket_size int DEFAULT NULL, events_k bigint DEFAULT 100, events_threshold text DEFAULT 'mean',
  stats_min_support float8 DEFAULT 1, refresh text DEFAULT 'background', max_staleness interval DEFAULT '0',
  keep_history int DEFAULT 30)
RETURNS void LANGUAGE sql SET IntervalStyle = postgres SET extra_float_digits = 1
BEGIN ATOMIC
  SELECT itemsets._enter('create', to_jsonb(arguments), NULL::boolean) FROM (SELECT
    name, source::oid, basket, item, utility, order_by, batch_interval, batch_baskets, window_size, anchor,
    complete_batches, time_zone, batch_offset, filter, group_by, item_labels::oid, basket_columns, k,
    min_size, max_size, min_support, min_support_share, min_utility, containing, excluding, closed,
    with_ties, max_basket_size, events_k, events_threshold, stats_min_support, refresh, max_staleness,
    keep_history, current_setting('DateStyle') AS date_style) arguments;
END;
COMMENT ON FUNCTION itemsets.create_stream IS 'Makes views that follow a sliding window of a table or view';

-- The defaults stand for "not given", so that NULL can be given.
CREATE FUNCTION itemsets.alter_stream(
  name text, source regclass DEFAULT '-', basket text DEFAULT '(unchanged)',
  item text DEFAULT '(unchanged)', utility text DEFAULT '(unchanged)', order_by text DEFAULT '(unchanged)',
  batch_interval interval DEFAULT '-2147483647 days', batch_baskets int DEFAULT -2147483647,
  window_size int DEFAULT -2147483647, anchor text DEFAULT '(unchanged)',
  complete_batches boolean DEFAULT NULL, time_zone text DEFAULT '(unchanged)',
  batch_offset interval DEFAULT '-2147483647 days', filter text DEFAULT '(unchanged)',
  group_by text DEFAULT '(unchanged)', item_labels regclass DEFAULT '-',
  basket_columns text[] DEFAULT '{(unchanged)}', k bigint DEFAULT -2147483647,
  min_size int DEFAULT -2147483647, max_size int DEFAULT -2147483647,
  min_support float8 DEFAULT -2147483647, min_support_share numeric DEFAULT -2147483647,
  min_utility numeric DEFAULT -2147483647, containing text[] DEFAULT '{(unchanged)}',
  excluding text[] DEFAULT '{(unchanged)}', closed boolean DEFAULT NULL, with_ties boolean DEFAULT NULL,
  max_basket_size int DEFAULT -2147483647, events_k bigint DEFAULT -2147483647,
  events_threshold text DEFAULT '(unchanged)', stats_min_support float8 DEFAULT -2147483647,
  refresh text DEFAULT '(unchanged)', max_staleness interval DEFAULT '-2147483647 days',
  keep_history int DEFAULT -2147483647)
RETURNS void LANGUAGE sql SET IntervalStyle = postgres SET extra_float_digits = 1
BEGIN ATOMIC
  SELECT itemsets._enter('alter', to_jsonb(arguments), NULL::boolean) FROM (SELECT
    name, source::oid, basket, item, utility, order_by, batch_interval, batch_baskets, window_size, anchor,
    complete_batches, time_zone, batch_offset, filter, group_by, item_labels::oid, basket_columns, k,
    min_size, max_size, min_support, min_support_share, min_utility, containing, excluding, closed,
    with_ties, max_basket_size, events_k, events_threshold, stats_min_support, refresh, max_staleness,
    keep_history) arguments;
END;
COMMENT ON FUNCTION itemsets.alter_stream IS 'Changes the given arguments of a stream';

CREATE FUNCTION itemsets.drop_stream(name text, if_exists boolean DEFAULT false, cascade boolean DEFAULT false)
RETURNS void LANGUAGE sql
BEGIN ATOMIC
  SELECT itemsets._enter('drop', jsonb_build_object('name', name, 'if_exists', if_exists, 'cascade', cascade),
                         NULL::boolean);
END;
COMMENT ON FUNCTION itemsets.drop_stream IS 'Removes a stream, with its views, triggers and history';

CREATE FUNCTION itemsets.refresh(name text, wait boolean DEFAULT true) RETURNS boolean LANGUAGE sql
RETURN itemsets._enter('refresh', jsonb_build_object('name', name, 'wait', wait), NULL::boolean);
COMMENT ON FUNCTION itemsets.refresh IS 'Stores the current answer; false if it would have had to wait';

CREATE FUNCTION itemsets.rebuild(name text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
  SELECT itemsets._enter('rebuild', jsonb_build_object('name', name), NULL::boolean);
END;
COMMENT ON FUNCTION itemsets.rebuild IS 'Mends triggers and views, and reads the window afresh';

CREATE FUNCTION itemsets.suspend(name text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
  SELECT itemsets._enter('suspend', jsonb_build_object('name', name), NULL::boolean);
END;
COMMENT ON FUNCTION itemsets.suspend IS 'Lets go of the source, for a migration';

CREATE FUNCTION itemsets.resume(name text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
  SELECT itemsets._enter('resume', jsonb_build_object('name', name), NULL::boolean);
END;
COMMENT ON FUNCTION itemsets.resume IS 'Follows the source again';

CREATE FUNCTION itemsets.verify(name text) RETURNS boolean LANGUAGE sql STABLE
RETURN itemsets._ask('verify', jsonb_build_object('name', name), NULL::boolean);
COMMENT ON FUNCTION itemsets.verify IS 'Whether a stream agrees with a plain query on its source';

CREATE FUNCTION itemsets.stream_baskets(name text, group_key text DEFAULT NULL) RETURNS itemsets.baskets
LANGUAGE sql STABLE
RETURN itemsets._ask('stream_baskets', jsonb_build_object('name', name, 'group_key', group_key),
                     NULL::itemsets.baskets);
COMMENT ON FUNCTION itemsets.stream_baskets IS 'The current window, of one group or of all, for mining by hand';

-- PL/pgSQL compiles a function once, under the search path of its first caller, and the engine would go on to use
-- that caller's types. So nobody else may call or validate one, whatever the default privileges say.
DO $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT format('REVOKE ALL ON FUNCTION %s FROM %s', p.oid::regprocedure, itemsets._grantee(a.grantee))
    FROM pg_proc p JOIN pg_language l ON l.oid = prolang, aclexplode(coalesce(proacl, acldefault('f', proowner))) a
    WHERE pronamespace = 'itemsets'::regnamespace AND lanname = 'plpgsql' AND a.grantee <> proowner
  LOOP
    EXECUTE command;
  END LOOP;
END $$;
