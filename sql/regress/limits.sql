-- Each limit of docs/limits.md, just within and just past. test/core/codec_test.cpp has the one on size.
\set VERBOSITY sqlstate
\pset format unaligned
\pset tuples_only on

-- Utilities
SELECT (itemsets.describe(itemsets.collect(1, n, u))).utility FROM (VALUES (1, 999999999999999998), (2, -1)) v (n, u);
SELECT (itemsets.describe(itemsets.collect(1, n, u))).utility FROM (VALUES (1, 999999999999999999), (2, -1)) v (n, u);
SELECT (itemsets.describe(itemsets.collect(1, n, u))).utility FROM (VALUES (1, 9999999999999999.98), (2, 0.01)) v (n, u);
SELECT (itemsets.describe(itemsets.collect(1, n, u))).utility FROM (VALUES (1, 9999999999999999.99), (2, 0.01)) v (n, u);
SELECT (itemsets.describe(itemsets.collect(1, 1, 999999999999.9999994))).utility;
SELECT (itemsets.describe(itemsets.collect(1, 1, 1000000000000.000001))).utility;

-- Lines: 20,000 copies of 100,000 are merged without being decoded.
CREATE TABLE batch AS SELECT itemsets.compress(itemsets.collect(n / 250, n % 250)) AS b FROM generate_series(0, 99999) n;
SELECT itemsets.collect(b) IS NOT NULL FROM batch, generate_series(1, 20000);
SELECT itemsets.collect(b) IS NOT NULL
FROM (SELECT b FROM batch, generate_series(1, 20000) UNION ALL SELECT itemsets.collect(1, 1)) v;

-- Names and baskets have no limit of their own.
SELECT length(basket), length(item)
FROM itemsets.lines((SELECT itemsets.compress(itemsets.collect(repeat('k', 1000000), repeat('i', 1000000)))));
SELECT item_count FROM itemsets.describe((SELECT itemsets.compress(itemsets.collect(1, n)) FROM generate_series(1, 70000) n));

-- Depth: the published search goes one level down for each item of the best itemset.
SET itemsets.algorithm = vert_naive;
SELECT cardinality(items) FROM itemsets.top_k((SELECT itemsets.collect(1, n) FROM generate_series(1, 2010) n), 1, min_size => 2010);
RESET itemsets.algorithm;

-- Memory: a value that may not be decoded can still be restored.
SET itemsets.max_memory = '1MB';
SELECT itemsets.describe(b) FROM batch;
SELECT itemsets.compress(b) FROM batch;
SELECT b::text::itemsets.baskets::text = b::text FROM batch;

-- Input obeys the limit. The flaw in these 5,400 lines, under a right checksum, is seen only by decoding them all.
CREATE TABLE flawed AS SELECT encode(decode(
  'AeUC3HHg/cpOunUBAAAAmCpaPJgqAAARKLUv/SBZRQAAEAEBAQA0ASwAABEotS/9IDtFAAAQAQEBAD4BFgAAESi1L/0gWkUAABA8PAEANQEsABMotS/9'
  'YBgUTQAAEAAAAQAT1QMsABEotS/9IDxFAAAQAQEBAD8BFgARKLUv/SA8RQAAEAAAAQA/ARYAEyi1L/1gGBRNAAAQAAABABPVAyw=', 'base64')
  || decode(repeat('00', 206) || '01', 'hex'), 'base64') AS dumped;
SELECT dumped::itemsets.baskets FROM flawed;
SET itemsets.max_memory = '64kB';
CREATE TABLE restored AS SELECT dumped::itemsets.baskets AS b FROM flawed;
SELECT overlay(dumped PLACING 'AAAA' FROM 9)::itemsets.baskets FROM flawed;
RESET itemsets.max_memory;
SELECT itemsets.describe(b) FROM restored;
