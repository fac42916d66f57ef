#!/usr/bin/env bash
# Streams on TimescaleDB's hypertables, whose chunks are created, compressed and dropped.
source test/support/followed.sh

[[ $(sql -c "SELECT count(*) FROM pg_available_extensions WHERE name = 'timescaledb'") == 1 ]] ||
  skip 'the server does not have TimescaleDB'
server_configure main "shared_preload_libraries = 'timescaledb'" 'timescaledb.max_background_workers = 0'
server_control main restart
sql -c 'CREATE EXTENSION timescaledb'

# With a chunk for every two days.
create_sales() {
  run 'CREATE TABLE sales (gone int, receipt int, sku text, pence int, day int NOT NULL, UNIQUE (receipt, sku, day))' \
    'ALTER TABLE sales DROP gone' "SELECT create_hypertable('sales', by_range('day', 2))" \
    "ALTER TABLE sales SET (timescaledb.compress, timescaledb.segmentby = 'sku', timescaledb.orderby = 'day, receipt')"
}

plain_table=('DROP TABLE sales' 'CREATE TABLE sales (receipt int, sku text, pence int, day int NOT NULL)')
compress="SELECT compress_chunk(c) FROM show_chunks('sales') c"
decompress="SELECT decompress_chunk(c) FROM show_chunks('sales') c"
first_chunk() { sql -c "SELECT c FROM show_chunks('sales') c LIMIT 1"; }

case_chunks_are_created() {
  sell 1 1
  follow best
  logged 1 "$(sale 2 1)"
  settles "$(sale 3 2)"
  logged 1 "$(sale 4 3)"
  as postgres logged 1 "$as_replica" "$(sale 5 3)"
  settles "COPY sales FROM stdin" <<<$'6\ttea\t1\t4\n6\tjam\t1\t4'
  logged 2 "COPY sales FROM stdin" <<<$'7\ttea\t1\t4\n8\tjam\t1\t1'
  logged 1 "$(sale 1 1) ON CONFLICT (receipt, sku, day) DO UPDATE SET pence = 7"
  run 'ALTER TABLE sales SET (timescaledb.compress = false)'
  logged 2 "MERGE INTO sales s USING (VALUES (2), (9)) n(receipt) ON s.receipt = n.receipt
            WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (n.receipt, 'tea', 1, 1)"
  run "SELECT itemsets.drop_stream('best')"
  expect_captures 0
  sell 10 20
}

case_a_function_of_the_owner_is_trusted() {
  run "CREATE FUNCTION same(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN \$1; END'" "$(sale 1 1)"
  follow best "filter => 'same(pence) > 0', refresh => 'manual'"
  logged 1 "$(sale 2 1)"
}

case_a_replica_creates_the_chunk() {
  follow best
  as postgres settles "$as_replica" "$(sale 1 1)"
  as postgres logged 1 "$as_replica" "$(sale 2 1)"
  as postgres logged 1 "$as_replica" "DELETE FROM $(first_chunk) WHERE receipt = 1"
}

case_chunks_are_compressed() {
  follow best
  run "$(sale 1 1)" "$(sale 2 1)" "$(sale 3 2)" "$(sale 4 3)"
  settles "$compress"
  logged 1 "$(sale 5 1)"
  logged 1 'UPDATE sales SET pence = 1 WHERE receipt = 3'
  settles "$compress"
  # Whole compressed batches, which TimescaleDB would drop unread if there were no trigger.
  logged 2 "DELETE FROM sales WHERE sku = 'bun' AND day >= 2"
  logged 3 "DELETE FROM $(first_chunk) WHERE sku = 'bun'"
  settles "$compress"
  logged 1 'SET timescaledb.enable_direct_compress_insert = on' "$(sale 6 1)" 2>/dev/null
  settles "$decompress"
  settles 'SET timescaledb.compress_truncate_behaviour = truncate_disabled' "$compress"
  expect_best 'bun + tea|350'
}

case_no_setting_hides_compressed_rows() {
  follow best
  run "$(sale 1 1)" "$compress"
  local setting
  for setting in enable_columnarscan debug_enable_columnarscan enable_optimizations; do
    with_setting "timescaledb.$setting=off" run "SELECT itemsets.rebuild('best')"
    expect_best 'bun + tea|350'
  done
  as postgres with_setting timescaledb.restoring=on refused 55000 "SELECT itemsets.rebuild('best')"
}

# To a snapshot from before, the rows of a decompressed chunk are nowhere.
case_a_refresh_from_before_a_decompression() {
  follow best
  run "$(sale 1 1)" "$compress"
  refused 40001 "SELECT itemsets.refresh('best')" -c 'BEGIN ISOLATION LEVEL REPEATABLE READ' -c 'SELECT' \
    -c "\\! psql -Xqc \"$decompress\""
  expect_best 'bun + tea|350'
}

# Nor would it see a late sale that has since joined the compressed rows.
case_a_refresh_from_before_a_recompression() {
  follow best
  run "$(sale 1 1)" "$compress"
  logged 1 "$(sale 2 1)"
  run "$(sale 3 1)"
  refused 40001 "SELECT itemsets.refresh('best')" -c 'BEGIN ISOLATION LEVEL REPEATABLE READ' -c 'SELECT' \
    -c "\\! psql -Xqc \"$compress\""
  expect_best 'bun + tea|1050'
}

case_chunks_are_dropped() {
  follow best
  sell 1 1
  run "INSERT INTO sales SELECT day, sku, 1, day FROM generate_series(2, 12) day, unnest('{jam,scone}'::text[]) sku" "$compress"
  refresh best
  local past
  past=$(past_windows)
  settles "SELECT drop_chunks('sales', older_than => 6)"
  [[ $(past_windows) == "$past" ]] || fail 'history has changed'
  settles "SELECT drop_chunks('sales', older_than => 10)"
  expect_best 'jam + scone|6'
  settles 'TRUNCATE sales'
}

# TimescaleDB cannot split a chunk of a table that has a dropped column.
case_chunks_are_merged_and_split() {
  run "${plain_table[@]}" "SELECT create_hypertable('sales', by_range('day', 2))"
  follow best
  run "$(sale 1 1)" "$(sale 2 2)" "$(sale 3 3)"
  settles "CALL merge_chunks($(sql -c "SELECT string_agg(format('%L::regclass', c), ', ') FROM show_chunks('sales') c"))"
  settles "CALL split_chunk('$(first_chunk)', split_at => 2)"
  as postgres logged 2 "$as_replica" "$(sale 4 1)" "$(sale 5 3)"
}

case_a_followed_table_becomes_a_hypertable() {
  run "${plain_table[@]}" "$(sale 1 1)"
  follow best
  settles "SELECT create_hypertable('sales', by_range('day', 2), migrate_data => true)"
  logged 1 "$(sale 2 1)"
}

case_a_new_chunk_needs_no_right_and_waits_for_no_stream() {
  run 'GRANT SELECT, TRIGGER ON sales TO analyst' 'GRANT INSERT ON sales TO stranger'
  as postgres run 'CREATE SCHEMA den AUTHORIZATION analyst' 'REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA itemsets FROM PUBLIC' \
    'GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA itemsets TO analyst'
  as analyst follow den.best
  as analyst run BEGIN "SELECT itemsets.alter_stream('den.best', k => 11)" "PREPARE TRANSACTION 'altering'"
  local outcome
  outcome=$(as stranger with_setting lock_timeout=1s attempt "$(sale 1 1)")
  as analyst run "ROLLBACK PREPARED 'altering'"
  lacks ERROR "$outcome"
  as analyst expect_best 'bun + tea|350' den.best
  as postgres refused 42501 'REVOKE USAGE ON SCHEMA itemsets FROM PUBLIC'
}

# They take a few pages, and more memory than there is.
case_compressed_lines_load_in_pieces() {
  run "INSERT INTO sales SELECT n / 2, CASE n % 2 WHEN 0 THEN 'tea' ELSE 'bun' END, 1, 1 FROM generate_series(0, 299999) n" "$compress"
  follow best "refresh => 'manual', views => '{top_k}'"
  with_setting itemsets.max_memory=4MB refresh best
  expect_best 'bun + tea|300000'
}

# Its process has not yet loaded TimescaleDB when it starts.
case_the_worker_reads_compressed_rows() {
  as postgres run 'ALTER DATABASE tea_shop SET timescaledb.debug_enable_columnarscan = off'
  with_setting timescaledb.debug_enable_columnarscan=on run "$(sale 1 1)" "$compress"
  follow best "refresh => 'background'"
  await 'SELECT refreshed_at IS NOT NULL AND pending_baskets = 0 FROM itemsets.streams'
  expect_best 'bun + tea|350'
}

case_a_dump() {
  follow best
  run "$(sale 1 1)" "$compress"
  empty_database copy
  as postgres within copy run 'CREATE EXTENSION timescaledb' 'SELECT timescaledb_pre_restore()'
  as postgres pg_dump 2>/dev/null | as postgres within copy sql >/dev/null
  as postgres within copy run 'SELECT timescaledb_post_restore()'
  within copy settles "$(sale 2 5)"
  within copy logged 2 "$(sale 3 1)" "$(sale 4 5)"
}

run_cases
