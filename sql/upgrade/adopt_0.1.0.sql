
-- Makes each stream of 0.1.0 anew, under the views that it has, and drops what was set aside.

-- What an update script makes would belong to the extension, and pg_dump would leave it out.
CREATE FUNCTION itemsets_0_1.outside_extension(command text) RETURNS void
  AS 'MODULE_PATHNAME', 'itemsets_outside_extension' LANGUAGE C STRICT;
CREATE FUNCTION itemsets_0_1.adopt(itemsets_0_1.stream_definitions, owner oid, schema oid, lines oid, views oid[])
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_adopt_stream' LANGUAGE C;

-- Each of the owner's views reads one column of the stream's key.
CREATE VIEW itemsets_0_1.views AS
SELECT DISTINCT ON (id, a.attnum)
  substring(key.relname FROM '\d+')::bigint AS id, a.attname AS ending, v.oid AS view, v.relnamespace, r.oid AS rule
FROM pg_class key
JOIN pg_attribute a ON a.attrelid = key.oid
JOIN pg_depend d ON (d.refclassid, d.refobjid, d.refobjsubid) = (key.tableoid, key.oid, a.attnum)
JOIN pg_rewrite r ON (r.tableoid, r.oid) = (d.classid, d.objid)
JOIN pg_class v ON (v.oid, v.relowner, v.relkind, v.relpersistence) = (r.ev_class, key.relowner, 'v', 'p')
WHERE (key.relnamespace, key.relkind) = ('itemsets_0_1'::regnamespace, 'm')
ORDER BY id, a.attnum, v.oid;

CREATE FUNCTION itemsets_0_1.adopt_all() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  s itemsets_0_1.stream_definitions;
  key regclass;
  home regnamespace;
  command text;
BEGIN
  FOR s IN SELECT * FROM itemsets_0_1.stream_definitions ORDER BY stream_schema, name LOOP
    key := to_regclass(format('itemsets_0_1.stream_%s_key', s.id));
    home := coalesce((SELECT relnamespace FROM itemsets_0_1.views WHERE id = s.id ORDER BY ending <> 'top_k', ending LIMIT 1),
                     to_regnamespace(quote_ident(s.stream_schema)));
    CONTINUE WHEN key IS NULL OR home IS NULL;
    -- It had no effect, and is now refused.
    IF s.min_utility < 0 THEN s.min_utility := NULL; END IF;
    IF NOT s.suspended THEN
      SELECT min(refobjid::regclass::text) INTO s.item_labels
      FROM itemsets_0_1.views JOIN pg_depend ON (classid, objid, refclassid) = ('pg_rewrite'::regclass, rule, 'pg_class'::regclass)
      WHERE id = s.id AND refobjid NOT IN (view, key);
    END IF;
    PERFORM itemsets_0_1.adopt(s, relowner, home, to_regclass(format('itemsets_0_1.stream_%s_lines', s.id)), ARRAY(
              SELECT view FROM pg_attribute LEFT JOIN itemsets_0_1.views ON (id, ending) = (s.id, attname)
              WHERE attrelid = key AND attnum > 0 ORDER BY attnum))
    FROM pg_class WHERE oid = key;
    BEGIN
      PERFORM itemsets.resume(format('%s.%I', home, s.name)) WHERE NOT s.suspended;
    EXCEPTION WHEN OTHERS THEN
      RAISE WARNING 'stream %.% is suspended: %', home, s.name, SQLERRM
      USING HINT = 'Mend it with itemsets.alter_stream, and call itemsets.resume.';
    END;
  END LOOP;

  FOR command IN
    -- Views that were restored without their stream's rows.
    SELECT 'DROP VIEW ' || view::regclass FROM itemsets_0_1.views
    UNION ALL
    -- Two functions have gained an argument. They keep their grants.
    SELECT format('REVOKE ALL ON FUNCTION itemsets.%I FROM PUBLIC;', proname) || coalesce((
      SELECT string_agg(format('GRANT ALL ON FUNCTION itemsets.%I TO %s', proname,
                               CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END), ';')
      FROM aclexplode(proacl)), '')
    FROM pg_proc
    WHERE pronamespace = 'itemsets_0_1'::regnamespace AND proname IN ('create_stream', 'alter_stream') AND proacl IS NOT NULL
  LOOP
    EXECUTE command;
  END LOOP;
END $$;

SELECT itemsets_0_1.outside_extension('SELECT itemsets_0_1.adopt_all()');

-- Without CASCADE, so that nothing of a user's goes unseen.
DROP FUNCTION itemsets_0_1.create_stream, itemsets_0_1.alter_stream;
DROP SCHEMA itemsets_0_1 CASCADE;
