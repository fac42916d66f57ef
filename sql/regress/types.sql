-- Every kind of item, basket key and utility, under settings that change how they print.
CREATE TYPE size AS ENUM ('small', 'large');
CREATE DOMAIN code AS varchar(10);
CREATE DOMAIN price AS numeric(8, 2);
CREATE TYPE receipt AS (store code, day date, number int);

CREATE FUNCTION items_of(type text, VARIADIC spellings text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE names text;
BEGIN
  EXECUTE format('SELECT string_agg(item, '' | '') FROM itemsets.lines((SELECT itemsets.collect(1, s::%s) FROM unnest($1) s))', type)
    INTO names USING spellings;
  RETURN names;
END $$;
CREATE FUNCTION keys_of(type text, VARIADIC spellings text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE names text;
BEGIN
  EXECUTE format('SELECT string_agg(basket, '' | '') FROM itemsets.lines((SELECT itemsets.collect(s::%s, 1) FROM unnest($1) s))', type)
    INTO names USING spellings;
  RETURN names;
END $$;

SET DateStyle = 'German';
SET IntervalStyle = 'iso_8601';
SET TimeZone = 'Asia/Kolkata';
SET extra_float_digits = -10;
\pset format unaligned
\pset tuples_only on
SELECT items_of('int2', '10', '9', '-3', '9');
SELECT items_of('int4', '2147483647', '-2147483648');
SELECT items_of('int8', '9223372036854775807', '-9223372036854775808', '0');
SELECT items_of('numeric', '1.0', '1.00', '10', '9.5', '-2', '-10', '0.000', 'NaN');
SELECT items_of('text', 'b', 'B', 'a ', 'a', '', '10', '9');
SELECT items_of('char(4)', 'ab', 'ab  ', 'a');
SELECT items_of('code', 'y', 'x', 'y');
SELECT items_of('price', '2', '2.001', '1.5');
SELECT items_of('size', 'small', 'large', 'small');
SELECT items_of('uuid', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', 'a0eebc999c0b4ef8bb6d6bb9bd380a11');
SELECT keys_of('numeric', '1.50', '1.5', '1');
SELECT keys_of('uuid', 'a0eebc999c0b4ef8bb6d6bb9bd380a11');
SELECT keys_of('date', '2024-03-01', 'infinity', '0044-03-15 BC');
SELECT keys_of('time', '10:00', '10:00:00.5');
SELECT keys_of('timetz', '10:00+02', '09:00+01');
SELECT keys_of('timestamp', '2024-03-01 10:00', '-infinity');
SELECT keys_of('timestamptz', '2024-03-01 10:00+02', '2024-03-01 08:00Z', '0044-03-15 12:00Z BC');
SELECT keys_of('interval', '1 day', '24 hours', '30 days', '1 month');
SELECT keys_of('receipt', '(north,2024-03-01,7)', '("a,b",2024-03-01,7)', '("",,7)', '(,,7)', '(north,2024-03-01,7)');
SELECT basket, item, utility
FROM itemsets.lines((SELECT itemsets.collect(ROW(n, ROW('x "y"', 1.0 * n)), 'tea') FROM unnest('{1.0, 1.00}'::numeric[]) n));
\pset format aligned
\pset tuples_only off
RESET ALL;

-- A long name is read whole, though it is stored compressed and out of line.
CREATE TABLE long_names AS SELECT repeat('long ', 100000) || n AS name FROM generate_series(1, 2) n;
SELECT count(*) FROM itemsets.lines((SELECT itemsets.collect(name, name) FROM long_names)) JOIN long_names ON basket = name AND item = name;

-- Each utility counts as round(x::numeric, 6).
SELECT setseed(0.75);
CREATE TABLE amounts AS
SELECT row_number() OVER () AS n, x FROM (
  SELECT round(((random() - 0.5) * 10 ^ floor(random() * 16 - 7))::numeric, floor(random() * 12)::int) FROM generate_series(1, 5000)
  UNION ALL SELECT unnest('{0, 0.0000005, -0.0000005, 0.00000049999, 1.0000005, 0.9999995, 1e-30, 1e8, 100000.5, 999999.5, 2.5000005}'::numeric[])
) a (x);
CREATE FUNCTION misread(expression text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE wrong bigint;
BEGIN
  EXECUTE format('SELECT count(*) FROM itemsets.lines((SELECT itemsets.collect(n, 1, %1$s) FROM amounts)) FULL JOIN amounts ON basket::int = n
                  WHERE utility IS DISTINCT FROM round((%1$s)::numeric, 6)', expression) INTO wrong;
  RETURN wrong;
END $$;
SELECT expression, misread(expression)
FROM unnest('{x, x::numeric(200\,100), x::float8, x::float8 / 7, x::real, x::real / 7::real, x::money, x::int8 * 99999, x::int4,
              (x % 30000)::int2, (x % 1000)::price}'::text[]) expression;
SELECT count(*) AS misscaled
FROM unnest('{0.5, 0.9, -3, 0, 1e-7, 0.123456789012345678}'::float8[]) factor,
     itemsets.lines(itemsets.scale((SELECT itemsets.collect(n, 1, x) FROM amounts), factor)) JOIN amounts ON basket::int = n
WHERE utility <> round(round(x, 6) * factor::numeric, 6);

-- It comes back with the very bytes that PostgreSQL would give that number.
SELECT count(*) AS misshapen
FROM generate_series(0, 6) places, itemsets.lines((SELECT itemsets.collect(n, 1, round(x, places)) FROM amounts))
WHERE NOT record_image_eq(ROW(utility), ROW(utility::text::numeric));

-- Whole amounts have the whole range.
SELECT utility FROM itemsets.top_k((SELECT itemsets.collect(n, 1, 333333333333333333.000) FROM generate_series(1, 3) n));
