#!/usr/bin/env bash
# Every ordinary way to dump and restore gives a working stream with the right sales.
source test/support/tea_shop.sh

dump=$SANDBOX/dump

# Its history cannot be computed again, and a sale is pending.
open_shop() {
  rm -rf "$dump"
  follow best
  run 'GRANT SELECT ON best_top_k TO analyst'
  trade_and_purge
  past=$(past_windows)
  sell 20 12
}

expect_working_stream() {
  expect '1|3' "SELECT count(*), (SELECT count(*) FROM pg_trigger WHERE tgrelid = 'sales'::regclass) FROM itemsets.streams"
  expect_best $'bun + tea|350\njam + scone|14'
  refresh best
  sell 21 12
  expect 1 'SELECT pending_baskets FROM itemsets.streams'
  expect_best $'bun + tea|700\njam + scone|14'
  refresh best
  expect t "SELECT itemsets.verify('best')"
}

expect_past() { [[ $(past_windows) == "$past" ]] || fail "the history changed: $(diff <(echo "$past") <(past_windows))"; }

expect_whole_copy() {
  local -x PGDATABASE=${1:-copy}
  expect_past
  as analyst expect 2 'SELECT count(*) FROM best_top_k'
  expect_working_stream
  expect_past
}

# restore_as_owner DATABASE [OPTION...]: the extension is there already, and its schema is a superuser's.
restore_as_owner() {
  local errors
  errors=$(pg_restore --no-comments --dbname="$1" "${@:2}" 2>&1 | grep ': error: ' || true)
  ! grep -vE '^$|schema "?itemsets\b' <<<"$errors" || fail 'the restore failed'
}

restore_as_superuser() { as postgres pg_restore --exit-on-error --dbname=copy "$@"; }

case_the_owner_dumps_and_restores() {
  open_shop
  extended_database copy
  pg_dump --format=custom | restore_as_owner copy
  expect_whole_copy
}

case_plain_text_with_inserts() {
  open_shop
  empty_database copy
  pg_dump --column-inserts | as postgres within copy sql >/dev/null
  expect_whole_copy
}

case_parallel() {
  open_shop
  empty_database copy
  pg_dump --format=directory --jobs=3 --file="$dump"
  restore_as_superuser --jobs=3 "$dump"
  expect_whole_copy
}

case_a_copy_of_a_copy_that_nobody_has_read() {
  open_shop
  empty_database between
  empty_database copy
  pg_dump | as postgres within between sql >/dev/null
  pg_dump --format=custom between | restore_as_superuser --single-transaction
  expect_whole_copy
}

case_clean_over_the_same_migration() {
  open_shop
  extended_database copy
  within copy create_sales
  within copy follow best
  within copy sell 99 30
  within copy refresh best
  pg_dump --format=custom | restore_as_superuser --clean --if-exists
  expect_whole_copy
}

case_clean_over_its_own_later_self() {
  open_shop
  pg_dump --format=custom --file="$dump"
  sell 99 30
  refresh best
  as postgres pg_restore --exit-on-error --clean --dbname="$PGDATABASE" "$dump"
  expect_whole_copy "$PGDATABASE"
}

case_schema_then_data() {
  open_shop
  extended_database copy
  pg_dump --schema-only --format=custom | restore_as_owner copy
  within copy refresh best
  pg_dump --data-only --format=custom | restore_as_owner copy
  expect_whole_copy
}

case_schema_then_data_with_triggers_disabled() {
  open_shop
  empty_database copy
  pg_dump --format=custom --file="$dump"
  restore_as_superuser --schema-only "$dump"
  within copy refresh best
  restore_as_superuser --data-only --disable-triggers "$dump"
  within copy expect_best $'bun + tea|350\njam + scone|14'
  within copy run "SELECT itemsets.rebuild('best')"
  expect_whole_copy
}

case_section_by_section() {
  open_shop
  empty_database copy
  local section
  for section in pre-data data post-data; do pg_dump --format=custom --section=$section | restore_as_superuser; done
  expect_whole_copy
}

case_data_reloaded_after_truncating_everything() {
  open_shop
  pg_dump --data-only --file="$dump"
  sell 99 12
  refresh best
  as postgres sql <<<"SELECT format('TRUNCATE %I.%I', schemaname, tablename) FROM pg_tables
                      WHERE schemaname IN ('public', 'itemsets') \\gexec"
  expect_best ''
  sql --file="$dump" >/dev/null
  expect_whole_copy "$PGDATABASE"
}

case_to_another_owner() {
  open_shop
  extended_database copy
  within copy run 'GRANT CREATE ON SCHEMA public TO analyst' 'GRANT CREATE ON DATABASE copy TO analyst'
  pg_dump --format=custom | as analyst restore_as_owner copy --no-owner --no-privileges
  as analyst within copy expect analyst 'SELECT owner FROM itemsets.streams'
  as analyst expect_whole_copy
}

case_a_template() {
  open_shop
  as postgres createdb --template="$PGDATABASE" --owner=keeper copy
  expect_whole_copy
}

move_north() {
  run 'CREATE SCHEMA north' 'ALTER TABLE sales SET SCHEMA north' 'GRANT USAGE ON SCHEMA north TO analyst'
  PGOPTIONS+=' -c search_path=north'
}

case_one_schema() {
  move_north
  open_shop
  local option
  for option in --format=custom --rows-per-insert=2 --jobs=2; do
    extended_database copy
    rm -rf "$dump"
    pg_dump --format=directory --schema=north --file="$dump" "$option"
    restore_as_owner copy --jobs=2 "$dump"
    expect_whole_copy
    dropdb --force copy
  done
}

case_one_schema_out_of_a_whole_dump() {
  move_north
  open_shop
  extended_database copy
  within copy run 'CREATE SCHEMA north' 'GRANT USAGE ON SCHEMA north TO analyst'
  pg_dump --format=custom | restore_as_owner copy --schema=north
  expect_whole_copy
}

case_one_schema_after_a_crash_and_under_another_name() {
  move_north
  open_shop
  as postgres server_control main restart --mode=immediate
  extended_database copy
  pg_dump --schema=north | sed -E '/^_best_stream/!s/north/south/g' | within copy sql >/dev/null
  with_setting search_path=south expect_whole_copy
}

case_one_schema_has_no_other_history() {
  follow best
  trade_and_purge
  run 'CREATE SCHEMA north'
  follow north.best
  refresh north.best
  pg_dump --schema=north --inserts --file="$SANDBOX/north.sql"
  local streams
  streams=$(sed -nE "s/^INSERT INTO [^(]*\('([^']*)'.*/\1/p" "$SANDBOX/north.sql" | sort -u)
  [[ $streams == _best_stream ]] || fail "the dump has the history of: $streams"
}

case_one_schema_keeps_the_cuts_of_counted_batches() {
  move_north
  run "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'pence', 'receipt', batch_baskets => 3,
                                     window_size => 1, refresh => 'manual')" \
    "INSERT INTO sales (receipt, sku, pence) SELECT n, 'tea', n FROM generate_series(1, 8) n" \
    "SELECT itemsets.refresh('best')" 'DELETE FROM sales WHERE receipt = 1'
  extended_database copy
  pg_dump --format=custom --schema=north | restore_as_owner copy
  within copy expect_best 'tea|15'
}

case_without_unlogged_data() {
  open_shop
  run 'ALTER TABLE _best_dump SET UNLOGGED'
  extended_database copy
  pg_dump --format=custom --no-unlogged-table-data | restore_as_owner copy
  expect_whole_copy
}

case_others_than_the_streams_owner_dump_it() {
  run 'GRANT SELECT ON ALL TABLES IN SCHEMA public TO stranger' 'GRANT SELECT ON sales_id_seq TO stranger'
  as postgres run 'ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO stranger'
  as postgres open_shop
  local role
  for role in keeper stranger; do
    empty_database copy
    as "$role" pg_dump --format=custom | restore_as_superuser
    as postgres expect_whole_copy
    dropdb --force copy
  done
}

case_the_dump_table_comes_to_no_harm() {
  open_shop
  local statement said
  for statement in 'DELETE FROM _best_dump' 'UPDATE _best_dump SET slot = 1' 'TRUNCATE _best_dump' 'VACUUM ANALYZE _best_dump' \
    'SELECT FROM _best_dump TABLESAMPLE SYSTEM (100) FOR UPDATE' 'ALTER TABLE _best_dump ALTER slot TYPE bigint USING slot + 1'; do
    run "$statement"
  done
  refused 0A000 'CREATE INDEX ON _best_dump (slot)'
  refused 22023 "INSERT INTO _best_dump (stream) VALUES ('_best_stream')"
  refused 22023 'ALTER TABLE _best_dump DROP slot'
  has 'RESET default_table_access_method' "$(attempt 'SET default_table_access_method = itemsets_dump' 'CREATE TABLE odd ()')"
  with_setting default_transaction_read_only=on run 'VACUUM FULL _best_dump' \
    "SELECT _best_dump, ctid FROM _best_dump WHERE ctid > '(0,0)'" \
    'BEGIN; DECLARE dumped SCROLL CURSOR FOR TABLE _best_dump; MOVE ALL dumped; FETCH BACKWARD 2 dumped; MOVE FIRST dumped; END'
  said=$(attempt "DELETE FROM _best_dump WHERE set_config('transaction_read_only', 'on', true) = 'on'" "SELECT 'still connected'")
  has 'still connected' "$said"
  run 'DROP TABLE _best_dump CASCADE' "SELECT itemsets.rebuild('best')"
  extended_database copy
  pg_dump --format=custom --table='*best*' --table='sales*' | restore_as_owner copy
  expect_whole_copy
  run "SELECT itemsets.drop_stream('best')"
  expect 0 "SELECT count(*) FROM pg_class WHERE relname ~ 'best'"
}

case_a_schema_file_is_the_same_everywhere_and_works() {
  schema() { pg_dump --schema-only "$1" | grep -v '^\\.*restrict '; }
  follow best
  sell 1 1
  refresh best
  extended_database twin
  within twin create_sales
  within twin follow best
  diff <(schema "$PGDATABASE") <(schema twin)
  empty_database copy
  schema twin | as postgres within copy sql >/dev/null
  diff <(schema twin) <(schema copy)
  within copy sell 1 1
  within copy expect_best 'bun + tea|350'
}

case_a_schema_replayed_for_a_new_tenant() {
  open_shop
  run 'CREATE SCHEMA tenant'
  pg_dump --schema-only --no-owner --no-privileges --schema=public | grep -Ev '^(CREATE|COMMENT ON) SCHEMA' |
    sed 's/public\./tenant./g' | sql >/dev/null
  expect 0 'SELECT count(*) FROM tenant.best_top_k_history'
  refresh best
  refresh tenant.best
  run "INSERT INTO tenant.sales (receipt, sku, pence, day) VALUES (1, 'pen', 10, 1), (1, 'ink', 20, 1)"
  expect $'public|0\ntenant|1' 'SELECT stream_schema, pending_baskets FROM itemsets.streams ORDER BY 1'
  expect_best 'ink + pen|30' tenant.best
  run "SELECT itemsets.drop_stream('tenant.best')"
  expect_whole_copy "$PGDATABASE"
}

case_restoring_one_schema_leaves_the_others_history() {
  run 'CREATE SCHEMA north' 'CREATE TABLE north.sales (LIKE sales)' \
    "SELECT itemsets.create_stream('north.best', 'north.sales', 'receipt', 'sku', 'pence', 'day', window_size => 1)" \
    "INSERT INTO north.sales VALUES (1, 1, 'ink', 5, 1), (2, 2, 'pen', 7, 2)" "SELECT itemsets.refresh('north.best')" \
    'DELETE FROM north.sales WHERE day = 1'
  follow best
  run "INSERT INTO sales (receipt, sku, pence, day) VALUES (0, 'ink', 1, 0)"
  refresh best
  pg_dump --format=custom --schema=north --extension=pg_itemsets --no-comments --file="$dump"
  trade_and_purge
  past=$(past_windows)
  run 'DROP SCHEMA north CASCADE'
  as postgres pg_restore --dbname="$PGDATABASE" --exit-on-error "$dump"
  expect_past
  expect 'ink pen' "SELECT string_agg(label, ' ' ORDER BY window_start) FROM north.best_top_k_history"
}

case_sales_that_are_loaded_bit_by_bit_after_their_history() {
  open_shop
  run "SELECT itemsets.alter_stream('best', refresh => 'background')"
  extended_database copy
  pg_dump --schema-only --format=custom | restore_as_owner copy
  pg_dump --data-only --format=custom --exclude-table-data=sales | restore_as_owner copy
  sql -c 'COPY (SELECT * FROM sales WHERE day = 6) TO STDOUT' | within copy sql -c 'COPY sales FROM STDIN'
  within copy await "SELECT last_error LIKE 'the source ends before%' FROM itemsets.streams"
  sql -c 'COPY (SELECT * FROM sales WHERE day > 6) TO STDOUT' | within copy sql -c 'COPY sales FROM STDIN'
  within copy await 'SELECT pending_baskets = 0 AND last_error IS NULL FROM itemsets.streams'
  within copy expect_past
}

run_cases
