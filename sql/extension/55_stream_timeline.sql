
-- Streams: where the batches lie. With an index on order_by, nothing here reads more than the newest batch.

CREATE TYPE itemsets._timeline AS (
  bounds text[],    -- batch i is from bounds[i] up to bounds[i + 1]; the last ends the current window; {} if none
  first_batch int,  -- the stream's very first batch, or 1 if that is earlier still
  valid_from timestamptz,
  valid_until timestamptz,
  cuts text[],
  open_baskets bigint);

CREATE FUNCTION itemsets._is_timed(s itemsets.stream_definitions) RETURNS boolean LANGUAGE sql STABLE
RETURN s.order_type IN ('date', 'timestamp without time zone', 'timestamp with time zone');

-- Stands for "never": dates go on for longer than timestamps do.
CREATE FUNCTION itemsets._end_of_time() RETURNS date LANGUAGE sql IMMUTABLE RETURN date '200000-01-01';

-- SQL for the first or last order_by among the lines that meet a condition.
CREATE FUNCTION itemsets._extreme(s itemsets.stream_definitions, condition text, direction text) RETURNS text
LANGUAGE sql STABLE
RETURN format('(SELECT order_by FROM %s WHERE kept AND %s ORDER BY order_by %s LIMIT 1)',
              itemsets._lines(s.id), condition, direction);

-- SQL for "not dated later than the clock".
CREATE FUNCTION itemsets._has_begun(s itemsets.stream_definitions, clock timestamptz) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN itemsets._is_timed(s) THEN format('order_by <= %L::timestamptz', clock)
            ELSE 'order_by IS NOT NULL' END;

-- The distinct values, in the order of order_by, with NULL first.
CREATE FUNCTION itemsets._sorted(s itemsets.stream_definitions, bounds text[]) RETURNS text[]
LANGUAGE sql STABLE
RETURN itemsets._texts(s, format(
  'SELECT ARRAY(SELECT bound FROM (SELECT order_by, NULL AS bound FROM %s WHERE false
                                   UNION SELECT bound::%s, bound FROM unnest($1) bound) b
                ORDER BY order_by NULLS FIRST)', itemsets._lines(s.id), s.order_type), bounds);

-- Time batches are numbered from Monday 1 January 2001. Up to an hour long they are stretches of elapsed time;
-- longer ones follow the wall clock, through days of 23 and 25 hours.
CREATE FUNCTION itemsets._time_bound(s itemsets.stream_definitions, batch bigint) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  wall timestamp := timestamp '2001-01-01' + batch * s.batch_interval + s.batch_offset;
BEGIN
  RETURN CASE
    WHEN s.order_type = 'date' THEN wall::date::text
    WHEN s.order_type = 'timestamp without time zone' THEN wall::text
    WHEN s.batch_interval > '1 hour' THEN wall::timestamptz::text
    ELSE ((timestamp '2001-01-01' + s.batch_offset)::timestamptz + batch * s.batch_interval)::text END;
END $$;

-- The number of the batch that holds a value of order_by.
CREATE FUNCTION itemsets._time_batch(s itemsets.stream_definitions, moment text) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
  zoned boolean := s.order_type = 'timestamp with time zone';
  wall timestamp := moment::timestamp - s.batch_offset;
  months int := 12 * extract(year FROM s.batch_interval) + extract(month FROM s.batch_interval);
  batch bigint := floor(CASE
    WHEN months > 0 THEN (12 * (extract(year FROM wall) - 2001) + extract(month FROM wall) - 1) / months
    WHEN zoned AND s.batch_interval <= '1 hour' THEN
      extract(epoch FROM moment::timestamptz - itemsets._time_bound(s, 0)::timestamptz)
      / extract(epoch FROM s.batch_interval)
    ELSE extract(epoch FROM wall - timestamp '2001-01-01') / extract(epoch FROM s.batch_interval) END);
BEGIN
  -- A change of clocks, or months of unequal length, can put that one off.
  WHILE CASE WHEN zoned THEN itemsets._time_bound(s, batch)::timestamptz > moment::timestamptz
             ELSE itemsets._time_bound(s, batch)::timestamp > moment::timestamp END LOOP
    batch := batch - 1;
  END LOOP;
  WHILE CASE WHEN zoned THEN itemsets._time_bound(s, batch + 1)::timestamptz <= moment::timestamptz
             ELSE itemsets._time_bound(s, batch + 1)::timestamp <= moment::timestamp END LOOP
    batch := batch + 1;
  END LOOP;
  RETURN batch;
END $$;

CREATE FUNCTION itemsets._time_timeline(s itemsets.stream_definitions, reach int, clock timestamptz)
RETURNS itemsets._timeline LANGUAGE plpgsql STABLE AS $$
DECLARE
  lag int := s.complete_batches::int;
  latest bigint := itemsets._time_batch(s, clock::text) - lag;  -- the last batch that may count
  horizon text := itemsets._time_bound(s, latest + 1);
  counting text := 'isfinite(order_by) AND ' || itemsets._in_range(s, NULL, horizon);
  seen text[] := itemsets._texts(s, format('SELECT ARRAY[%s, %s, %s]::text[]',
    itemsets._extreme(s, counting, 'ASC'), itemsets._extreme(s, counting, 'DESC'),
    itemsets._extreme(s, itemsets._in_range(s, horizon, itemsets._end_of_time()::text), 'ASC')));
  newest bigint := CASE s.anchor WHEN 'clock' THEN latest ELSE itemsets._time_batch(s, seen[2]) END;
  next_batch bigint := CASE s.anchor WHEN 'clock' THEN latest + 1 ELSE itemsets._time_batch(s, seen[3]) END;
  oldest bigint := newest - reach + 1;
  t itemsets._timeline;
BEGIN
  t.bounds := ARRAY(SELECT itemsets._time_bound(s, batch) FROM generate_series(oldest, newest + 1) batch);
  t.first_batch := greatest(coalesce(itemsets._time_batch(s, seen[1]), newest) - oldest + 1, 1);
  t.valid_from := itemsets._time_bound(s, newest + lag);
  t.valid_until := itemsets._time_bound(s, next_batch + lag);
  RETURN t;
END $$;

-- Whether a B-tree index begins with the expression.
CREATE FUNCTION itemsets._is_indexed(table_id regclass, expression text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (SELECT FROM pg_index i
                 WHERE i.indrelid = table_id AND i.indisvalid
                   AND pg_index_column_has_property(i.indexrelid, 1, 'orderable')
                   AND btrim(pg_get_indexdef(i.indexrelid, 1, false), '()') = btrim(expression, '()'));
END $$;

-- Each distinct value of order_by is a batch.
CREATE FUNCTION itemsets._value_timeline(s itemsets.stream_definitions, reach int, clock timestamptz)
RETURNS itemsets._timeline LANGUAGE plpgsql STABLE AS $$
DECLARE
  wanted int := reach + s.complete_batches::int;
  can_hop boolean := EXISTS (SELECT FROM itemsets._source_tables(itemsets._lines(s.id), itemsets._owner(s.id), false)
                             WHERE itemsets._is_indexed(table_id, order_by));
  t itemsets._timeline;
BEGIN
  -- With an index it hops from value to value. Without one, each hop would be a scan.
  t.bounds := itemsets._texts(s, format(CASE WHEN can_hop THEN
    'WITH RECURSIVE walk(value) AS (SELECT %1$s UNION ALL SELECT %2$s FROM walk WHERE value IS NOT NULL)
     SELECT ARRAY(SELECT %3$s FROM (SELECT * FROM walk WHERE value IS NOT NULL LIMIT %4$s) w ORDER BY w.value)'
    ELSE
    'SELECT ARRAY(SELECT %3$s FROM (SELECT DISTINCT order_by AS value FROM %5$s WHERE kept AND %6$s
                                    ORDER BY 1 DESC LIMIT %4$s) w ORDER BY w.value)' END,
    itemsets._extreme(s, itemsets._has_begun(s, clock), 'DESC'), itemsets._extreme(s, 'order_by < value', 'DESC'),
    itemsets._as_text('value', s.order_type), wanted, itemsets._lines(s.id), itemsets._has_begun(s, clock)));
  IF NOT s.complete_batches THEN t.bounds := t.bounds || itemsets._first_to_come(s, clock); END IF;
  IF cardinality(t.bounds) < 2 THEN t.bounds := '{}'; END IF;
  RETURN t;
END $$;

CREATE FUNCTION itemsets._first_to_come(s itemsets.stream_definitions, clock timestamptz) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN itemsets._is_timed(s) THEN (itemsets._texts(s, format('SELECT ARRAY[%s::text]',
  itemsets._extreme(s, format('order_by > %L::timestamptz', clock), 'ASC'))))[1] END;

-- Cuts the baskets from the last cut up to `high`. A cut dated after the clock only ends the open batch for now.
CREATE FUNCTION itemsets._cut(s itemsets.stream_definitions, clock timestamptz, high text,
                              INOUT cuts text[], OUT open_baskets bigint, OUT open_end text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
  parts text[] := itemsets._basket_parts(s.id);
  place record;
BEGIN
  open_baskets := 0;
  FOR place IN SELECT * FROM itemsets._query_as(itemsets._owner(s.id), s.search_path, format(
    'SELECT %s, count(*), %s
     FROM (SELECT DISTINCT ON (%3$s) order_by FROM %4$s WHERE kept AND NOT %5$s IS NULL AND %6$s
           ORDER BY %3$s, order_by) basket
     GROUP BY basket.order_by ORDER BY basket.order_by',
    itemsets._as_text('order_by', s.order_type), itemsets._has_begun(s, clock), array_to_string(parts, ', '),
    itemsets._lines(s.id), itemsets._basket_key(parts), itemsets._in_range(s, cuts[cardinality(cuts)], high)))
    q(value text, baskets bigint, begun boolean)
  LOOP
    IF open_baskets >= s.batch_baskets THEN
      IF NOT place.begun THEN
        open_end := place.value;
        RETURN;
      END IF;
      cuts := cuts || place.value;
      open_baskets := 0;
    END IF;
    open_baskets := open_baskets + place.baskets;
  END LOOP;
END $$;

-- `open_at_most` bounds the baskets after the last stored cut, or is NULL.
CREATE FUNCTION itemsets._count_timeline(s itemsets.stream_definitions, reach int, clock timestamptz,
                                         open_at_most bigint)
RETURNS itemsets._timeline LANGUAGE plpgsql STABLE AS $$
DECLARE
  t itemsets._timeline;
  open_end text;
  newest int;
  earlier record;
BEGIN
  SELECT cuts INTO t.cuts FROM itemsets.stream_progress WHERE id = s.id;
  newest := (itemsets._texts(s, format('SELECT ARRAY[width_bucket(%s, $1::%s[])::text]',
    itemsets._extreme(s, itemsets._has_begun(s, clock), 'DESC'), s.order_type), array_remove(t.cuts, NULL)))[1];
  newest := newest + (t.cuts[1] IS NULL)::int;
  t.bounds := '{}';
  IF newest IS NULL THEN RETURN t; END IF;
  IF newest = 0 THEN  -- Every line precedes the cuts that are remembered: the source has begun again.
    SELECT '{NULL}', 1, NULL INTO t.cuts, newest, open_at_most;
  END IF;
  IF newest = cardinality(t.cuts) THEN
    t.open_baskets := open_at_most;
    IF open_at_most IS NULL OR open_at_most >= s.batch_baskets THEN
      SELECT * INTO t.cuts, t.open_baskets, open_end FROM itemsets._cut(s, clock, NULL, t.cuts);
    END IF;
    newest := cardinality(t.cuts) - (s.complete_batches AND t.open_baskets < s.batch_baskets)::int;
  END IF;
  -- A longer window or history, or one that has moved back, reaches past the cuts that are remembered.
  IF newest < reach AND t.cuts[1] IS NOT NULL THEN
    SELECT * INTO earlier FROM itemsets._cut(s, clock, t.cuts[1], '{NULL}');
    IF earlier.open_baskets > 0 THEN
      t.cuts := earlier.cuts || t.cuts;
      newest := newest + cardinality(earlier.cuts);
    END IF;
  END IF;
  IF newest > 0 THEN t.bounds := (t.cuts || open_end)[newest - reach + 1 : newest + 1]; END IF;
  t.cuts := t.cuts[newest - coalesce(s.window_size, 1) - s.keep_history :];
  RETURN t;
END $$;

-- The batches of the last `depth` windows. A landmark window is the stored batches, and one for all before them.
CREATE FUNCTION itemsets._timeline_of(s itemsets.stream_definitions, depth int, clock timestamptz,
                                      stored_bounds text[], open_at_most bigint)
RETURNS itemsets._timeline LANGUAGE plpgsql STABLE AS $$
DECLARE
  reach int := coalesce(s.window_size, 1) + depth - 1;
  t itemsets._timeline;
  older text[];
  to_come text;
BEGIN
  IF s.batch_interval IS NOT NULL THEN
    t := itemsets._time_timeline(s, reach, clock);
  ELSE
    t := CASE WHEN s.batch_baskets IS NULL THEN itemsets._value_timeline(s, reach, clock)
              ELSE itemsets._count_timeline(s, reach, clock, open_at_most) END;
    t.first_batch := 1;
    IF itemsets._is_timed(s) THEN
      t.valid_from := (itemsets._texts(s, format('SELECT ARRAY[%s::text]',
                                                 itemsets._extreme(s, itemsets._has_begun(s, clock), 'DESC'))))[1];
      to_come := itemsets._first_to_come(s, clock);
      IF to_come::date < itemsets._end_of_time() THEN t.valid_until := to_come; END IF;
    END IF;
  END IF;
  t.valid_from := coalesce(t.valid_from, '-infinity');
  t.valid_until := coalesce(t.valid_until, 'infinity');
  IF s.window_size IS NULL AND t.bounds[1] IS NOT NULL THEN
    older := itemsets._sorted(s, stored_bounds || ARRAY[NULL, t.bounds[1]]);
    older := older[: array_position(older, t.bounds[1]) - 1];
    t.bounds := older || t.bounds;
    t.first_batch := t.first_batch + cardinality(older);
  END IF;
  RETURN t;
END $$;
