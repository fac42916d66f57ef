-- The seven calendar days that end on each trading day of Online Retail.
CALL check_answer(format($$
  SELECT day, rank, utility, support, items
  FROM (SELECT day, itemsets.collect(baskets) OVER (ORDER BY day RANGE '6 days' PRECEDING) AS week
        FROM (SELECT sold_at::date AS day, itemsets.collect(basket, item, quantity * price) AS baskets
              FROM online_retail GROUP BY day) days) weeks,
       itemsets.top_k(week, %s)$$, :'arguments'), :'expected');
