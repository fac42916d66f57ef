-- A corner shop trades for three weeks, and one stream follows its last seven days. Run it with `make demo`.
\set QUIET on
\pset footer off
\ir demo/shop.sql

SELECT itemsets.create_stream('weekly', source => 'sales',
  basket => 'receipt', item => 'product', utility => 'quantity * margin',
  order_by => 'sold_at', batch_interval => '1 day', window_size => 7,
  k => 5, min_size => 2, max_size => 4, min_support => 5) AS created \gset

-- The shop only inserts its sales. It knows nothing of the stream.
CREATE PROCEDURE trade_until(last_day date) LANGUAGE plpgsql AS $$
DECLARE
  today date := coalesce((SELECT max(sold_at)::date + 1 FROM sales), '2025-06-02');
BEGIN
  WHILE today <= last_day LOOP
    CALL trade(today);
    COMMIT;
    today := today + 1;
  END LOOP;
END $$;

CREATE VIEW headline AS
SELECT format(E'\n%s to %s: %s receipts, %s lines, profit %s', to_char(window_start, 'Dy FMDD Mon'),
              to_char(window_end - interval '1 day', 'Dy FMDD Mon'), basket_count, line_count,
              round(utility, 2)) AS headline
FROM weekly_stats;

CREATE VIEW best_bundles AS
SELECT rank, coalesce(previous_rank::text, 'new') AS yesterday, label AS bundle, round(utility, 2) AS profit,
       support AS receipts, round(lift::numeric, 1) AS lift
FROM weekly_top_k ORDER BY rank;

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
FROM itemsets.top_k(itemsets.stream_baskets('weekly'), 3, min_size => 2, containing => '{Charcoal}');

\qecho 'Who earns the money in the best bundle? Confidence: how often it is bought when the others are.'
SELECT item, round(utility, 2) AS profit, round(confidence::numeric, 2) AS confidence
FROM weekly_top_k_items WHERE rank = 1 ORDER BY profit DESC;

\qecho 'The weather turns, and the hot days slide out of the window.'
CALL trade_until('2025-06-23');
:report

\qecho 'The stream has kept each window.'
SELECT to_char(window_end - interval '1 day', 'Dy FMDD Mon') AS "week until", label AS "best bundle",
       round(utility, 2) AS profit
FROM weekly_top_k_history WHERE rank = 1 AND is_full ORDER BY window_end;
\qecho 'Bundles overlap, so their profits must not be added up. The queries are in examples/demo.sql.'
