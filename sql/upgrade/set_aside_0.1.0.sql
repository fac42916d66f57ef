\echo Use "ALTER EXTENSION pg_itemsets UPDATE" to load this file. \quit

-- Moves all that 0.1.0's streams are made of to a schema of its own, which goes at the end of the update.

-- The schema itemsets is not to be trusted until it has been checked.
SET LOCAL search_path = pg_catalog, pg_temp;

DROP EVENT TRIGGER IF EXISTS itemsets_after_drop;
DROP EVENT TRIGGER IF EXISTS itemsets_after_alter;
CREATE SCHEMA itemsets_0_1;

CREATE FUNCTION itemsets_0_1.lock_together(oid[]) RETURNS void
  AS 'MODULE_PATHNAME', 'itemsets_lock_together' LANGUAGE C STRICT;
SELECT itemsets_0_1.lock_together(ARRAY(
  SELECT tgrelid FROM pg_trigger WHERE tgfoid = 'itemsets._capture'::regproc AND tgparentid = 0
  UNION SELECT ev_class FROM pg_depend JOIN pg_rewrite r ON (classid, objid) = (r.tableoid, r.oid)
  WHERE (refclassid, refobjid) = ('pg_proc'::regclass, 'itemsets._read'::regproc)
  UNION SELECT oid FROM pg_class WHERE relnamespace = 'itemsets'::regnamespace AND relkind IN ('r', 'v', 'm')));

ALTER EXTENSION pg_itemsets DROP TABLE itemsets.stream_definitions;
ALTER EXTENSION pg_itemsets DROP TABLE itemsets.stream_progress;
ALTER EXTENSION pg_itemsets DROP TABLE itemsets.stream_answers;

DO $$
DECLARE
  object text;
BEGIN
  FOR object IN
    SELECT 'FUNCTION ' || oid::regprocedure FROM pg_proc
    WHERE pronamespace = 'itemsets'::regnamespace AND (proname ^@ '_' OR proname IN ('create_stream', 'alter_stream'))
      AND 'internal'::regtype <> ALL (proargtypes)  -- those of the aggregates
      AND oid IN (SELECT objid FROM pg_depend WHERE (classid, deptype) = ('pg_proc'::regclass, 'e'))
    UNION ALL
    SELECT CASE relkind WHEN 'c' THEN 'TYPE ' ELSE 'TABLE ' END || oid::regclass FROM pg_class
    WHERE relnamespace = 'itemsets'::regnamespace AND relkind IN ('r', 'v', 'm', 'c')
      AND relname ~ '^stream_(definitions|progress|answers|states|batches|log|\d+_key|\d+_lines)$|^_(ranked|split|statistics|timeline|batch|slide|changes|since|part)$'
  LOOP
    EXECUTE format('ALTER %s SET SCHEMA itemsets_0_1', object);
  END LOOP;
END $$;

