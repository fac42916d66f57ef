#!/usr/bin/env bash
# A stream follows the tables that inherit from its source, as they come and go.
source test/support/followed.sh

# sale_in TABLE RECEIPT DAY
sale_in() { sale "$2" "$3" | sed "s/INTO sales/INTO $1/"; }

# Its columns come in another order.
create_archive() { run 'CREATE TABLE archive (note text, day int, pence int, sku text, receipt int, id int NOT NULL DEFAULT 0)'; }

case_children_that_were_there() {
  create_archive
  run 'ALTER TABLE archive INHERIT sales' 'CREATE TABLE older () INHERITS (archive)' "$(sale_in older 1 1)"
  follow best
  logged 3 "$(sale 2 2)" "$(sale_in archive 3 2)" "$(sale_in older 4 3)"
  logged 4 "UPDATE sales SET pence = pence + 1 WHERE sku = 'tea'"
  logged 0 "UPDATE archive SET note = 'seen'"
  logged 1 'DELETE FROM older WHERE receipt = 4'
  expect_best 'bun + tea|1053'
  settles 'TRUNCATE older'
  run "SELECT itemsets.drop_stream('best')"
  expect_captures 0
}

case_children_that_come_and_go() {
  follow best
  settles 'CREATE TABLE march () INHERITS (sales)' "$(sale_in march 1 1)"
  as postgres logged 1 "$as_replica" "$(sale_in march 2 1)"
  create_archive
  run 'CREATE TABLE older () INHERITS (archive)' "$(sale_in older 3 1)"
  settles 'ALTER TABLE archive INHERIT sales'
  logged 1 "$(sale_in older 4 2)"
  expect_best 'bun + tea|1400'
  settles 'ALTER TABLE archive NO INHERIT sales'
  expect_captures 6
  settles 'DROP TABLE march'
  expect_best ''
}

case_a_child_with_two_parents() {
  run 'CREATE TABLE north () INHERITS (sales)' 'CREATE TABLE online () INHERITS (sales)'
  follow best
  settles 'CREATE TABLE collected () INHERITS (north, online)'
  expect_captures 3 collected
  settles 'ALTER TABLE collected NO INHERIT north'
  logged 1 "$(sale_in collected 1 1)"
}

case_a_sale_makes_its_own_child() {
  run "CREATE FUNCTION route() RETURNS trigger LANGUAGE plpgsql AS \$\$ BEGIN
         EXECUTE format('CREATE TABLE IF NOT EXISTS day_%1\$s () INHERITS (sales); INSERT INTO day_%1\$s SELECT \$1.*', NEW.day) USING NEW;
         RETURN NULL;
       END \$\$" 'CREATE TRIGGER route BEFORE INSERT ON sales FOR EACH ROW EXECUTE FUNCTION route()'
  follow best
  # It does not wait for someone who is altering the stream.
  run BEGIN "SELECT itemsets.alter_stream('best', k => 11)" "PREPARE TRANSACTION 'altering'"
  local outcome
  outcome=$(with_setting lock_timeout=1s attempt "$(sale 1 1)")
  run "ROLLBACK PREPARED 'altering'"
  lacks ERROR "$outcome"
  logged 1 "$(sale 2 1)"
  expect_best 'bun + tea|700'
}

case_a_child_as_the_source() {
  run 'CREATE TABLE everything (receipt int, pence int)' 'ALTER TABLE sales INHERIT everything' "$(sale 1 1)"
  follow best
  logged 1 'UPDATE everything SET pence = 1'
}

case_a_child_that_cannot_be_followed() {
  follow best
  refresh best
  run 'CREATE UNLOGGED TABLE scratch () INHERITS (sales)' "$(sale_in scratch 1 1)"
  expect_exact
  has 'scratch is an unlogged table' "$(sql -c 'SELECT last_error FROM itemsets.streams')"
  settles 'ALTER TABLE scratch SET LOGGED'
  run 'ALTER TABLE scratch DISABLE TRIGGER ALL' "$(sale_in scratch 2 1)"
  expect_best 'bun + tea|700'
}

# The analyst has no right on the child, nor to make a trigger fire for replicated rows.
case_only_a_streams_own_triggers_spread() {
  run 'CREATE TABLE march () INHERITS (sales)' 'GRANT SELECT, TRIGGER ON sales TO analyst' 'CREATE SCHEMA den' \
    'GRANT ALL ON SCHEMA den TO analyst'
  as analyst follow den.best
  as analyst run 'CREATE FUNCTION den.mine() RETURNS boolean RETURN true' \
    "CREATE TRIGGER mine AFTER INSERT ON sales FOR EACH ROW
     WHEN (den.mine() AND itemsets._note('den._best_stream', NEW.tableoid)) EXECUTE FUNCTION itemsets._capture()"
  as analyst follow den.other
  run 'CREATE TABLE april () INHERITS (sales)' 'ALTER TABLE sales ENABLE TRIGGER ALL'
  expect 'sales|O' "SELECT tgrelid::regclass, tgenabled FROM pg_trigger WHERE tgname = 'mine'"
  expect 18 "SELECT count(*) FROM pg_trigger WHERE tgenabled = 'A' AND tgfoid = 'itemsets._capture'::regproc"
}

case_retyping_points_to_suspend() {
  run 'CREATE TABLE march () INHERITS (sales)' "$(sale_in march 1 1)"
  follow best
  has "itemsets.suspend('public.best')" "$(attempt 'ALTER TABLE sales ALTER pence TYPE bigint')"
  settles "SELECT itemsets.suspend('best')" 'ALTER TABLE sales ALTER pence TYPE bigint' "SELECT itemsets.resume('best')"
  logged 1 "$(sale_in march 2 1)"
}

case_a_dump() {
  follow best
  run 'CREATE TABLE march () INHERITS (sales)' "$(sale_in march 1 1)"
  empty_database copy
  as postgres pg_dump | as postgres within copy sql >/dev/null
  within copy expect_captures 6
  within copy logged 1 "$(sale_in march 2 1)"
}

run_cases
