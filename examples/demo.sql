-- A corner shop trades for three weeks. Each evening the day's lines become one stored batch, and the
-- newest seven batches are mined. Run it with `make demo`.
\set QUIET on
\pset footer off
\ir demo/shop.sql

CREATE TABLE daily_baskets (day date PRIMARY KEY, baskets itemsets.baskets);

CREATE VIEW this_week AS
SELECT min(day) AS first_day, max(day) AS last_day, itemsets.collect(baskets) AS baskets
FROM (SELECT * FROM daily_baskets ORDER BY day DESC LIMIT 7) newest;

CREATE VIEW best_bundles AS
SELECT rank, array_to_string(items, ' + ') AS bundle, round(utility, 2) AS profit, support AS receipts,
       round(lift::numeric, 1) AS lift
FROM this_week, itemsets.top_k(baskets, 5, min_size => 2, max_size => 4, min_support => 5);

CREATE PROCEDURE trade_until(last_day date) LANGUAGE plpgsql AS $$
DECLARE
  today date := coalesce((SELECT max(day) + 1 FROM daily_baskets), '2025-06-02');
BEGIN
  WHILE today <= last_day LOOP
    CALL trade(today);
    INSERT INTO daily_baskets
    SELECT today, itemsets.collect(receipt, product, quantity * margin)
    FROM sales WHERE sold_at >= today AND sold_at < today + 1;
    today := today + 1;
  END LOOP;
END $$;

CREATE VIEW headline AS
SELECT format(E'\n%s to %s: %s receipts, %s lines, profit %s', to_char(first_day, 'Dy FMDD Mon'),
              to_char(last_day, 'Dy FMDD Mon'), basket_count, line_count, round(utility, 2)) AS headline
FROM this_week, itemsets.describe(baskets);

\set report 'TABLE headline \\gset \\qecho :headline \\\\ TABLE best_bundles;'

\qecho 'The most profitable bundles of the last seven days, as the days arrive. First, an ordinary week.'
CALL trade_until('2025-06-08');
:report

\qecho 'A heat wave begins on Thursday.'
CALL trade_until('2025-06-13');
:report
CALL trade_until('2025-06-16');
:report

\qecho 'What sells with charcoal, which the shop offers at a loss?'
SELECT array_to_string(items, ' + ') AS bundle, round(utility, 2) AS profit, support AS receipts
FROM this_week, itemsets.top_k(baskets, 3, min_size => 2, containing => '{Charcoal}');

\qecho 'Who earns the money in the best of these? Confidence: how often it is bought when the others are.'
SELECT item, round(part.utility, 2) AS profit, round(confidence::numeric, 2) AS confidence
FROM this_week, itemsets.top_k(baskets, 1, min_size => 2, containing => '{Charcoal}') best,
     itemsets.inspect(baskets, best.items) part
ORDER BY profit DESC;

\qecho 'The weather turns, and the hot days slide out of the window.'
CALL trade_until('2025-06-23');
:report
\qecho 'Bundles overlap, so their profits must not be added up. The queries are in examples/demo.sql.'
