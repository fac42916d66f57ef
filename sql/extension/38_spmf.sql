
-- The files of SPMF and FIMI

CREATE FUNCTION itemsets.from_spmf(contents text, item_names boolean DEFAULT true) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_from_spmf' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.from_spmf IS 'the baskets in the text of an SPMF or FIMI file';

CREATE FUNCTION itemsets.to_spmf(baskets itemsets.baskets, utilities boolean DEFAULT true) RETURNS SETOF text
  AS 'MODULE_PATHNAME', 'itemsets_to_spmf' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.to_spmf IS 'the lines of an SPMF file that holds the baskets; without utilities, of a FIMI file';
