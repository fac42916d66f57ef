#!/usr/bin/env bash
# Every script of examples/, and the SQL blocks of each page of the manual, each in a fresh database. A table that a
# page prints must be how the output of the SQL block before it ends.
set -euo pipefail
source test/support/harness.sh

# split_page PAGE DIRECTORY: prints the page's SQL with its line numbers kept, so that an error points into the page.
# The block that opens in line N sends its output to DIRECTORY/N.found; the tables after it go to N.shown.
split_page() {
  awk -v directory="$2" '
    /^ *```sql *$/ { kind = "sql"; block = directory "/" NR; print "\\o " block ".found"; next }
    /^ *```/ && kind == "" { kind = "other"; text = ""; is_table = 0; print ""; next }
    /^ *```/ {
      if (kind == "other" && is_table) printf "%s", text >((block ? block : directory "/0") ".shown")
      kind = ""
    }
    kind == "other" { text = text $0 "\n"; if (/^--+(\+-+)*$/) is_table = 1 }
    { print kind == "sql" ? $0 : "" }' "$1"
}

table_lines() { sed -E 's/ +$//; /^$|^\([0-9]+ rows?\)$/d' "$1"; }

run_page() {
  local outputs shown status=0
  outputs=$(mktemp -d "$SANDBOX/page.XXXXXX")
  split_page "$1" "$outputs" | sql -d example -P format=aligned -P tuples_only=off -f -
  for shown in "$outputs"/*.shown; do
    diff -u --label "$1, after the block in line $(basename "$shown" .shown)" --label 'what it prints' \
      <(table_lines "$shown") <(table_lines "${shown%.shown}.found" | tail -n "$(table_lines "$shown" | wc -l)") ||
      status=1
  done
  return "$status"
}

run_example() {
  dropdb --if-exists --force example
  # A page that creates the extension itself needs a database without it.
  if grep -qiE '^ *CREATE EXTENSION pg_itemsets' "$1"; then createdb example; else create_database example; fi
  if [[ $1 == *.md ]]; then run_page "$1"; else sql -d example -o /dev/null -f "$1"; fi
}

need_server
for file in *.md docs/*.md examples/*.sql; do
  [[ $file == *.sql ]] || grep -qE '^ *```sql *$' "$file" || continue
  run_test "$file" run_example "$file"
done
