\echo Use "CREATE EXTENSION pg_itemsets" to load this file. \quit

-- The schema may have been there before. Whoever controls it can replace or shadow what superusers call.
DO $$
DECLARE
  -- The script's path begins with the very schema that is in doubt.
  script_path text := pg_catalog.current_setting('search_path');
  home oid;
  superusers oid[];
  problem text;
BEGIN
  PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
  home := 'itemsets'::regnamespace;
  superusers := ARRAY(SELECT oid FROM pg_roles WHERE rolsuper);
  problem := coalesce(
    (SELECT format('It is owned by %s.', nspowner::regrole)
     FROM pg_namespace WHERE oid = home AND nspowner <> ALL (superusers)),
    (SELECT format('%s may create objects in it.', CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
     FROM pg_namespace, aclexplode(nspacl)
     WHERE oid = home AND privilege_type = 'CREATE' AND grantee <> ALL (superusers) LIMIT 1),
    -- Not pg_shdepend, which leaves out what pg_database_owner owns.
    (SELECT format('It holds %s, which is owned by %s.', pg_describe_object(tableoid, oid, 0), owner::regrole)
     FROM (SELECT tableoid, oid, relnamespace AS namespace, relowner AS owner FROM pg_class
           UNION ALL SELECT tableoid, oid, typnamespace, typowner FROM pg_type
           UNION ALL SELECT tableoid, oid, pronamespace, proowner FROM pg_proc
           UNION ALL SELECT tableoid, oid, oprnamespace, oprowner FROM pg_operator
           UNION ALL SELECT tableoid, oid, opcnamespace, opcowner FROM pg_opclass
           UNION ALL SELECT tableoid, oid, opfnamespace, opfowner FROM pg_opfamily
           UNION ALL SELECT tableoid, oid, collnamespace, collowner FROM pg_collation
           UNION ALL SELECT tableoid, oid, connamespace, conowner FROM pg_conversion
           UNION ALL SELECT tableoid, oid, cfgnamespace, cfgowner FROM pg_ts_config
           UNION ALL SELECT tableoid, oid, dictnamespace, dictowner FROM pg_ts_dict
           UNION ALL SELECT tableoid, oid, stxnamespace, stxowner FROM pg_statistic_ext) object
     WHERE namespace = home AND owner <> ALL (superusers) LIMIT 1));
  IF problem IS NOT NULL THEN
    RAISE insufficient_privilege USING
      MESSAGE = 'schema "itemsets" must be controlled by superusers alone', DETAIL = problem,
      HINT = 'Give the schema to a superuser, revoke CREATE on it, and remove what others own in it.';
  END IF;
  PERFORM set_config('search_path', script_path, true);
END $$;
