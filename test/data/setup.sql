-- How each file of baskets is cut into batches and windows.
CREATE VIEW workloads (name, batch_baskets, window_size) AS
VALUES ('mushroom', 1000, 3), ('mushroom_negative', 1000, 3), ('chess', 400, 3), ('retail', 10000, 3),
       ('connect', 10000, 3), ('chain', 100000, 6), ('fruithut', 20000, 3),
       ('generated_sparse', 80, 3), ('generated_dense', 100, 3);

CREATE TYPE answer_row AS (period text, rank int, utility numeric, support bigint, items text);

-- Fails unless a query of (period, rank, utility, support, items) gives exactly the rows of a table of answer_row.
CREATE PROCEDURE check_answer(query text, expected regclass) LANGUAGE plpgsql AS $$
DECLARE
  differences text;
BEGIN
  -- A table, since the planner runs nothing in parallel below a CTE or a cursor.
  EXECUTE format('CREATE TEMP TABLE mined (period, rank, utility, support, items) ON COMMIT DROP AS %s', query);
  EXECUTE format($sql$
    WITH found AS (SELECT period::text, rank, utility, support, array_to_string(items, ',') AS items FROM mined),
         wanted AS (SELECT period, rank, utility, support, translate(items, '{}', '') FROM %s)
    SELECT string_agg(left(difference::text, 200), E'\n') FROM (
      (SELECT *, 'not expected' FROM (TABLE found EXCEPT ALL TABLE wanted) extra) UNION ALL
      (SELECT *, 'missing' FROM (TABLE wanted EXCEPT ALL TABLE found) missing)
      ORDER BY 1, 2 LIMIT 10) difference$sql$, expected) INTO differences;
  IF differences IS NOT NULL THEN
    RAISE EXCEPTION 'the answer differs from %', expected USING DETAIL = differences;
  END IF;
END $$;
