#!/usr/bin/env bash
# No setting, clock, collation or new name changes a stream's answer unseen.
source test/support/tea_shop.sh

# follow_items NAME ITEM [ARGUMENTS]
follow_items() {
  run "SELECT itemsets.create_stream('$1', 'sales', 'receipt', \$\$$2\$\$, 'pence', 'day', refresh => 'manual'${3:+, $3})"
}

# expect_indifference SETTING ITEM LABEL: neither a read nor a refresh under that setting changes the label.
expect_indifference() {
  follow_items odd "$2"
  with_setting "$1" expect_best "$3|1" odd
  with_setting "$1" refresh odd
  expect_best "$3|1" odd
  expect t "SELECT itemsets.verify('odd')"
  run "SELECT itemsets.drop_stream('odd')"
}

case_session_settings() {
  run "INSERT INTO sales (receipt, sku, pence, day) VALUES (1, 'scones', 1, 1)"
  expect_indifference default_text_search_config=simple 'strip(to_tsvector(sku))::text' "'scone'"
  expect_indifference extra_float_digits=-12 '(day / 3::float8)::text' 0.3333333333333333
  expect_indifference bytea_output=escape 'sku::bytea::text' '\x73636f6e6573'
  expect_indifference IntervalStyle=iso_8601 'make_interval(days => day)::text' '1 day'
  expect_indifference DateStyle=German 'make_date(2024, 2, day)::text' 2024-02-01
  expect_indifference TimeZone=Asia/Tokyo 'to_timestamp(day)::text' '1970-01-01 00:00:01+00'
  expect_indifference quote_all_identifiers=on 'quote_ident(sku)' scones
}

case_the_locale_of_money_and_numbers() {
  run "INSERT INTO sales (receipt, sku, pence, day) VALUES (1, 'scones', 1, 1)"
  expect_indifference lc_monetary=de_DE.UTF-8 'day::money::text' '$''1.00'
  expect_indifference lc_numeric=de_DE.UTF-8 "to_char(day, 'FM0D00')" 1.00
  expect_indifference lc_time=de_DE.UTF-8 "to_char(make_date(2024, 5, day), 'TMMonth')" May
}

case_a_clock_is_refused_however_it_is_spelt() {
  run 'ALTER TABLE sales ADD sold_at timestamptz' 'CREATE DOMAIN moment AS timestamptz'
  local clock
  for clock in 'now()' current_date "('now'::text)::date" "'today'::varchar::timestamp" "('n' || 'ow')::timestamptz" \
    "'yesterday'::text::moment" "('{now}'::text::date[])[1]" "('{now}'::text[]::date[])[1]" "date_in('today'::text::cstring)" \
    "lower('[now,)'::text::tstzrange)" 'sold_at - age(sold_at)'; do
    run "CREATE OR REPLACE VIEW recent AS SELECT * FROM sales WHERE sold_at > $clock"
    has ERROR "$clock: $(attempt "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', '1', 'day',
                                                                 filter => \$\$sold_at > $clock\$\$)")"
    has ERROR "$clock: $(attempt "SELECT itemsets.create_stream('best', 'recent', 'receipt', 'sku', '1', 'day',
                                                                 basket_columns => '{sales.receipt}')")"
  done
  run "CREATE OR REPLACE VIEW recent AS SELECT * FROM sales WHERE sold_at > '2024-01-01'" \
    "SELECT itemsets.create_stream('best', 'recent', 'receipt', 'sku', '1', 'day', basket_columns => '{sales.receipt}',
                                   filter => \$\$sold_at > '2024-01-01'\$\$)"
}

case_batches_follow_their_keys_collation() {
  run 'CREATE TABLE loads (receipt text COLLATE "de_DE", sku text, load text COLLATE "de_DE")' \
    "INSERT INTO loads VALUES ('a', 'ink', 'a'), ('B', 'jam', 'B'), ('c', 'tea', 'c')" \
    "SELECT itemsets.create_stream('best', 'loads', 'receipt', 'sku', '1', 'load', window_size => 2, keep_history => 1,
                                   refresh => 'manual')"
  refresh best
  run "INSERT INTO loads VALUES ('b', 'tea', 'B')"
  expect_best $'tea|2\njam|1'
  refresh best
  run "SELECT itemsets.suspend('best')" 'ALTER TABLE loads ALTER load TYPE text COLLATE "C"' "SELECT itemsets.resume('best')"
  expect_best $'ink|1\ntea|1'
}

# Keys that are equal, and not the same bytes.
case_a_basket_key_that_ignores_case_or_scale() {
  run 'CREATE TABLE mixed (word text, number numeric, sku text, day int)' \
    "INSERT INTO mixed VALUES ('a', 1, 'tea', 1)" \
    "SELECT itemsets.create_stream('best', 'mixed', 'number', 'sku', '1', 'day', min_size => 2, refresh => 'manual')"
  # Some builds of PostgreSQL have no ICU.
  if [[ $(sql -c "SELECT to_regcollation('\"und-x-icu\"')") ]]; then
    run "CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)" \
      'ALTER TABLE mixed ADD folded text COLLATE any_case'
    refused 22023 "SELECT itemsets.create_stream('words', 'mixed', 'folded', 'sku', '1', 'day')"
  fi
  refresh best
  run "INSERT INTO mixed VALUES ('A', 1.00, 'bun', 1)"
  expect_best 'bun + tea|2'
}

case_a_renamed_enum_label() {
  run "CREATE TYPE ware AS ENUM ('tea', 'bun')" 'ALTER TABLE sales ALTER sku TYPE ware USING sku::ware' "$(sale 1 1)"
  follow best
  follow_items grouped day "group_by => 'sku'"
  follow_items filtered day "filter => \$\$sku::text LIKE 't%'\$\$"
  run "SELECT itemsets.refresh(name) FROM unnest('{best,grouped,filtered}'::text[]) name"
  # The session has the old answer in its memory too.
  [[ $(attempt 'SELECT label FROM best_top_k' "ALTER TYPE ware RENAME VALUE 'tea' TO 'assam'" \
    'SELECT label FROM best_top_k') == $'bun + tea\nassam + bun' ]] || fail 'the session kept the old label'
  expect_best 'assam + bun|350'
  expect $'assam\nbun' 'SELECT item::text FROM best_top_k_items ORDER BY 1'
  expect $'assam\nbun' 'SELECT group_key FROM grouped_top_k ORDER BY 1'
  expect_best '' filtered
}

case_renamed_schemas() {
  run 'CREATE SCHEMA rules' 'CREATE FUNCTION rules.tax(pence int) RETURNS int IMMUTABLE RETURN pence * 2' "$(sale 1 1)"
  with_setting search_path=public,rules run \
    "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'tax(pence)', 'day', min_size => 2, refresh => 'manual')"
  refresh best
  # Such an item would change with the schema's name.
  refused 0A000 "SELECT itemsets.create_stream('homes', 'sales', 'receipt', 'pence::oid::regclass::text', '1', 'day')"
  # Other objects take over the old names.
  run 'ALTER SCHEMA rules RENAME TO old_rules' 'ALTER SCHEMA public RENAME TO north' 'CREATE SCHEMA rules' \
    'CREATE SCHEMA public' 'CREATE FUNCTION rules.tax(pence int) RETURNS int IMMUTABLE RETURN 0'
  create_sales
  sell 5 1
  with_setting search_path=north sell 2 1
  expect_best 'bun + tea|1400' north.best
  run "SELECT itemsets.rebuild('north.best')" "SELECT itemsets.alter_stream('north.best', k => 2)"
  expect_best 'bun + tea|1400' north.best
}

# Each of two transactions sells only if it sees one basket, so one of them must fail.
case_serializable_readers_are_serializable() {
  local begin='BEGIN ISOLATION LEVEL SERIALIZABLE' read='SELECT basket_count FROM best_stats' prepare said
  follow best
  for prepare in refresh true; do
    run 'DELETE FROM sales' "$(sale 1 1)"
    "$prepare" best
    said=$(attempt "$begin" "$read" "\\! psql -XqAt -c \"$begin; $read; $(sale 2 1); COMMIT\"" "$(sale 3 1)" COMMIT)
    has 'could not serialize' "$said"
    expect 2 "$read"
  done
}

# expect_no_trust CAUSE: the stored answer is not relied on, and itemsets.streams says why.
expect_no_trust() {
  expect '' 'SELECT pending_baskets FROM itemsets.streams'
  has "$1" "$(sql -c 'SELECT last_error FROM itemsets.streams')"
}

expect_trust() { expect '0|' 'SELECT pending_baskets, last_error FROM itemsets.streams'; }

case_an_immutable_function_that_reads_a_table() {
  run 'CREATE TABLE rates AS SELECT 2 AS rate' "$(sale 1 1)" \
    "CREATE FUNCTION rate() RETURNS int BEGIN ATOMIC SELECT rate FROM rates; END" \
    "CREATE FUNCTION all_rates() RETURNS SETOF int STABLE LANGUAGE sql AS 'TABLE rates'" \
    "CREATE FUNCTION looked_up() RETURNS int LANGUAGE plpgsql
     AS 'DECLARE rate int; BEGIN EXECUTE ''TABLE rates'' INTO rate; RETURN rate; END'"
  local rate
  for rate in '(TABLE rates)' 'rate()' '(SELECT * FROM all_rates())' 'looked_up()'; do
    run "CREATE OR REPLACE FUNCTION worth(int) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql
         AS 'BEGIN RETURN \$1 * $rate; END'" 'UPDATE rates SET rate = 2' \
      "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'worth(pence)', 'day', k => 1, refresh => 'manual')"
    # The session has the function's plans already, and would leave the scan to workers.
    run 'SELECT worth(pence) FROM sales, generate_series(1, 10)' 'SET parallel_leader_participation = off' \
      'SET parallel_setup_cost = 0' 'SET parallel_tuple_cost = 0' 'SET min_parallel_table_scan_size = 0' \
      "SELECT itemsets.refresh('best')" 'UPDATE rates SET rate = 3'
    expect_best 'bun + tea|1050'
    expect_no_trust 'depends on more than its arguments'
    run "SELECT itemsets.drop_stream('best')"
  done
}

case_an_immutable_function_is_trusted_until_it_strays() {
  run 'CREATE FUNCTION this_day() RETURNS date STABLE RETURN current_date' \
    "CREATE FUNCTION latest(date) RETURNS date IMMUTABLE LANGUAGE sql AS \$\$SELECT greatest(\$1, 'today')\$\$"
  local stray
  for stray in "date 'today' - 7" 'latest(NULL)' 'this_day() IS NULL' 'current_date IS NULL' 'now() IS NULL' 'random() > 1' "current_setting('work_mem') = ''"; do
    run 'TRUNCATE sales' "$(sale 1 1)" \
      "CREATE OR REPLACE FUNCTION name_of(sku text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS \$\$ BEGIN
         PERFORM pg_sleep(0), current_user, '2024-01-01'::text::date, date '2024-01-01' AS today, pg_typeof(sku);
         IF sku = 'offer' THEN RETURN $stray; END IF;
         RETURN concat(sku, '');
       END \$\$"
    follow_items best 'name_of(sku)'
    refresh best
    expect_trust
    run "INSERT INTO sales (receipt, sku, pence, day) VALUES (2, 'offer', 1, 1)" "SELECT itemsets.refresh('best')"
    expect_no_trust 'every read re-reads'
    run 'DELETE FROM sales WHERE receipt = 2' "SELECT itemsets.refresh('best')"
    expect_trust
    run "SELECT itemsets.drop_stream('best')"
  done
}

case_a_default_argument_that_reads_the_clock() {
  run "$(sale 1 1)" "CREATE FUNCTION stamp(sku text, at timestamptz = now(), zone text = 'UTC') RETURNS text IMMUTABLE
                     LANGUAGE plpgsql AS 'BEGIN RETURN at; END'"
  follow_items best "stamp(sku, zone => 'UTC')"
  refresh best
  expect t 'SELECT item::timestamptz = now() FROM best_top_k_items'
  expect_no_trust 'the default of'
  run "SELECT itemsets.alter_stream('best', item => 'stamp(sku, to_timestamp(day))')" "SELECT itemsets.refresh('best')"
  expect_trust
}

case_a_default_behind_an_inlined_function() {
  run "$(sale 1 1)"
  local clock item
  for clock in 'now()' "'now'::text::timestamptz"; do
    run "CREATE FUNCTION stamp(sku text, at timestamptz = $clock) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN at; END'" \
      'CREATE FUNCTION stamped(sku text) RETURNS text IMMUTABLE RETURN stamp(sku)' \
      'CREATE OPERATOR @ (RIGHTARG = text, FUNCTION = stamped)'
    for item in 'stamped(sku)' '@ sku'; do
      follow_items best "$item"
      refresh best
      expect t 'SELECT item::timestamptz = now() FROM best_top_k_items'
      expect_no_trust 'the default of'
      run "SELECT itemsets.drop_stream('best')"
    done
    run 'DROP FUNCTION stamp CASCADE'
  done
}

case_an_aggregate_that_reads_a_table() {
  run 'CREATE TABLE rates AS SELECT 2 AS rate' "$(sale 1 1)" \
    "CREATE FUNCTION step(int, int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN \$1 + \$2 * (TABLE rates); END'" \
    'CREATE AGGREGATE worth(int) (sfunc = step, stype = int, initcond = 0)' \
    'CREATE VIEW summed AS SELECT receipt, sku, day, worth(pence) FROM sales GROUP BY 1, 2, 3' \
    "SELECT itemsets.create_stream('best', 'summed', 'receipt', 'sku', 'worth', 'day', k => 1,
                                   basket_columns => '{sales.receipt}', refresh => 'manual')" \
    'SELECT worth(pence) FROM sales, generate_series(1, 10)' "SELECT itemsets.refresh('best')" 'UPDATE rates SET rate = 3'
  expect_best 'bun + tea|1050'
}

case_the_word_now_in_other_text_is_harmless() {
  run "$(sale 1 1)" 'CREATE TYPE offer AS (at date, button text)' 'CREATE TYPE button AS (button text)' \
    'ALTER TABLE sales ADD offer jsonb' "UPDATE sales SET offer = '{\"at\": \"2024-01-01\", \"button\": \"Buy now\"}'"
  follow_items best "(jsonb_populate_record(NULL::offer, offer)).button ||
                     (jsonb_populate_record(NULL::button, jsonb_build_object('button', initcap('n' || 'ow')))).button"
  refresh best
  expect_trust
}

case_an_index_on_a_function_of_text_is_still_used() {
  run 'ALTER TABLE sales ADD noted text' \
    "CREATE FUNCTION day_of(text) RETURNS date IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN \$1; END'" \
    "INSERT INTO sales (receipt, sku, noted) SELECT n, 'tea', date '2000-01-01' + n FROM generate_series(1, 5000) n" \
    'CREATE INDEX by_day ON sales (day_of(noted))' 'ANALYZE sales' \
    "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', '1', 'day_of(noted)', window_size => 2,
                                   keep_history => 1, refresh => 'manual')"
  expect $'tea|2\nt' "SELECT label, utility FROM best_top_k; SELECT pg_stat_get_xact_numscans('by_day'::regclass) > 0"
}

case_the_word_now_in_a_column() {
  run 'ALTER TABLE sales ADD noted text' 'CREATE TYPE note AS (at timestamptz)' \
    "CREATE FUNCTION time_of(text) RETURNS timestamptz IMMUTABLE RETURN \$1::timestamptz" \
    "CREATE FUNCTION returned(text) RETURNS timestamptz IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN \$1; END'"
  local time times=('noted::timestamptz' 'time_of(noted)' 'returned(noted)' '(ARRAY[noted]::timestamptz[])[1]'
    "(json_populate_record(from_json => json_build_object('at', noted), base => NULL::note)).at"
    "(SELECT at FROM json_to_record(json_build_object('at', noted)) AS note (at timestamptz))")
  (($(sql -c 'SHOW server_version_num') < 170000)) || times+=("JSON_VALUE(to_jsonb(noted), '\$' RETURNING timestamptz)")
  for time in "${times[@]}"; do
    run 'TRUNCATE sales' "$(sale 1 1)" "UPDATE sales SET noted = '2024-01-01 12:00 UTC'" \
      "CREATE VIEW timed AS SELECT receipt, day, $time AS at FROM sales" \
      "SELECT itemsets.create_stream('best', 'timed', 'receipt', 'at::text', '1', 'day',
                                     basket_columns => '{sales.receipt}', refresh => 'manual')"
    refresh best
    expect_trust
    run "UPDATE sales SET noted = ' Now'" "SELECT itemsets.refresh('best')"
    expect t 'SELECT item::timestamptz = now() FROM best_top_k_items'
    expect_no_trust 'a word such as "now"'
    run 'DROP VIEW timed CASCADE'
  done
}

case_the_word_now_in_a_cast_that_plpgsql_makes() {
  run 'ALTER TABLE sales ADD noted varchar(30)' 'CREATE TYPE note AS (at timestamptz)' 'CREATE TYPE word AS (word varchar(30))' \
    "CREATE FUNCTION from_json(jsonb) RETURNS timestamptz IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN \$1 ->> 0; END'" \
    "CREATE FUNCTION indexed(text) RETURNS timestamptz IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN \$1; END'" \
    "CREATE FUNCTION words(text) RETURNS SETOF word IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT \$1::varchar(30); END'" \
    'CREATE INDEX ON sales (indexed(noted))'
  local step
  for step in 'SELECT noted INTO at' "EXECUTE 'SELECT \$1' INTO at USING noted" 'DECLARE own date := noted; BEGIN at := own; END' \
    'FOREACH at IN ARRAY ARRAY[noted] LOOP END LOOP' 'FOR at IN SELECT DISTINCT word FROM words(noted) ORDER BY 1 LOOP END LOOP' \
    "SELECT word INTO at FROM words(noted) GROUP BY word HAVING word > ''" 'SELECT noted INTO at UNION SELECT noted' \
    'DECLARE own note; BEGIN SELECT noted INTO own; at := own.at; END' "SELECT split_part('at=' || noted, '=', 2) INTO at" \
    'at := from_json(jsonb_build_array(noted))' 'at := indexed(noted)'; do
    run 'TRUNCATE sales' "$(sale 1 1)" "UPDATE sales SET noted = '2024-01-01 12:00 UTC'" \
      "CREATE OR REPLACE FUNCTION year_of(noted text) RETURNS int IMMUTABLE LANGUAGE plpgsql
       AS \$body\$ DECLARE at timestamptz; BEGIN $step; RETURN extract(year FROM at); END \$body\$"
    follow_items best 'year_of(noted)'
    refresh best
    expect_best '2024|350'
    expect_trust
    run "UPDATE sales SET noted = 'now'" "SELECT itemsets.refresh('best')"
    expect_no_trust 'a word such as "now"'
    run "SELECT itemsets.drop_stream('best')"
  done
}

case_the_word_now_given_to_a_function_in_another_language() {
  as postgres run "CREATE FUNCTION parsed(text, text) RETURNS date IMMUTABLE STRICT LANGUAGE internal AS 'to_date'"
  sell 1 1
  follow_items best "parsed(sku, 'xxx')::text"
  refresh best
  expect_trust
  run "UPDATE sales SET sku = 'now'" "SELECT itemsets.refresh('best')"
  expect_no_trust 'a word such as "now"'
}

case_a_variable_whose_type_was_made_again() {
  local make='CREATE TYPE note AS (word text)' read='SELECT label FROM best_top_k WHERE rank = 1'
  run "$(sale 1 1)" "$make" "CREATE FUNCTION noted(sku text) RETURNS text IMMUTABLE LANGUAGE plpgsql
                             AS 'DECLARE own note; BEGIN SELECT sku INTO own; RETURN upper(sku); END'"
  follow_items best 'noted(sku)'
  [[ $(attempt "$read" 'DROP TYPE note' "$make" "$read") == $'BUN + TEA\nBUN + TEA' ]] || fail 'the session cannot read'
}

case_a_function_without_times_may_handle_the_word_now() {
  run "INSERT INTO sales (receipt, sku, pence, day) VALUES (1, 'today', 1, 1)" \
    "CREATE FUNCTION named(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN initcap(\$1); END'"
  follow_items best 'named(sku)'
  refresh best
  expect_best 'Today|1'
  expect_trust
}

# What a function in C reads cannot be seen. This one moves the window, and leaves the stored one's lines alone.
case_verify_finds_a_window_that_should_have_moved() {
  as postgres run "CREATE FUNCTION setting(text) RETURNS text IMMUTABLE STRICT LANGUAGE internal AS 'show_config_by_name'" \
    'ALTER DATABASE tea_shop SET shop.closed = 1'
  run "$(sale 1 1)" "$(sale 2 30)" \
    "CREATE FUNCTION is_closed(int) RETURNS boolean IMMUTABLE RETURN \$1 <= setting('shop.closed')::int"
  follow_items best sku "filter => 'is_closed(day)', window_size => 1"
  refresh best
  expect t "SELECT itemsets.verify('best')"
  as postgres run 'ALTER DATABASE tea_shop SET shop.closed = 30'
  expect f "SELECT itemsets.verify('best')"
  run "SELECT itemsets.rebuild('best')"
  expect t "SELECT itemsets.verify('best')"
}

# A locale of the server's own, since a machine need have none but C.
mkdir -m 755 "$SANDBOX/locales"
(umask 022 && localedef --inputfile=de_DE --charmap=UTF-8 "$SANDBOX/locales/de_DE.UTF-8") || skip 'no sources of locales'
LOCPATH=$SANDBOX/locales:/usr/lib/locale server_control main restart
sql -c "CREATE COLLATION IF NOT EXISTS pg_catalog.\"de_DE\" (locale = 'de_DE.UTF-8')"

# behind STATEMENTS COMMAND...: runs the command while a transaction that has run those is about to commit.
behind() {
  run BEGIN "$1" "DO 'BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP; END'" COMMIT &
  local ahead=$!
  await "SELECT count(*) > 0 FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND locktype = 'relation'"
  await "SELECT count(*) = 1 FROM pg_stat_activity WHERE query LIKE 'DO %' AND state = 'active'"
  "${@:2}"
  wait "$ahead"
}

case_a_read_that_waits_for_a_rewrite() {
  follow best
  sell 1 1
  refresh best
  behind 'ALTER TABLE sales ADD note float DEFAULT random()' expect_best 'bun + tea|350'
}

case_a_refresh_that_waits_for_a_reloaded_partition() {
  run 'DROP TABLE sales' 'CREATE TABLE sales (receipt int, sku text, pence int, day int) PARTITION BY LIST (day)' \
    'CREATE TABLE first PARTITION OF sales FOR VALUES IN (1)' 'CREATE TABLE rest PARTITION OF sales DEFAULT' \
    "$(sale 1 1)" "$(sale 2 2)" "$(sale 3 3)"
  follow best
  refresh best
  sell 4 3
  behind "TRUNCATE first; $(sale 1 1)" refresh best
  # Had it seen the partition empty, it would have sealed the windows that hold it.
  sell 5 1
  expect '700 1050 1750' "SELECT string_agg(utility::text, ' ' ORDER BY window_end) FROM best_top_k_history"
}

case_an_equality_that_a_view_cannot_spell_is_refused() {
  run "CREATE FUNCTION same(text, text) RETURNS boolean IMMUTABLE RETURN lower(\$1) = lower(\$2)" \
    'CREATE DOMAIN word AS text' 'CREATE FUNCTION same(a word, b word) RETURNS boolean IMMUTABLE RETURN same(a::text, b::text)' \
    'CREATE OPERATOR = (LEFTARG = word, RIGHTARG = word, FUNCTION = same)' 'ALTER TABLE sales ALTER sku TYPE word'
  local create="SELECT itemsets.create_stream('best', 'sales', 'receipt', 'sku', 'pence', 'day', filter =>" filter
  for filter in "sku IS DISTINCT FROM 'BUN'::word" "NULLIF(sku, 'BUN'::word) IS NULL" "CASE sku WHEN 'TEA'::word THEN true END"; do
    refused 22023 "$create \$\$$filter\$\$)"
  done
  run "$create \$\$sku = 'TEA'::word\$\$)" "$(sale 1 1)"
  expect_best 'tea|250'
}

case_a_renamed_column_of_a_whole_row() {
  run "SELECT itemsets.create_stream('best', 'sales', 'receipt', \$\$coalesce(to_jsonb(sales.*)->>'sku', 'none')\$\$,
                                     'pence', 'day', k => 1, refresh => 'manual')" "$(sale 1 1)"
  refresh best
  run 'ALTER TABLE sales RENAME sku TO code'
  expect_best 'none|350'
}

case_the_extensions_schema_keeps_its_name() { as postgres refused 0A000 'ALTER SCHEMA itemsets RENAME TO other'; }

case_a_locale_that_the_server_lacks_matters_only_where_it_is_used() {
  run "SELECT itemsets.create_stream('best', 'sales', 'receipt', 'day::text', 'pence', 'day')" "$(sale 1 1)" \
    "ALTER FOREIGN TABLE _best_stream OPTIONS (SET lc_monetary 'nowhere')"
  expect_best '1|350'
  run "SELECT itemsets.alter_stream('best', item => 'day::money::text')"
  refused 55000 'TABLE best_top_k'
}

run_cases
