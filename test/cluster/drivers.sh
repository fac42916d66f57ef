#!/usr/bin/env bash
# A read-only role gets every view's rows through the ODBC driver and, under THOROUGH, the JDBC driver: both
# when the answer is stored, and when changes are pending and the read has to compute it.
source test/support/cluster.sh
source test/support/loopback.sh

JDBC_JAR=${JDBC_JAR:-/usr/share/java/postgresql.jar}
command -v isql >/dev/null || skip "unixODBC is not installed"
endings=(top_k{,_items,_history} stats{,_history} events bundles{,_history} partners movers)
views=("${endings[@]/#/public.weekly_}" itemsets.streams)

server_stop main
server_start_on_loopback main
PGPORT=$(server_port main)
sql -o /dev/null -f examples/superset/stream.sql -c "ALTER ROLE dashboard PASSWORD '$LOOPBACK_PASSWORD'" \
  -c "SELECT itemsets.alter_stream('weekly', refresh => 'manual', keep_history => 3,
                                   views => string_to_array('${endings[*]}', ' '))" \
  -c "GRANT SELECT ON $(IFS=, && echo "${views[*]}") TO dashboard" \
  -c "UPDATE sales SET product = 'Thé \"vert\", 緑茶' WHERE product = 'Coffee'"

# Debian's own entry for the driver leaves a log in /tmp for each connection.
export ODBCSYSINI=$SANDBOX
printf '[PostgreSQL Unicode]\nDriver=psqlodbcw.so\nCommLog=0\n' >"$ODBCSYSINI/odbcinst.ini"

read_odbc() {
  local view source="Driver=PostgreSQL Unicode;Server=127.0.0.1;Port=$PGPORT;Database=shop"
  for view in "${views[@]}"; do
    isql -v -b -x0x09 -k "$source;UID=dashboard;PWD=$LOOPBACK_PASSWORD" <<<"SELECT * FROM $view" |
      sed "s/^/$view\t/"
  done
}

# read_jdbc [OPTION]
read_jdbc() {
  java -Duser.timezone=UTC -cp "$JDBC_JAR" test/cluster/ReadView.java \
    "jdbc:postgresql://127.0.0.1:$PGPORT/shop?user=dashboard&password=$LOOPBACK_PASSWORD&${1-}" "${views[@]}"
}
read_jdbc_binary() { read_jdbc prepareThreshold=-1; }

# What the driver printed is loaded into a table of the view's shape, and must equal the view.
check_driver() {
  local view row="to_jsonb(r) - 'computed_at'"
  LC_ALL=C.UTF-8 "read_$1" >"$SANDBOX/rows"
  for view in "${views[@]}"; do
    [[ $(sed -n "s/^$view\t//p" "$SANDBOX/rows" | sql -c "CREATE TEMP TABLE seen (LIKE $view)" \
      -c "COPY seen FROM STDIN (FORMAT csv, DELIMITER E'\t', QUOTE E'\b')" \
      -c "SELECT (SELECT jsonb_agg($row ORDER BY $row) FROM seen r) = (SELECT jsonb_agg($row ORDER BY $row) FROM $view r)") == t ]] ||
      fail "$1 reads $view wrongly: $(grep -m 3 "^$view"$'\t' "$SANDBOX/rows")"
  done
  grep -q 緑茶 "$SANDBOX/rows" || fail "$1 does not see the renamed product"
}

read -ra drivers <<<"$(rounds odbc 'odbc jdbc jdbc_binary')"

expect t 'SELECT pending_baskets IS DISTINCT FROM 0 FROM itemsets.streams'
for driver in "${drivers[@]}"; do check_driver "$driver"; done

expect t "SELECT itemsets.refresh('weekly')"
expect 0 'SELECT pending_baskets FROM itemsets.streams'
for driver in "${drivers[@]}"; do check_driver "$driver"; done
