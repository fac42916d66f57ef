-- The functions that take a query give the rows of the merged value, which the other tests check.
CREATE TABLE days AS
SELECT day, itemsets.collect(receipt, 'item ' || item, cents / 100.0) AS baskets
FROM (SELECT receipt, receipt / 500 AS day, item, (item * 37 % 90 - 9) * (1 + receipt % 3) AS cents
      FROM generate_series(1, 12000) receipt,
           LATERAL (SELECT (abs(hashint4(receipt * 8 + line)) % 15) * (abs(hashint4(-receipt * 8 - line)) % 15)
                    FROM generate_series(1, 2 + receipt % 6) line
                    UNION ALL SELECT 200 + receipt % 4 * 3 + part FROM generate_series(0, 2) part WHERE receipt % 7 = 0
                   ) line (item)) sales
GROUP BY day;
UPDATE days SET baskets = itemsets.compress(baskets) WHERE day % 5 = 0;
-- A row with nothing, and more lines for two baskets
INSERT INTO days VALUES (30, NULL);
INSERT INTO days SELECT 31, itemsets.collect(receipt, item, 900.125) FROM (VALUES (7, 'item 1'), (800, 'new')) v (receipt, item);

CREATE FUNCTION same_rows(call text, arguments text, memory text, OUT count bigint, OUT same boolean) AS $$
DECLARE
  expected text[];
BEGIN
  EXECUTE format('SELECT array_agg(a::text) FROM itemsets.%s((SELECT itemsets.collect(baskets) FROM days), %s) a',
                 call, arguments) INTO expected;
  PERFORM set_config('itemsets.max_memory', memory, true);
  EXECUTE format($q$SELECT count(*), array_agg(a::text) IS NOT DISTINCT FROM $1
                    FROM itemsets.%s_over('SELECT baskets FROM days', %s) a$q$, call, arguments)
    INTO count, same USING expected;
END $$ LANGUAGE plpgsql SET itemsets.max_memory = '1GB';

SET itemsets.max_memory = '1MB';
SELECT count(*) FROM itemsets.top_k((SELECT itemsets.collect(baskets) FROM days));
RESET itemsets.max_memory;

SELECT call, arguments, passes.count, passes.same AS in_passes, whole.same AS in_memory
FROM (VALUES ('top_k', '20'), ('top_k', '30, 2, 3, 5'), ('top_k', '15, closed => true, with_ties => true'),
             ('top_k', 'NULL, min_utility => 700.5'), ('top_k', '10, 2, min_support_share => 0.02'),
             ('top_k', $$10, containing => '{item 4}', excluding => '{item 12}'$$), ('top_k', '0'),
             ('bundles', '10'), ('bundles', $$5, containing_any => '{item 201,item 207}', max_shared_items => 0$$),
             ('partners', '3'), ('partners', $$2, 5, 'utility', excluding => '{item 0}'$$)) calls (call, arguments),
     same_rows(call, arguments, '1MB') passes, same_rows(call, arguments, '1GB') whole;

-- In parallel workers
ALTER TABLE days SET (parallel_workers = 2);
SET parallel_leader_participation = off;
SELECT call, same FROM unnest('{top_k,bundles,partners}'::text[]) call, same_rows(call, '4', '2MB');
RESET parallel_leader_participation;

SET itemsets.max_memory = '1MB';
SELECT count(*) FROM itemsets.top_k_over(NULL);
SELECT count(*) FROM itemsets.bundles_over('SELECT baskets FROM days WHERE day = 30');
SELECT count(*) FROM itemsets.partners_over('SELECT baskets FROM days WHERE false ORDER BY day;');

-- Queries that are refused
SELECT itemsets.top_k_over('SELECT day, baskets FROM days');
SELECT itemsets.top_k_over('SELECT day FROM days');
\echo :LAST_ERROR_SQLSTATE
SELECT itemsets.top_k_over('SELECT baskets FROM nights');
\set VERBOSITY terse
SELECT itemsets.top_k_over('');
SELECT itemsets.top_k_over('DELETE FROM days RETURNING baskets');
SELECT itemsets.top_k_over('WITH gone AS (DELETE FROM days RETURNING baskets) TABLE gone');
SELECT itemsets.top_k_over('SELECT baskets INTO copied FROM days');
SELECT itemsets.top_k_over('SELECT baskets FROM days; DROP TABLE days');
SELECT itemsets.top_k_over('SELECT baskets FROM days FOR UPDATE');
CREATE FUNCTION wipe() RETURNS boolean AS 'DELETE FROM days RETURNING true' LANGUAGE sql;
SELECT itemsets.bundles_over('SELECT baskets FROM days WHERE wipe()');
SELECT count(*) FROM days;
SELECT itemsets.top_k_over('SELECT itemsets.scale(baskets, 1 + floor(random() * 100)) FROM days WHERE day < 30');
\echo :LAST_ERROR_SQLSTATE
SELECT itemsets.top_k_over('SELECT baskets FROM days UNION ALL SELECT itemsets.collect(1, 2)');
SELECT itemsets.top_k_over('SELECT baskets FROM days', -1);

-- What cannot fit
\set VERBOSITY sqlstate
RESET itemsets.max_memory;
CREATE TABLE one_row AS SELECT itemsets.collect(n / 9, n % 1000, n) AS baskets FROM generate_series(1, 60000) n;
SET itemsets.max_memory = '1MB';
SELECT itemsets.top_k_over('TABLE one_row');
SELECT :'LAST_ERROR_MESSAGE' ~ '^one row of \d+ bytes is too large' AS names_the_row;
SELECT itemsets.top_k_over('SELECT baskets FROM days, generate_series(1, 2)');
SELECT :'LAST_ERROR_MESSAGE' ~ '^basket "\d+" lies in more than one row' AS names_a_key;

-- The caller's rights
CREATE ROLE regress_over_analyst;
SET ROLE regress_over_analyst;
SELECT itemsets.top_k_over('SELECT baskets FROM days');
RESET ROLE;
GRANT SELECT ON days TO regress_over_analyst;
ALTER TABLE days ENABLE ROW LEVEL SECURITY;
CREATE POLICY most ON days USING (day < 20);
SELECT support AS expected FROM itemsets.top_k_over('SELECT baskets FROM days WHERE day < 20', 1) \gset
SET ROLE regress_over_analyst;
SELECT support = :expected AS sees_its_own_rows FROM itemsets.top_k_over('SELECT baskets FROM days', 1);
RESET ROLE;

-- The aggregate behind a pass takes nothing else.
SELECT itemsets._pass_add('x', baskets, '') FROM days;
SELECT itemsets._pass(baskets, '\x0102030405') FROM days;
SELECT itemsets._pass(baskets, NULL) FROM days;

-- A call leaves the transaction as it was.
BEGIN;
SELECT count(*) FROM itemsets.top_k_over('SELECT baskets FROM days');
SELECT count(*) FROM itemsets.progress;
DROP TABLE days, one_row;
DROP FUNCTION same_rows, wipe;
DROP ROLE regress_over_analyst;
COMMIT;
