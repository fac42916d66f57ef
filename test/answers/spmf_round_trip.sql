-- Written as an SPMF file and read again, a data set is the same value.
SELECT itemsets.describe(again) AS found, itemsets.baskets_send(again) = itemsets.baskets_send(baskets) AS holds
FROM (SELECT itemsets.collect(basket, item, utility) AS baskets FROM :"table") collected,
     itemsets.from_spmf((SELECT string_agg(line, E'\n') FROM itemsets.to_spmf(baskets) line)) again \gset
\ir require.sql
