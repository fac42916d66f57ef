-- How often must products sell together before it means something? The week's own receipts answer: s0 is the
-- mean support of their closed itemsets, and s0 ± σ are a loose and a strict alternative.
--
-- Run it with: scripts/with-postgres psql -f examples/choosing_a_threshold.sql
\set QUIET on
\pset footer off
\ir demo/shop.sql

DO $$ BEGIN FOR day IN 0..6 LOOP CALL trade(date '2025-06-02' + day); END LOOP; END $$;

CREATE TABLE week AS SELECT itemsets.collect(receipt, product, quantity * margin) AS baskets
FROM sales WHERE product NOT IN ('Delivery', 'Free sample');
CREATE TABLE stats AS SELECT stats.* FROM week, itemsets.support_stats(baskets) stats;

\qecho 'The closed itemsets of one week'
SELECT basket_count AS receipts, closed_itemsets, round(mean_support::numeric, 1) AS s0,
       round(stddev_support::numeric, 1) AS sigma, max_support, exact
FROM stats;

-- Supports are skewed, so s0 − σ is often below 1, where it lets everything through.
CREATE VIEW thresholds AS
SELECT name, greatest(threshold, 1) AS min_support, events
FROM stats, LATERAL (VALUES ('loose: s0 - sigma', low_threshold, events_low), ('s0', mean_support, events_mean),
                            ('strict: s0 + sigma', high_threshold, events_high)) choices (name, threshold, events);

\qecho 'How many itemsets each threshold leaves'
SELECT name, ceil(min_support) AS receipts_needed, events AS itemsets FROM thresholds ORDER BY min_support;

\qecho 'At each threshold, the combinations that beat chance by most. The loose one is fooled by a few receipts.'
SELECT name, array_to_string(items, ' + ') AS bundle, support AS receipts, round(lift::numeric) AS lift
FROM week, thresholds,
     LATERAL (SELECT * FROM itemsets.closed(baskets, min_support => min_support, min_size => 2, max_size => 5)
              ORDER BY lift DESC, rank LIMIT 2) best
ORDER BY min_support, lift DESC;

\qecho 'The most profitable bundles among those that meet the strict threshold'
SELECT array_to_string(items, ' + ') AS bundle, round(utility, 2) AS profit, support AS receipts
FROM week, stats, itemsets.top_k(baskets, 3, min_size => 2, min_support => high_threshold);
