#!/usr/bin/env bash
# Databases that are not in UTF-8: names with accents, and values that move between encodings.
source test/support/cluster.sh
export PGCLIENTENCODING=UTF8

top="SELECT string_agg(items::text || utility, ' ' ORDER BY rank) FROM itemsets.top_k"
value='SELECT itemsets.collect("reçu", "artículo", "coût") FROM "ventes_été"'

for encoding in UTF8 LATIN1 WIN1252 EUC_JP SQL_ASCII; do
  export PGDATABASE=$encoding
  create_database "$encoding" --template=template0 --locale=C --encoding="$encoding"
  sql <<'SQL'
SET client_min_messages = warning;
CREATE TABLE "ventes_été" ("reçu" text, "artículo" text, "coût" int, jour int, ville text);
CREATE TABLE noms AS SELECT 'thé' AS item, 'Thé glacé' AS nom;
SELECT itemsets.create_stream('"journée"', '"ventes_été"', '"reçu"', '"artículo"', '"coût"', 'jour', k => 3,
  group_by => 'ville', filter => $$ville <> 'Köln'$$, excluding => '{açaí}', item_labels => 'noms');
INSERT INTO "ventes_été" VALUES ('nº1', 'thé', 3, 1, 'Zürich'), ('nº1', 'éclair', 4, 1, 'Zürich'),
  ('nº2', 'thé', 3, 1, 'Zürich'), ('nº2', 'açaí', 2, 1, 'Zürich');
SQL
  expect '{thé,éclair}7 {thé}6 {açaí,thé}5' "$top(($value), 3)"
  expect '{açaí,thé}5 {açaí}2' "$top(($value), 3, containing => '{açaí}')"
  expect 'nº1|4' "SELECT * FROM itemsets.baskets_with(($value), '{éclair}')"
  expect '(nº2,Zürich)' "SELECT basket FROM itemsets.lines((
    SELECT itemsets.collect(ROW(\"reçu\", ville), \"artículo\") FROM \"ventes_été\")) WHERE item = 'açaí'"

  await 'SELECT pending_baskets = 0 FROM itemsets.streams'
  sql -c "UPDATE \"ventes_été\" SET \"coût\" = 9 WHERE \"artículo\" = 'éclair'"
  best='SELECT group_key, itemset, label, utility FROM "journée_top_k" WHERE rank = 1'
  expect 'Zürich|{thé,éclair}|Thé glacé + éclair|12' "$best"
  await 'SELECT pending_baskets = 0 FROM itemsets.streams'
  expect t "SELECT itemsets.verify('\"journée\"')"

  # The same lines make the same bytes everywhere, so values from anywhere merge.
  : "${in_utf8:=$(sql -c "$value")}"
  expect "$in_utf8" "$value"
  expect '{thé,éclair}24' "$top((SELECT itemsets.collect(b) FROM (VALUES (($value)), ('$in_utf8')) v(b)), 1)"
done

# A dump takes the stream into another encoding.
createdb converted
pg_dump LATIN1 | sql -d converted
PGDATABASE=converted expect 'Zürich|{thé,éclair}|Thé glacé + éclair|12' "$best"

# Items go by their UTF-8 bytes, although this encoding has the euro sign first.
PGDATABASE=WIN1252 expect '{é,€}2' "$top((SELECT itemsets.collect(1, i) FROM unnest('{€,é}'::text[]) i), 1)"

# A name that the database cannot spell is kept, and is an error only where it would be shown.
euro=$(sql -d UTF8 -c "SELECT itemsets.collect(1, i) FROM unnest('{€,é}'::text[]) i")
export PGDATABASE=LATIN1
expect "$euro" "SELECT '$euro'::itemsets.baskets"
expect '{é}1' "$top('$euro', 1, max_size => 1)"
refused 22P05 "$top('$euro', 1)"

# SQL_ASCII takes any bytes; no other database does.
raw=$(sql -d SQL_ASCII -c "SELECT itemsets.collect(1, E'th\\351'::text)")
PGDATABASE=SQL_ASCII expect "$raw" "SELECT '$raw'::itemsets.baskets"
refused 22P03 "SELECT '$raw'::itemsets.baskets"
