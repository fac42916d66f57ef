
-- Compression

CREATE FUNCTION itemsets.compress(baskets itemsets.baskets) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_compress' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION itemsets.compress(itemsets.baskets) IS
  'the same lines, packed, with recurring itemsets replaced by links';

CREATE FUNCTION itemsets.compress(baskets itemsets.baskets, links_from itemsets.baskets) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_compress_with_links' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION itemsets.compress(itemsets.baskets, itemsets.baskets) IS
  'the same lines, packed, with links to the itemsets that recur in links_from; with none if that is null';

CREATE FUNCTION itemsets.item_list(baskets itemsets.baskets)
  RETURNS TABLE (id int, items text[], support bigint, saved_bytes bigint)
  AS 'MODULE_PATHNAME', 'itemsets_item_list' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 100;
COMMENT ON FUNCTION itemsets.item_list IS 'the links of a compressed value';
