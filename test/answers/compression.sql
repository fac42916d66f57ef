-- A whole data set compresses to at most :most bytes a line, has links, and loses nothing.
CREATE TEMP TABLE forms AS
SELECT plain, itemsets.compress(plain) AS packed, :most AS most
FROM (SELECT itemsets.collect(:arguments) AS plain FROM :"table") v;

DO $$
DECLARE
  f record;
BEGIN
  SELECT * INTO STRICT f FROM forms, itemsets.describe(packed);
  ASSERT f.bytes <= f.most * f.line_count, format('%s bytes for %s lines', f.bytes, f.line_count);
  ASSERT (SELECT min(saved_bytes) > 0 FROM itemsets.item_list(f.packed)), 'no links, or one that saves nothing';
  -- Scaling writes the lines out plain, and the same lines give the same bytes.
  ASSERT itemsets.baskets_send(itemsets.scale(f.packed, 1)) = itemsets.baskets_send(f.plain), 'the lines differ';
END $$;
