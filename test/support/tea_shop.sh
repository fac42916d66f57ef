# shellcheck shell=bash
# A test made of cases: functions named case_*, each run by run_cases as the role "keeper", who owns a new
# database with the extension and an empty table of sales. CASE keeps those whose name contains it.

source test/support/cluster.sh

# The timeout only ends a hang. A thorough run loads millions of lines while Valgrind runs beside it.
PGOPTIONS="-c client_min_messages=warning -c statement_timeout=$(rounds 120 600)s"
export PGOPTIONS

# as ROLE COMMAND...
as() { PGUSER=$1 "${@:2}"; }

# within DATABASE COMMAND...
within() { PGDATABASE=$1 "${@:2}"; }

# with_setting NAME=VALUE COMMAND...
with_setting() { PGOPTIONS="$PGOPTIONS -c $1" "${@:2}"; }

# run STATEMENT...: in one session, each in a transaction of its own.
run() { sql "${@/#/--command=}" >/dev/null; }

# attempt STATEMENT...: prints all that they say, and goes on after an error.
attempt() { psql -X -q -A -t "${@/#/--command=}" 2>&1 || true; }

# lacks TEXT OUTPUT
lacks() { [[ $2 != *"$1"* ]] || fail "'$1' is in: $(grep -F -m 1 -- "$1" <<<"$2" | cut -c 1-300)"; }

# has TEXT OUTPUT
has() { [[ $2 == *"$1"* ]] || fail "'$1' is not in: $2"; }

empty_database() { as postgres createdb --owner=keeper "$1"; }

extended_database() { as postgres create_database "$1" --owner=keeper; }

create_sales() {
  run 'CREATE TABLE sales (id serial PRIMARY KEY, receipt int, sku text, pence int, day int)' \
    'CREATE INDEX ON sales (receipt)' 'CREATE INDEX ON sales (day)'
}

# sale RECEIPT DAY: prints the statement that sells a tea and a bun, for 350 pence.
sale() { echo "INSERT INTO sales (receipt, sku, pence, day) VALUES ($1, 'tea', 250, $2), ($1, 'bun', 100, $2)"; }

sell() { run "$(sale "$@")"; }

# follow NAME [ARGUMENTS]: a stream of the pairs of the last seven days, refreshed by hand by default.
follow() {
  run "SELECT itemsets.create_stream('$1', 'sales', 'receipt', 'sku', 'pence', 'day', window_size => 7,
                                     min_size => 2, ${2:-refresh => 'manual'})"
}

refresh() { run "SELECT itemsets.refresh('$1')"; }

# expect_best ROWS [STREAM]
expect_best() { expect "$1" "SELECT label, utility FROM ${2:-best}_top_k ORDER BY rank"; }

# Twelve days, of which the first five are purged: only the history still knows of their tea and buns.
trade_and_purge() {
  sell 1 1
  run "INSERT INTO sales (receipt, sku, pence, day)
       SELECT day, sku, 1, day FROM generate_series(2, 12) day, unnest('{jam,scone}'::text[]) sku"
  refresh best
  run 'DELETE FROM sales WHERE day < 6'
  refresh best
  expect 7 "SELECT count(*) FROM best_top_k_history WHERE label = 'bun + tea'"
}

# Of the windows before the current one.
past_windows() {
  sql -c "SELECT window_start, window_end, rank, label, utility, support FROM best_top_k_history
          WHERE window_end < (SELECT max(window_end) FROM best_top_k_history) ORDER BY 2, 3"
}

# peak_megabytes STATEMENT...: prints what they say, and last the most private memory that their session had.
# Linux keeps only the peak of all resident memory, of which the shared and the mapped part never shrink.
peak_megabytes() {
  as postgres attempt "$@" "
    SELECT (substring(status FROM 'VmHWM:\\s*(\\d+)')::int - substring(status FROM 'RssShmem:\\s*(\\d+)')::int
            - substring(status FROM 'RssFile:\\s*(\\d+)')::int) / 1024 FROM pg_read_file('/proc/self/status') status"
}

run_case() {
  create_sales
  "$1"
}

run_cases() {
  local name status failed=0 ran=0
  sql -c 'CREATE ROLE keeper LOGIN' -c 'CREATE ROLE analyst LOGIN' -c 'CREATE ROLE stranger LOGIN'
  for name in $(compgen -A function case_); do
    [[ $name == *"${CASE-}"* ]] || continue
    createdb --template=shop --owner=keeper tea_shop
    # Bash ignores -e anywhere below an `if` or `||`.
    set +e
    (
      set -e
      as keeper within tea_shop run_case "$name"
    )
    status=$?
    set -e
    ((++ran))
    ((status == 0)) || { echo "FAILED: $name" >&2 && failed=1; }
    sql <<<"SELECT format('DROP DATABASE %I (FORCE)', datname) FROM pg_database WHERE datdba = 'keeper'::regrole \\gexec"
  done
  ((ran > 0)) || skip "no case is named ${CASE-}"
  return "$failed"
}
