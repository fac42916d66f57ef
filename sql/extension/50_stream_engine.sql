
-- Streams: what their objects refer to, and where they store. docs/stream-design.md explains the whole.

CREATE FUNCTION itemsets._wrapper() RETURNS fdw_handler AS 'MODULE_PATHNAME', 'itemsets_wrapper' LANGUAGE C;
CREATE FUNCTION itemsets._check_options(text[], oid) RETURNS void
  AS 'MODULE_PATHNAME', 'itemsets_check_options' LANGUAGE C STRICT;
CREATE FOREIGN DATA WRAPPER itemsets HANDLER itemsets._wrapper VALIDATOR itemsets._check_options;
CREATE SERVER itemsets FOREIGN DATA WRAPPER itemsets;
GRANT USAGE ON FOREIGN SERVER itemsets TO PUBLIC;

-- Says which view a scan is for. It also keeps the query out of parallel mode, where a read could set no savepoint.
CREATE FUNCTION itemsets._shows(boolean) RETURNS boolean
  AS 'MODULE_PATHNAME', 'itemsets_shows' LANGUAGE C STABLE PARALLEL UNSAFE;

-- Returns its argument, which is about to be read as a date, and notes a word in it such as "now".
CREATE FUNCTION itemsets._find_clock(anyelement) RETURNS anyelement
  AS 'MODULE_PATHNAME', 'itemsets_find_clock' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;

-- How a trigger names its stream. src/capture/new_triggers.cpp says why a regclass will not do.
CREATE TYPE itemsets.stream_ref;
CREATE FUNCTION itemsets._stream_ref_in(cstring) RETURNS itemsets.stream_ref
  AS '$libdir/pg_itemsets_capture', 'itemsets_stream_ref_in' LANGUAGE C STABLE STRICT;
CREATE FUNCTION itemsets._stream_ref_out(itemsets.stream_ref) RETURNS cstring
  AS '$libdir/pg_itemsets_capture', 'itemsets_stream_ref_out' LANGUAGE C STABLE STRICT;
CREATE TYPE itemsets.stream_ref (INPUT = itemsets._stream_ref_in, OUTPUT = itemsets._stream_ref_out, LIKE = oid);

CREATE FUNCTION itemsets._note(itemsets.stream_ref, VARIADIC "any") RETURNS boolean
  AS '$libdir/pg_itemsets_capture', 'itemsets_note' LANGUAGE C;
-- The condition, which calls _note, never lets a trigger get this far.
CREATE FUNCTION itemsets._capture() RETURNS trigger
  AS '$libdir/pg_itemsets_capture', 'itemsets_no_row' LANGUAGE C;

-- Only C++ reads and writes these two. They are not dumped, and their rows are not published.
CREATE TABLE itemsets.stream_store (
  stream oid NOT NULL, shelf smallint NOT NULL, slot bigint NOT NULL, "group" bigint NOT NULL, record bytea NOT NULL)
  USING heap;
CREATE INDEX ON itemsets.stream_store (stream, shelf, slot, "group");
ALTER TABLE itemsets.stream_store ALTER record SET STORAGE EXTERNAL;

-- Commits write here, so nothing may lock it exclusively: not even VACUUM, to shorten it.
CREATE TABLE itemsets.stream_log (stream oid NOT NULL, writer bigint NOT NULL, source oid NOT NULL, keys bytea NOT NULL)
  USING heap WITH (vacuum_truncate = false, toast.vacuum_truncate = false);
CREATE INDEX ON itemsets.stream_log (stream);
ALTER TABLE itemsets.stream_log ALTER keys SET STORAGE EXTERNAL;

-- History passes through this one, into a dump and out of it. Each stream has a table like it, for a dump of one schema.
CREATE FUNCTION itemsets._dump_methods(internal) RETURNS table_am_handler
  AS 'MODULE_PATHNAME', 'itemsets_dump_methods' LANGUAGE C;
CREATE ACCESS METHOD itemsets_dump TYPE TABLE HANDLER itemsets._dump_methods;
CREATE TABLE itemsets.stream_dump (stream text, shelf smallint, slot bigint, "group" bigint, record bytea)
  USING itemsets_dump;
SELECT pg_catalog.pg_extension_config_dump('itemsets.stream_dump', '');

-- A new subscription copies the private tables, although their rows describe the publisher.
CREATE FUNCTION itemsets._discard() RETURNS trigger
  AS '$libdir/pg_itemsets_capture', 'itemsets_no_row' LANGUAGE C;
CREATE TRIGGER discard BEFORE INSERT ON itemsets.stream_store FOR EACH ROW EXECUTE FUNCTION itemsets._discard();
CREATE TRIGGER discard BEFORE INSERT ON itemsets.stream_log FOR EACH ROW EXECUTE FUNCTION itemsets._discard();
ALTER TABLE itemsets.stream_store ENABLE ALWAYS TRIGGER discard;
ALTER TABLE itemsets.stream_log ENABLE ALWAYS TRIGGER discard;

DO $$ BEGIN
  EXECUTE (SELECT format('REVOKE ALL ON itemsets.stream_store, itemsets.stream_log, itemsets.stream_dump FROM PUBLIC %s',
                         string_agg(DISTINCT ', ' || grantee::regrole, ''))
           FROM pg_class, aclexplode(relacl)
           WHERE oid = 'itemsets.stream_dump'::regclass AND grantee NOT IN (0, relowner));
END $$;
GRANT SELECT, INSERT ON itemsets.stream_dump TO PUBLIC;

CREATE FUNCTION itemsets._after_drop() RETURNS event_trigger AS 'MODULE_PATHNAME', 'itemsets_after_drop' LANGUAGE C;
CREATE EVENT TRIGGER itemsets_after_drop ON sql_drop EXECUTE FUNCTION itemsets._after_drop();
ALTER EVENT TRIGGER itemsets_after_drop ENABLE ALWAYS;

CREATE FUNCTION itemsets._after_command() RETURNS event_trigger
  AS 'MODULE_PATHNAME', 'itemsets_after_command' LANGUAGE C;
CREATE EVENT TRIGGER itemsets_after_command ON ddl_command_end
  WHEN TAG IN ('ALTER VIEW', 'ALTER TABLE', 'ALTER SCHEMA', 'REVOKE',
               'CREATE PUBLICATION', 'ALTER PUBLICATION', 'CREATE FOREIGN TABLE')
  EXECUTE FUNCTION itemsets._after_command();
ALTER EVENT TRIGGER itemsets_after_command ENABLE ALWAYS;

CREATE FUNCTION itemsets._after_table() RETURNS event_trigger
  AS '$libdir/pg_itemsets_capture', 'itemsets_after_table' LANGUAGE C;
CREATE EVENT TRIGGER itemsets_after_table ON ddl_command_end WHEN TAG IN ('CREATE TABLE', 'ALTER TABLE')
  EXECUTE FUNCTION itemsets._after_table();
ALTER EVENT TRIGGER itemsets_after_table ENABLE ALWAYS;

CREATE FUNCTION itemsets._before_alter() RETURNS event_trigger AS 'MODULE_PATHNAME', 'itemsets_before_alter' LANGUAGE C;
CREATE EVENT TRIGGER itemsets_before_alter ON ddl_command_start WHEN TAG IN ('ALTER TABLE')
  EXECUTE FUNCTION itemsets._before_alter();

CREATE FUNCTION itemsets._streams() RETURNS SETOF record
  AS 'MODULE_PATHNAME', 'itemsets_list_streams' LANGUAGE C STABLE ROWS 10;
CREATE FUNCTION itemsets._measure(stream_schema text, name text, "column" text) RETURNS text
  AS 'MODULE_PATHNAME', 'itemsets_measure_stream' LANGUAGE C STABLE STRICT;
