-- A corner shop trades for three weeks, and one stream follows its last seven days. Run it with `make demo`.
\set QUIET on
\pset footer off
\ir demo/shop.sql

SELECT itemsets.create_stream('weekly', source => 'sales',
  basket => 'receipt', item => 'product', utility => 'quantity * margin',
  order_by => 'sold_at', batch_interval => '1 day', window_size => 7,
  k => 5, views => '{bundles,bundles_history,partners,movers,stats}') AS created \gset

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

-- Whether the shop has planted this set: all of an errand's list, or a part of it.
CREATE FUNCTION planted(items text[]) RETURNS text
RETURN coalesce((SELECT CASE WHEN items @> list THEN 'yes' ELSE 'part' END FROM errands WHERE items <@ list), 'no');

CREATE VIEW best_bundles AS
SELECT rank, label AS bundle, round(own_utility, 2) AS profit, support AS receipts,
       round(expected_support) AS "by chance", planted(itemset::text[])
FROM weekly_bundles ORDER BY rank;

\set report 'TABLE headline \\gset \\qecho :headline \\\\ TABLE best_bundles;'

\qecho 'Five bundles are planted in the sales of this shop, among delivery fees, gifts, wholesale orders and returns.'
SELECT array_to_string(list, ' + ') AS planted, CASE WHEN hot_share > mild_share THEN 'when it is hot' END AS mostly
FROM errands;

\qecho 'The bundles of the last seven days, as the days arrive. First, an ordinary week.'
CALL trade_until('2025-06-08');
:report

\qecho 'A bundle may leave out an item that earns little, or loses money as charcoal does.'
\qecho 'Ranked by profit alone, as in top_k, the same week is all fees.'
SELECT rank, array_to_string(items, ' + ') AS itemset, round(utility, 2) AS profit, support AS receipts, planted(items)
FROM itemsets.top_k(itemsets.stream_baskets('weekly'), 5, min_size => 2);

\qecho 'A heat wave begins on Thursday. What has changed by Saturday night, against a day earlier?'
CALL trade_until('2025-06-14');
SELECT direction, label AS itemset, round(change, 2) AS "profit change", support_before AS "receipts before",
       support_after AS after
FROM weekly_movers WHERE rank <= 3 ORDER BY direction DESC, rank;

\qecho 'The heat lasts until Monday.'
CALL trade_until('2025-06-16');
:report

\qecho 'What sells with charcoal? Confidence: the share of its receipts that have the partner.'
SELECT partner, support AS receipts, round(confidence::numeric, 2) AS confidence
FROM weekly_partners WHERE item = 'Charcoal' AND rank <= 2 ORDER BY rank;

\qecho 'The shop offers charcoal at a loss. Does that pay?'
SELECT round(utility, 2) AS "charcoal earns", round(basket_utility, 2) AS "its receipts earn"
FROM itemsets.measure(itemsets.stream_baskets('weekly'), '{Charcoal}');

\qecho 'A customer has scones and pesto in the cart. What should the till suggest?'
SELECT itemsets.refresh('weekly') AS refreshed \gset
SELECT item AS suggestion, because
FROM itemsets.stream_recommend('weekly', '{Scones,Pesto}', 4, excluding => '{Delivery,Free sample}');

\qecho 'The weather turns, and the hot days slide out of the window.'
CALL trade_until('2025-06-23');
:report

\qecho 'The stream has kept each window.'
SELECT to_char(window_end - interval '1 day', 'Dy FMDD Mon') AS "week until", label AS "best bundle",
       round(utility, 2) AS profit
FROM weekly_bundles_history WHERE rank = 1 AND is_full ORDER BY window_end;
\qecho 'The queries are in examples/demo.sql.'
