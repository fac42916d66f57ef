-- Over many windows of Online Retail, the truth lies within two standard errors about 95% of the time.
CREATE TEMP TABLE windows AS
SELECT position / :baskets AS number, itemsets.collect(basket, item) AS baskets
FROM online_retail_in_order WHERE position < :baskets * :windows GROUP BY 1;

SET itemsets.exact_closed_limit = 100000000;
CREATE TEMP TABLE truths AS
SELECT number, mean_support AS mean FROM windows, itemsets.support_stats(baskets) WHERE exact;

SET itemsets.exact_closed_limit = 1;
SELECT (count(*), avg((abs(score) <= 2)::int), sqrt(avg(score ^ 2))) AS found,
       count(*) >= 0.8 * :windows AND avg((abs(score) <= 2)::int) >= 0.88
         AND sqrt(avg(score ^ 2)) BETWEEN 0.7 AND 1.3 AS holds
FROM (SELECT (mean_support - mean) / mean_error AS score
      FROM windows JOIN truths USING (number), itemsets.support_stats(baskets) WHERE mean_error > 0) scores \gset
\ir require.sql
