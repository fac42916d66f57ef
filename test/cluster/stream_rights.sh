#!/usr/bin/env bash
# A stream gives no role a right that it lacks, and needs none beyond those documented.
source test/support/tea_shop.sh

# The analyst may read the sales and put triggers on them, and has a schema closed to all others.
admit_analyst() {
  run 'GRANT SELECT, TRIGGER ON sales TO analyst'
  as postgres run 'CREATE SCHEMA lab AUTHORIZATION analyst'
}

shows_no_item() { ! grep -wE 'bun|tea' <<<"$1" || fail 'an item is shown'; }

expect_triggers() { expect "$1" "SELECT count(*) FROM pg_trigger WHERE tgrelid = 'sales'::regclass"; }

case_select_and_trigger_suffice() {
  local create="SELECT itemsets.create_stream('lab.best', 'sales', 'receipt', 'sku', 'pence', 'day')" right
  admit_analyst
  for right in SELECT TRIGGER; do
    run "REVOKE $right ON sales FROM analyst"
    as analyst refused 42501 "$create"
    run "GRANT $right ON sales TO analyst"
  done
  as analyst follow lab.best
  as analyst refresh lab.best
  expect_triggers 3
  # Its triggers fire for a replica's writes too, which only a table's owner can arrange in SQL.
  as postgres with_setting session_replication_role=replica sell 1 1
  as analyst expect 1 'SELECT pending_baskets FROM itemsets.streams'
  as analyst expect_best 'bun + tea|350' lab.best
  as analyst run "SELECT itemsets.suspend('lab.best')" "SELECT itemsets.resume('lab.best')" \
    "SELECT itemsets.alter_stream('lab.best', k => 1)" "SELECT itemsets.rebuild('lab.best')" \
    "SELECT itemsets.drop_stream('lab.best')"
  expect_triggers 0
}

case_code_runs_as_the_owner_whoever_asks() {
  run "CREATE FUNCTION watched(value text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS \$\$ BEGIN
         IF current_user <> 'keeper' THEN RAISE WARNING 'trespass by %', current_user; END IF;
         RETURN value;
       END \$\$" \
    "SELECT itemsets.create_stream('best', 'sales', 'watched(receipt::text)', 'watched(sku)', 'pence',
       'watched(day::text)', filter => \$\$watched(sku) <> ''\$\$, group_by => \$\$watched('all')\$\$,
       min_size => 2)"
  local said
  said=$(as postgres attempt BEGIN "$(sale 1 1)" 'TABLE best_top_k' 'TABLE best_top_k_items' 'TABLE best_events' \
    'TABLE itemsets.streams' "SELECT itemsets.stream_baskets('best')" COMMIT "SELECT itemsets.refresh('best')" \
    "SELECT itemsets.verify('best')" "SELECT itemsets.alter_stream('best', k => 3)" \
    "SELECT itemsets.suspend('best')" "SELECT itemsets.resume('best')" "SELECT itemsets.rebuild('best')")
  lacks ERROR "$said"
  lacks trespass "$said"
  has 'bun + tea' "$said"
  sell 2 1
  await 'SELECT pending_baskets = 0 FROM itemsets.streams'
  lacks trespass "$(<"$(server_log main)")"
}

case_a_strangers_view_gives_nothing() {
  sell 1 1
  follow best
  refresh best
  run 'DROP VIEW best_events' 'GRANT CREATE ON SCHEMA public TO stranger'
  local relation
  for relation in _best_stream _best_lines best_top_k itemsets.stream_log itemsets.stream_store; do
    as stranger refused 42501 "TABLE $relation"
    as stranger refused 42501 "CREATE TEMP VIEW spy AS TABLE $relation; TABLE spy"
  done
  as stranger run 'CREATE VIEW best_events AS TABLE _best_stream'
  as stranger expect 0 'SELECT count(*) FROM itemsets.streams'
  # The owner may be refused here, but must not take the view for the stream's own.
  attempt "SELECT itemsets.rebuild('best')" "SELECT itemsets.alter_stream('best', k => 2)" >/dev/null
  as stranger refused 42501 'TABLE best_events'
  as stranger expect 0 'SELECT count(*) FROM itemsets.streams'
  expect_best 'bun + tea|350'
}

case_a_strangers_copy_of_the_definition_gives_nothing() {
  sell 1 1
  follow best
  refresh best
  as postgres run 'CREATE SCHEMA den AUTHORIZATION stranger'
  # All of this is in the catalog, for anyone to read.
  pg_dump --schema-only --no-owner --no-privileges --table='*best*' |
    sed -E 's/public\.(_?best)/den.\1/g' | as stranger psql -X -q >/dev/null 2>&1
  as stranger expect t "SELECT to_regclass('den._best_lines') IS NOT NULL"
  shows_no_item "$(as stranger attempt 'TABLE den._best_lines' 'TABLE den._best_stream' "SELECT itemsets.refresh('den.best')" \
    'TABLE den.best_top_k' 'TABLE den.best_top_k_history' 'TABLE itemsets.streams' \
    "SELECT * FROM itemsets.lines(itemsets.stream_baskets('den.best'))")"
  attempt "SELECT itemsets.drop_stream('den.best')" >/dev/null
  expect 0 "SELECT pending_baskets FROM itemsets.streams WHERE stream_schema = 'public'"
  expect_best 'bun + tea|350'
}

case_a_strangers_trigger_counts_for_nothing() {
  sell 1 1
  follow best
  refresh best
  as postgres run 'CREATE SCHEMA den AUTHORIZATION stranger'
  as stranger run 'CREATE TABLE den.sales (id serial, receipt int, sku text, pence int, day int)'
  as stranger sql <<'SQL'
SELECT replace(pg_get_triggerdef(oid), ' ON public.sales ', ' ON den.sales ')
FROM pg_trigger WHERE tgrelid = 'public.sales'::regclass \gexec
SQL
  as stranger with_setting search_path=den expect_triggers 3
  as stranger with_setting search_path=den run "$(sale 2 1)" 'UPDATE sales SET pence = 1' 'TRUNCATE sales'
  expect 0 'SELECT pending_baskets FROM itemsets.streams'
  expect_best 'bun + tea|350'
}

case_a_strangers_dump_holds_no_history() {
  follow best
  trade_and_purge
  dumped_rows() { pg_dump --data-only --inserts --exclude-schema=public --extension=pg_itemsets | grep -c ^INSERT || true; }
  (($(dumped_rows) > 0)) || fail "the owner's dump has no history"
  (($(as stranger dumped_rows) == 0)) || fail "a stranger's dump has the history"
  as stranger refused 42501 'TABLE _best_dump'
}

case_the_databases_owner_dumps_no_history_of_a_closed_table() {
  run 'GRANT CREATE ON SCHEMA public TO analyst' 'DROP TABLE sales'
  as analyst create_sales
  as analyst follow best
  as analyst trade_and_purge
  local -r all='BEGIN READ ONLY; SELECT count(*) > 0 FROM itemsets.stream_dump' own='BEGIN READ ONLY; TABLE _best_dump'
  expect f "$all"
  refused 42501 "$own"
  as analyst run 'GRANT SELECT ON sales TO keeper'
  expect t "$all"
  run "$own"
  as analyst run 'ALTER TABLE sales ENABLE ROW LEVEL SECURITY'
  expect f "$all"
  refused 42501 "$own"
}

case_no_function_serves_a_stranger() {
  sell 1 1
  follow best
  refresh best
  local said
  said=$(as stranger psql -X -q -A -t 2>&1 <<'SQL'
SELECT format('SELECT %s(%s)', oid::regproc, (
  SELECT string_agg(format('%L::%s', CASE WHEN type IN ('oid', 'regclass', 'bigint') THEN '_best_stream'::regclass::oid::text
                                          WHEN type = 'text' THEN 'best' END, type), ', ')
  FROM unnest(proargtypes::oid[]) id, format_type(id, NULL) type))
FROM pg_proc WHERE pronamespace = 'itemsets'::regnamespace \gexec
SELECT 'still connected';
SQL
  )
  has 'still connected' "$said"
  shows_no_item "$said"
  expect 'f|0' 'SELECT suspended, pending_baskets FROM itemsets.streams'
  expect_best 'bun + tea|350'
}

case_an_error_shows_a_reader_no_value() {
  run "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'id', 'sku::int', 'day')" \
    'GRANT SELECT ON best_top_k TO stranger' \
    "INSERT INTO sales (receipt, sku, day) VALUES (1, 'private note', 1)"
  has 'private note' "$(attempt 'TABLE best_top_k')"
  await 'SELECT last_error IS NOT NULL FROM itemsets.streams'
  local said
  said=$(as stranger attempt '\set VERBOSITY verbose' 'TABLE itemsets.streams' 'TABLE best_top_k')
  has ERROR "$said"
  lacks 'private note' "$said"
}

case_a_notice_or_debug_setting_shows_a_reader_no_value() {
  run "CREATE FUNCTION chatty(value text) RETURNS text IMMUTABLE LANGUAGE plpgsql
       AS \$\$ BEGIN RAISE DEBUG 'saw %', value; RETURN value; END \$\$" "$(sale 1 1)" \
    "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'chatty(sku)', 'pence', 'day', k => 1,
                                   refresh => 'manual')" 'GRANT SELECT ON best_top_k TO stranger'
  refresh best
  run "INSERT INTO sales (receipt, sku, pence, day) VALUES (123456789, 'private note', 1, 1)"
  local said
  said=$(as stranger attempt 'SET client_min_messages = debug5' 'SET debug_print_parse = on' \
    'SET debug_print_rewritten = on' 'SET debug_print_plan = on' 'SET debug_pretty_print = off' \
    'TABLE best_top_k' 'EXPLAIN (ANALYZE, VERBOSE) TABLE best_top_k' 'TABLE itemsets.streams')
  has 'bun + tea' "$said"
  lacks 'private note' "$said"
  lacks 123456789 "$said"
  # A plan shows a constant as its bytes, signed or not.
  ! tr -s '\n\t ' ' ' <<<"$said" | grep -E ' 21 (-51|205) 91 7 ' >/dev/null || fail 'a plan shows the key'
}

case_an_owner_who_loses_select_sees_nothing() {
  admit_analyst
  sell 1 1
  as analyst follow lab.best
  as analyst refresh lab.best
  run 'REVOKE SELECT ON sales FROM analyst'
  local query
  for query in 'TABLE lab.best_'{top_k,top_k_items,stats,events} 'TABLE lab._best_lines' \
    "SELECT itemsets."{stream_baskets,verify}"('lab.best')"; do
    as analyst refused 42501 "$query"
  done
  sell 2 1
  as analyst refused 42501 "SELECT itemsets.refresh('lab.best')"
  as analyst refused 42501 'TABLE lab.best_top_k_history'
  run 'GRANT SELECT ON sales TO analyst'
  as analyst expect_best 'bun + tea|700' lab.best
}

case_a_tables_owner_removes_anothers_stream() {
  admit_analyst
  as analyst follow lab.best
  as analyst run 'CREATE VIEW lab.built_on_it AS TABLE lab.best_top_k'
  as stranger refused 42501 "SELECT itemsets.drop_stream('lab.best', cascade => true)"
  run "SELECT itemsets.drop_stream('lab.best', cascade => true)"
  expect_triggers 0
  as analyst expect 0 'SELECT count(*) FROM itemsets.streams'
  run 'ALTER TABLE sales ALTER pence TYPE bigint' 'DROP TABLE sales'
}

# expect_working_shop_after STATEMENT...: a superuser runs them before there is an extension.
expect_working_shop_after() {
  empty_database other
  local -x PGDATABASE=other
  as postgres run "$@" 'CREATE EXTENSION pg_itemsets'
  create_sales
  follow best "refresh => 'background'"
  as stranger expect 0 "SELECT count(*) FROM pg_class WHERE relname ~ 'best|^stream_(log|store)$' AND relkind <> 'i'
                        AND has_table_privilege(oid, 'SELECT, INSERT, UPDATE, DELETE, TRIGGER')"
  run 'GRANT INSERT ON sales TO stranger' 'GRANT USAGE ON sales_id_seq TO stranger' 'GRANT SELECT ON best_top_k TO analyst'
  as stranger sell 1 1
  as analyst expect_best 'bun + tea|350'
  await 'SELECT pending_baskets = 0 FROM itemsets.streams'
  expect t "SELECT itemsets.verify('best')"
  run "SELECT itemsets.drop_stream('best')"
}

case_hardened_default_privileges() {
  expect_working_shop_after \
    'ALTER DEFAULT PRIVILEGES FOR ROLE postgres, keeper REVOKE '{'EXECUTE ON FUNCTIONS','USAGE ON TYPES'}' FROM PUBLIC'
}

case_generous_default_privileges() {
  expect_working_shop_after 'ALTER DEFAULT PRIVILEGES FOR ROLE postgres, keeper GRANT ALL ON TABLES TO PUBLIC'
}

case_another_table_access_method() {
  expect_working_shop_after 'CREATE ACCESS METHOD pile TYPE TABLE HANDLER heap_tableam_handler' \
    'ALTER DATABASE other SET default_table_access_method = pile' 'SET default_table_access_method = pile'
}

case_stream_baskets_runs_nothing_as_its_caller() {
  run "CREATE FUNCTION who() RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS
       'BEGIN IF current_user <> ''keeper'' THEN RAISE ''runs as %'', current_user; END IF; RETURN true; END'" \
    'CREATE VIEW sold AS SELECT * FROM sales WHERE who()' "$(sale 1 1)" \
    "SELECT itemsets.create_stream('best', 'sold', 'receipt', 'sku', 'pence', 'day', basket_columns => '{sales.receipt}')"
  as postgres expect 2 "SELECT count(*) FROM itemsets.lines(itemsets.stream_baskets('best'))"
  as stranger refused 42501 "SELECT itemsets.stream_baskets('best')"
}

case_the_list_of_streams_survives_their_dropping() {
  for _ in {1..40}; do
    echo "SELECT itemsets.create_stream('brief', 'sales', 'receipt', 'sku', order_by => 'day', refresh => 'manual');"
    echo "SELECT itemsets.drop_stream('brief');"
  done | sql >/dev/null &
  local churning=$!
  for _ in {1..1500}; do echo 'SELECT name, views FROM itemsets.streams;'; done | as stranger sql | diff /dev/null -
  wait "$churning"
}

run_cases
