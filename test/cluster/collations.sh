#!/usr/bin/env bash
# Names under a nondeterministic collation are refused, and the hint's remedy works.
source test/support/cluster.sh

[[ $(sql -c "SELECT to_regcollation('\"und-x-icu\"')") ]] ||
  skip 'this PostgreSQL was built without ICU'
sql <<'SQL'
CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE folded (receipt text COLLATE "C", sku text COLLATE any_case);
INSERT INTO folded VALUES ('r', 'Tea'), ('r', 'TEA');
SQL

refused 0A000 'SELECT itemsets.collect(receipt, sku) FROM folded'
refused 0A000 'SELECT itemsets.collect(receipt, sku) OVER () FROM folded'
refused 0A000 'SELECT itemsets.collect(ROW(sku), 1) FROM folded'
expect 'r|tea|2' 'SELECT * FROM itemsets.lines((SELECT itemsets.collect(receipt, lower(sku COLLATE "default")) FROM folded))'
