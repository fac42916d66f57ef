-- One row of closed-itemset statistics. The expected mean and deviation have nine decimals.
SET itemsets.exact_closed_limit = 10000000;
\set in_order :table _in_order

SELECT found, exact AND basket_count = first_baskets
         AND abs(mean_support - mean) < 1e-8 AND abs(stddev_support - stddev) < 1e-8
         AND (found.closed_itemsets, found.events_low, found.events_mean, found.events_high, found.max_support)
           = (wanted.closed_itemsets, wanted.events_low, wanted.events_mean, wanted.events_high, wanted.max_support)
       AS holds
FROM :"expected" wanted,
     itemsets.support_stats((SELECT itemsets.collect(basket, item) FROM :"in_order" WHERE position <= :baskets),
                            min_support) found
WHERE data_set = :'table' AND first_baskets = :baskets \gset
\ir require.sql
