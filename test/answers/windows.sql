-- Every full window of a file of baskets, at k = 500.
SELECT window_size, (SELECT max(basket) FROM :"table") / batch_baskets AS full_batches
FROM workloads WHERE name = :'table' \gset

CALL check_answer(format($$
  SELECT batch - %2$s + 1, rank, utility, support, items
  FROM (SELECT batch, itemsets.collect(baskets) OVER (ORDER BY batch ROWS %2$s - 1 PRECEDING) AS baskets
        FROM (SELECT batch, itemsets.collect(basket, item, utility) AS baskets
              FROM %1$I WHERE batch <= %3$s GROUP BY batch) batches) windows,
       itemsets.top_k(baskets, 500)
  WHERE batch >= %2$s$$, :'table', :window_size, :full_batches), :'expected');
