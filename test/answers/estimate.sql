-- With the limit at a fifth of the true count, the estimated mean is within 3%.
\set in_order :table _in_order
SELECT floor(closed_itemsets / 5) AS fifth FROM :"expected"
WHERE data_set = :'table' AND first_baskets = :baskets \gset
SET itemsets.exact_closed_limit = :fifth;

SELECT found, NOT exact AND abs(mean_support / mean - 1) <= 0.03 AND found.max_support = wanted.max_support
         AND abs(found.closed_itemsets / wanted.closed_itemsets - 1) <= 0.15 AS holds
FROM :"expected" wanted,
     itemsets.support_stats((SELECT itemsets.collect(basket, item) FROM :"in_order" WHERE position <= :baskets),
                            min_support) found
WHERE data_set = :'table' AND first_baskets = :baskets \gset
\ir require.sql
