-- Unusual schemas, settings and orders of events. Each query says what it should give.
\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
CREATE SCHEMA oddities;
SET search_path = oddities;

-- A char(n) header pads the key that its varchar lines do not.
CREATE TABLE orders (id char(8), parent char(8), load int, paid boolean);
CREATE TABLE lines (order_id varchar(8), sku text, pence int);
CREATE TABLE notes (order_id char(8), note text);
INSERT INTO orders VALUES ('A', 'A', 1, true), ('B', 'A', 1, true);
INSERT INTO lines VALUES ('A', 'tea', 1), ('B', 'tea', 2);
CREATE VIEW by_line AS SELECT order_id AS id, sku, pence, load FROM orders JOIN lines ON order_id = id WHERE paid;
CREATE VIEW by_header AS SELECT id, sku, pence, load FROM orders JOIN lines ON order_id = id WHERE paid;
-- Conditions that keep the rows which fail them do not make id equal to parent.
CREATE VIEW outer_join AS SELECT parent AS id, sku, pence, load, note
FROM orders JOIN lines l ON l.order_id = id LEFT JOIN notes n ON n.order_id = id AND id = parent WHERE paid;
CREATE VIEW subquery AS SELECT parent AS id, sku, pence, load,
  EXISTS (SELECT FROM notes n WHERE n.order_id = id AND n.order_id = parent) AS noted
FROM orders JOIN lines l ON l.order_id = id WHERE paid;
CREATE VIEW inner_key AS SELECT n.order_id AS id, note AS sku, 1 AS pence, load
FROM orders LEFT JOIN notes n ON n.order_id = id;
SELECT count(itemsets.create_stream(name, name::regclass, 'id', 'sku', 'pence', 'load', refresh => 'manual',
                                    basket_columns => columns::text[]))
FROM (VALUES ('by_line', '{lines.order_id}'), ('by_header', '{orders.id, lines.order_id}'),
             ('outer_join', '{orders.parent}'), ('subquery', '{orders.parent}'),
             ('inner_key', '{orders.id, notes.order_id}')) s(name, columns);
CREATE VIEW tea AS SELECT (SELECT utility FROM by_line_top_k) AS a, (SELECT utility FROM by_header_top_k) AS b,
                          (SELECT utility FROM outer_join_top_k) AS c, (SELECT utility FROM subquery_top_k) AS d;
SELECT bool_and(itemsets.refresh(name)) FROM itemsets.streams WHERE stream_schema = 'oddities';
UPDATE lines SET pence = 50 WHERE order_id = 'B';
SELECT 'all 51', * FROM tea;
SELECT bool_and(itemsets.refresh(name)) FROM itemsets.streams WHERE stream_schema = 'oddities';
UPDATE orders SET paid = false WHERE id = 'A';
SELECT 'all 50', * FROM tea;

-- A longer history or window reaches past the cuts that were kept.
CREATE TABLE counted AS SELECT id, 'tea' AS sku FROM generate_series(1, 100) id;
SELECT itemsets.create_stream('fives', 'counted', 'id', 'sku', order_by => 'id', batch_baskets => 5,
                              window_size => 3, keep_history => 2, refresh => 'manual');
SELECT itemsets.refresh('fives');
SELECT itemsets.alter_stream('fives', keep_history => 8);
SELECT '8 of 15', count(*), min(utility), bool_and(is_full) FROM fives_top_k_history;
SELECT itemsets.refresh('fives');
SELECT itemsets.alter_stream('fives', window_size => 15);
SELECT '75 from 26', utility, window_start, is_full FROM fives_top_k;

-- The type of the items is renamed.
CREATE TYPE drink AS ENUM ('tea');
CREATE TABLE drinks AS SELECT 1 AS id, 'tea'::drink AS sku;
CREATE TABLE drink_names AS SELECT 'tea'::drink AS sku, 'Tea' AS name;
SELECT itemsets.create_stream('bar', 'drinks', 'id', 'sku', order_by => 'id', item_labels => 'drink_names',
                              refresh => 'manual');
ALTER TYPE drink RENAME TO beverage;
SELECT itemsets.suspend('bar'), itemsets.resume('bar');
SELECT 'Tea', label FROM bar_top_k_items;

-- Dates are read as the creator reads them, whoever asks.
CREATE TABLE imported AS SELECT 1 AS id, 'tea' AS sku, '01/02/03 03:00' AS sold;
SET DateStyle = 'ISO, DMY';
SELECT itemsets.create_stream('days', 'imported', 'id', 'sku', order_by => $$sold::timestamp AT TIME ZONE 'IST'$$,
  batch_interval => '1 day', window_size => 1, time_zone => 'UTC', refresh => 'manual');
SET DateStyle = 'ISO, MDY';
SET timezone_abbreviations = 'India';
SELECT '2003-02-01', window_start AT TIME ZONE 'UTC' FROM days_top_k;
RESET timezone_abbreviations;

-- A mistyped year that no timestamp can hold.
CREATE TABLE typos (id int, sku text, day date);
INSERT INTO typos VALUES (1, 'tea', '2024-01-01'), (2, 'jam', '2024011-01-01');
SELECT itemsets.create_stream('timed', 'typos', 'id', 'sku', order_by => 'day', batch_interval => '1 day',
                              refresh => 'manual'),
       itemsets.create_stream('valued', 'typos', 'id', 'sku', order_by => 'day', refresh => 'manual');
SELECT 'tea', itemset FROM timed_top_k UNION ALL SELECT 'tea', itemset FROM valued_top_k;

-- A stream without views outlives a CASCADE elsewhere, which works under any setting.
DROP VIEW bar_top_k, bar_top_k_items, bar_stats, bar_events, bar_top_k_history, bar_stats_history;
\connect
SET client_min_messages = warning;
SET standard_conforming_strings = off;
DROP TABLE oddities.typos CASCADE;
SELECT 'bar', name FROM itemsets.streams WHERE stream_schema = 'oddities' AND name IN ('bar', 'timed', 'valued');
DROP SCHEMA oddities CASCADE;
SELECT 'none', count(*) FROM itemsets.streams WHERE stream_schema = 'oddities';
