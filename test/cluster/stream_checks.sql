-- What the tests that change a shop at random share.
CREATE FUNCTION pick(low int, high int) RETURNS int RETURN low + floor(random() * (high - low + 1))::int;

CREATE PROCEDURE assert_same(shown text, expected text) LANGUAGE plpgsql AS $$
DECLARE
  difference text;
BEGIN
  EXECUTE format('WITH found AS (%s), expected AS (%s)
                  SELECT string_agg(d, E''\n'') FROM (
                    SELECT ''extra '' || e::text FROM (TABLE found EXCEPT ALL TABLE expected) e UNION ALL
                    SELECT ''missing '' || m::text FROM (TABLE expected EXCEPT ALL TABLE found) m) d(d)',
                 shown, expected) INTO difference;
  IF difference IS NOT NULL THEN RAISE E'%:\n%', shown, difference; END IF;
END $$;
