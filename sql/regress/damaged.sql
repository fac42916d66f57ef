-- Damaged values are refused as text, as binary, and where they already lie on disk.
CREATE FUNCTION outcome(query text, bytes bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE query USING bytes;
  RETURN 'accepted';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE;
END $$;
CREATE TABLE sound AS
SELECT encoding, itemsets.baskets_send(baskets) AS bytes
FROM (SELECT itemsets.collect(basket, 'sku ' || item, item * 0.5) AS b
      FROM generate_series(1, 40) basket, unnest(ARRAY[1, 2, 3, 4, 10 + basket % 7]) item) v,
     LATERAL (VALUES ('plain', b), ('linked', itemsets.compress(b))) forms (encoding, baskets);
CREATE TABLE damaged AS
SELECT encoding, place, harm, harmed
FROM sound, generate_series(0, length(bytes) - 1) place, LATERAL (VALUES
  ('changed', set_byte(bytes, place, get_byte(bytes, place) # (1 << place % 8))),
  ('cut', substr(bytes, 1, place)),
  ('longer', bytes || substr(bytes, 1, place + 1))) harms (harm, harmed);

-- As text
SELECT encoding, outcome('SELECT encode($1, ''base64'')::itemsets.baskets', bytes) FROM sound ORDER BY 1;
SELECT DISTINCT encoding, harm, outcome('SELECT encode($1, ''base64'')::itemsets.baskets', harmed) FROM damaged ORDER BY 1, 2;

-- A basket uses the second link of a value that has one, and the checksum is right.
CREATE TABLE bad_link AS SELECT decode(
  'AbUB7x4dBBgngiwBAAAAzAEME8wBAgALAQEBAQEBAQEBAQECABIBAQEBAQEBAQEBAQEBAQEEAQEBAAEQABAAAAAAAAAAAAAAAAAA'
  'AAAAAAwBAQEBAQEBAQEBAQEADAAAAAAAAAAAAAAAAQAMAQEBAQEBAQEBAQEBAAwREhAREhAREhAREhAAESi1L/0gE0UAABABAQEA'
  'M8ACABEotS/9IBNFAAAQAAABADPAAgASKLUv/SDMTQAAEAAAAQBHCmAB', 'base64') AS bytes;
DO 'BEGIN PERFORM encode(bytes, ''base64'')::itemsets.baskets FROM bad_link; EXCEPTION WHEN OTHERS THEN RAISE NOTICE ''%'', SQLERRM; END';

-- As binary
\getenv results PG_ABS_BUILDDIR
\cd :results
\set VERBOSITY terse
CREATE TABLE received (baskets itemsets.baskets);
\copy (SELECT bytes FROM sound) TO 'damaged.bin' (FORMAT binary)
\copy received FROM 'damaged.bin' (FORMAT binary)
\copy (SELECT harmed FROM damaged WHERE (encoding, harm, place) = ('linked', 'changed', 60)) TO 'damaged.bin' (FORMAT binary)
\copy received FROM 'damaged.bin' (FORMAT binary)
\copy (SELECT harmed FROM damaged WHERE (encoding, harm, place) = ('plain', 'cut', 60)) TO 'damaged.bin' (FORMAT binary)
\copy received FROM 'damaged.bin' (FORMAT binary)
\copy (SELECT '\x02'::bytea) TO 'damaged.bin' (FORMAT binary)
\copy received FROM 'damaged.bin' (FORMAT binary)
\copy bad_link TO 'damaged.bin' (FORMAT binary)
\copy received FROM 'damaged.bin' (FORMAT binary)
SELECT line_count, utility FROM received, itemsets.describe(baskets);

-- On disk: this cast goes round the input functions.
CREATE CAST (bytea AS itemsets.baskets) WITHOUT FUNCTION;
SELECT call, string_agg(DISTINCT outcome('SELECT itemsets.' || replace(call, '?', '$1::itemsets.baskets'), bytes), ' ')
FROM (SELECT harmed FROM damaged WHERE (encoding, harm) = ('linked', 'changed') UNION ALL TABLE bad_link) v (bytes),
     unnest('{lines(?), describe(?), top_k(?), closed(?), support_stats(?), compress(?), item_list(?)}'::text[]) call
GROUP BY call ORDER BY call COLLATE "C";
