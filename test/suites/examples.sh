#!/usr/bin/env bash
# Every script of examples/, and the SQL blocks of each page of the manual, each in a fresh database.
set -euo pipefail
source test/support/harness.sh
source test/support/pages.sh

run_example() {
  dropdb --if-exists --force example
  # A page that creates the extension itself needs a database without it.
  if grep -qiE '^ *CREATE EXTENSION pg_itemsets' "$1"; then createdb example; else create_database example; fi
  if [[ $1 == *.md ]]; then run_page "$1" example; else sql -d example -o /dev/null -f "$1"; fi
}

need_server
for file in *.md docs/*.md examples/*.sql; do
  [[ $file == *.sql ]] || grep -qE '^ *```sql *$' "$file" || continue
  run_test "$file" run_example "$file"
done
