
-- What this script has made is for everyone, whatever the default privileges say. Each function checks its caller.
DO $$
DECLARE
  object text;
BEGIN
  FOR object IN
    SELECT 'EXECUTE ON ROUTINE ' || oid::regprocedure FROM pg_proc
    WHERE pronamespace = 'itemsets'::regnamespace AND proacl IS NOT NULL AND age(xmin) <= 0
    UNION ALL SELECT 'USAGE ON TYPE ' || oid::regtype FROM pg_type
    WHERE typnamespace = 'itemsets'::regnamespace AND typacl IS NOT NULL AND age(xmin) <= 0
    UNION ALL SELECT 'SELECT ON ' || oid::regclass FROM pg_class
    WHERE oid = 'itemsets.streams'::regclass AND age(xmin) <= 0
  LOOP
    EXECUTE format('GRANT %s TO PUBLIC', object);
  END LOOP;
END $$;
