-- The windows of windows.sql, as the history of a stream through which one load passes.
SET client_min_messages = warning;
SELECT batch_baskets, window_size FROM workloads WHERE name = :'table' \gset
CREATE TABLE arrivals (LIKE :"table");
SELECT itemsets.create_stream('arriving', 'arrivals', 'basket', 'item', 'utility', 'batch',
  window_size => :window_size, k => 500, refresh => 'manual', views => '{top_k_history}');
SELECT itemsets.refresh('arriving');
INSERT INTO arrivals TABLE :"table";
SELECT itemsets.refresh('arriving');
CALL check_answer($$SELECT window_start, rank, utility, support, itemset::text[]
                    FROM arriving_top_k_history WHERE is_full$$, :'expected');
DROP TABLE arrivals CASCADE;
