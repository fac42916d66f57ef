-- Bad input gets its own SQLSTATE and a message that names the cause, and the session goes on.
CREATE FUNCTION error_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE hint text;
BEGIN
  EXECUTE query;
  RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
  RETURN concat_ws(E'\n      ', SQLSTATE || ' ' || SQLERRM, nullif(hint, ''));
END $$;
CREATE TABLE gifts AS SELECT itemsets.collect(1, n, (n = 1)::int) AS b FROM generate_series(1, 201) n;
\pset format unaligned
\pset tuples_only on

SELECT error_of($$SELECT itemsets.collect(1, 1, 'NaN'::numeric)$$);
SELECT error_of($$SELECT itemsets.collect(1, 1, '-Infinity'::float8)$$);
SELECT error_of($$SELECT itemsets.collect(1, 1, 'NaN'::real)$$);
SELECT error_of($$SELECT itemsets.scale(b, 'NaN') FROM gifts$$);

SELECT error_of($$SELECT itemsets.collect(1, 1, 1e40)$$);
SELECT left(error_of(query), 5) FROM unnest(ARRAY[
  $$SELECT itemsets.collect(1, 1, (-9223372036854775808)::int8)$$,
  $$SELECT itemsets.collect(1, 1, 900000000000000000) FROM generate_series(1, 21)$$,
  $$SELECT itemsets.collect(n, 1, n) FROM unnest('{1e15, 0.000001}'::numeric[]) n$$,
  $$SELECT itemsets.collect(b) FROM (SELECT itemsets.collect(n, 1, 6e17) AS b FROM generate_series(1, 2) n GROUP BY n) v$$,
  $$SELECT itemsets.scale(b, 1e18) FROM gifts$$]) query;

SELECT error_of($$SELECT itemsets.collect(1, 1.5::float8)$$);
SELECT error_of($$SELECT itemsets.collect(1, current_date)$$);
SELECT error_of($$SELECT itemsets.collect(ROW(1, '{}'::jsonb), 1)$$);
SELECT error_of($$SELECT itemsets.collect(1, 1, '5'::text)$$);
SELECT error_of($$SELECT itemsets.collect(b) FROM (TABLE gifts UNION ALL SELECT itemsets.collect(1, 'tea')) v$$);

SELECT error_of(format('SELECT itemsets.top_k(b, %s) FROM gifts', arguments)) FROM unnest(ARRAY[
  '-1', 'min_size => -1', 'max_size => 0', 'min_size => 3, max_size => 2', 'min_support => 0.05', 'min_support => -1',
  $$min_support => 'NaN'$$, 'min_support_share => 5', $$min_support_share => 'NaN'$$, $$min_utility => 'NaN'$$,
  $$containing => '{1,NULL}'$$]) arguments;
SELECT error_of($$SELECT itemsets.top_k_agg(1, n, 1, n) FROM generate_series(1, 2) n$$);
SELECT error_of($$SELECT itemsets.limit_basket_size(b, 0) FROM gifts$$);

SELECT error_of($$SELECT 'tea?'::itemsets.baskets$$);
SELECT error_of($$SELECT left(b::text, 40)::itemsets.baskets FROM gifts$$);

SET itemsets.max_memory = '1MB';
SELECT error_of($$SELECT itemsets.top_k(b, with_ties => true) FROM gifts$$);
SELECT left(error_of(query), 5) FROM unnest(ARRAY[
  $$SELECT itemsets.collect(n, 1) FROM generate_series(1, 100000) n$$,
  $$SELECT itemsets.collect(1, n::numeric) FROM generate_series(1, 100000) n GROUP BY n / 10$$]) query;
SELECT items FROM gifts, itemsets.top_k(b, 1);
