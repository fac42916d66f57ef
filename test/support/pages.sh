# shellcheck shell=bash
# Running the SQL blocks of a page of the manual.

shopt -s nullglob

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

# run_page PAGE DATABASE: fails unless each table that the page prints is how the output of the block before it ends.
run_page() {
  local outputs shown status=0
  outputs=$(mktemp -d "$SANDBOX/page.XXXXXX")
  split_page "$1" "$outputs" | sql -d "$2" -P format=aligned -P tuples_only=off -f -
  for shown in "$outputs"/*.shown; do
    diff -u --label "$1, after the block in line $(basename "$shown" .shown)" --label 'what it prints' \
      <(table_lines "$shown") <(table_lines "${shown%.shown}.found" | tail -n "$(table_lines "$shown" | wc -l)") ||
      status=1
  done
  return "$status"
}
