-- The worked example of Dawar, Sharma and Goyal (2017): two baskets a batch, two batches a window.
CREATE TABLE sales AS
SELECT (basket + 1) / 2 AS batch, basket, left(line, 1) AS item,
       substr(line, 2)::int * (ARRAY[5, 2, 1, 2, 3, 5, 1])[ascii(line) - 64] AS profit
FROM unnest(ARRAY['A1 C1 D1', 'A2 C6 E2 G5', 'A1 B2 C1 D6 E1 F5', 'A1 B4 C3 D3 E2', 'A1 B2 C2 E1 G2',
                  'B2 C2 E1 G2']) WITH ORDINALITY baskets (lines, basket),
     string_to_table(lines, ' ') line;

CREATE VIEW answers AS
SELECT batch - 1 AS period, rank, items, utility, support
FROM (SELECT batch, itemsets.collect(itemsets.collect(basket, item, profit)) OVER (ORDER BY batch ROWS 1 PRECEDING) AS w
      FROM sales GROUP BY batch) windows,
     itemsets.top_k(w, 3, with_ties => true)
WHERE batch > 1;

-- The paper has ABCDE 53, ABCDEF 50, and ABDE tied with ABDEF at 49.
TABLE answers;
SET itemsets.algorithm = vert_ds;
TABLE answers;
SET itemsets.algorithm = vert_naive;
TABLE answers;
RESET itemsets.algorithm;

SELECT rank, items, utility FROM itemsets.top_k((SELECT itemsets.collect(basket, item, profit) FROM sales WHERE batch <= 2), 3);
