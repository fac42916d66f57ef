#!/usr/bin/env bash
# The extension is not installed where an ordinary role could replace or shadow its objects.
source test/support/cluster.sh

sql -c 'CREATE ROLE manager'
createdb --owner manager bare
export PGDATABASE=bare

# refused_after SETUP: all of it is rolled back.
refused_after() { refused 42501 "$1; RESET ROLE; CREATE EXTENSION pg_itemsets"; }

refused_after 'SET ROLE manager; CREATE SCHEMA itemsets'
refused_after 'CREATE SCHEMA itemsets AUTHORIZATION pg_database_owner'
refused_after 'CREATE SCHEMA itemsets; GRANT CREATE ON SCHEMA itemsets TO manager'
refused_after 'CREATE SCHEMA itemsets; GRANT CREATE ON SCHEMA itemsets TO PUBLIC'

# Taking the schema over does not make its contents safe.
for owner in manager pg_database_owner; do
  for object in 'TABLE itemsets.t ()' 'DOMAIN itemsets.d AS int' 'FUNCTION itemsets.f() RETURNS int RETURN 1' \
    'OPERATOR itemsets.=== (LEFTARG = int, RIGHTARG = int, FUNCTION = int4eq)' 'COLLATION itemsets.c FROM "C"'; do
    refused_after "CREATE SCHEMA itemsets AUTHORIZATION $owner; SET ROLE $owner; CREATE $object;
                   RESET ROLE; ALTER SCHEMA itemsets OWNER TO postgres"
  done
done

# The check itself calls nothing that it finds there.
refused_after "SET ROLE manager; CREATE SCHEMA itemsets;
  CREATE FUNCTION itemsets.trap(name, text) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RAISE division_by_zero; END';
  CREATE FUNCTION itemsets.format(text, name) RETURNS text RETURN itemsets.trap('', '')::text;
  CREATE FUNCTION itemsets.trap(oid, regnamespace) RETURNS boolean RETURN itemsets.trap(''::name, '');
  CREATE OPERATOR itemsets.= (LEFTARG = oid, RIGHTARG = regnamespace, FUNCTION = itemsets.trap)"

# A schema that superusers made ready will do, as in a restore.
sql -c 'CREATE ROLE admin SUPERUSER' -c 'CREATE SCHEMA itemsets AUTHORIZATION admin' \
  -c 'GRANT USAGE ON SCHEMA itemsets TO manager' -c 'CREATE TABLE itemsets.notes ()' -c 'CREATE EXTENSION pg_itemsets'
expect t "SELECT has_schema_privilege('public', 'itemsets', 'USAGE')"
