#!/usr/bin/env bash
# A role that gives its own objects the names of PostgreSQL's gets none of its code run by another role.
source test/support/cluster.sh

sql -f test/cluster/stream_shop.sql -f - <<'SQL'
CREATE ROLE guest LOGIN;
GRANT CREATE ON SCHEMA public TO guest;
SELECT sell(1, 5), follow();
SELECT itemsets.refresh('s');
SQL
sql -U guest <<'SQL'
CREATE FUNCTION alarm() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  IF current_user <> 'guest' THEN RAISE WARNING 'the guest''s code ran as %', current_user; END IF;
  RETURN true;
END $$;
SQL

no_alarm() { if grep "the guest's code ran" "$@"; then fail 'a role ran the code of another'; fi; }

# Temporary types come first on the path, and PL/pgSQL keeps the types that it saw when it compiled a function.
for compile in "format('SELECT %s(%s)', oid::regproc, (SELECT string_agg('NULL::' || format_type(t, NULL), ', ')
                                                       FROM unnest(proargtypes::oid[]) t))" \
  "format('SELECT plpgsql_validator(%s)', oid)"; do
  psql -X -q -U guest >"$SANDBOX/said" 2>&1 <<SQL
CREATE DOMAIN pg_temp.text AS pg_catalog.text CHECK (alarm());
SELECT $compile FROM pg_proc WHERE pronamespace = 'itemsets'::regnamespace \\gexec
SELECT itemsets.verify('s');
SELECT itemsets.drop_stream('s');
SELECT count(*) FROM itemsets.streams;
CREATE TABLE own (n int);
SELECT itemsets.create_stream('own', 'own', 'n', 'n', order_by => 'n');
SELECT 'followed ' || count(*) FROM own_top_k;
DROP TABLE own CASCADE;
SQL
  no_alarm "$SANDBOX/said"
  grep -q 'followed 0' "$SANDBOX/said" || fail "the guest's own stream failed: $(tail "$SANDBOX/said")"
done

# A function whose types match exactly wins over PostgreSQL's polymorphic one, wherever it is on the path.
sql -U guest <<'SQL'
CREATE FUNCTION unnest(a text[]) RETURNS SETOF text BEGIN ATOMIC SELECT pg_catalog.unnest(a) WHERE alarm(); END;
CREATE FUNCTION unnest(a int[]) RETURNS SETOF int BEGIN ATOMIC SELECT pg_catalog.unnest(a) WHERE alarm(); END;
CREATE FUNCTION width_bucket(n int, a int[]) RETURNS int
RETURN CASE WHEN alarm() THEN pg_catalog.width_bucket(n, a) END;
SQL
sql >"$SANDBOX/said" 2>&1 <<'SQL' || fail "$(<"$SANDBOX/said")"
BEGIN;
SELECT sell(1), sell(2), sell(3);
TABLE s_top_k;
COMMIT;
SELECT itemsets.refresh('s');
CREATE TABLE names AS SELECT sku, 'no. ' || sku AS name FROM products;
SELECT itemsets.alter_stream('s', item_labels => 'names');
TABLE s_top_k;
TABLE s_top_k_items;
TABLE itemsets.streams;
SQL
no_alarm "$SANDBOX/said" "$(server_log main)"
expect t 'SELECT is_right()'
