-- The whole year of Online Retail.
CALL check_answer(format($$
  SELECT 1, rank, utility, support, items
  FROM itemsets.top_k((SELECT itemsets.collect(basket, item, quantity * price) FROM online_retail), %s)$$,
  :'arguments'), :'expected');
