-- The whole of Online Retail, under default settings.
CREATE TEMP TABLE year AS SELECT itemsets.collect(basket, item) AS baskets FROM online_retail;

SELECT found, NOT exact AND closed_itemsets BETWEEN 1e10 AND 3e11 AND mean_error / mean_support < 0.1
         AND max_support = (SELECT count(DISTINCT basket) FROM online_retail GROUP BY item ORDER BY 1 DESC LIMIT 1)
       AS holds
FROM year, itemsets.support_stats(baskets) found \gset
\ir require.sql
