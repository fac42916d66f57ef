
GRANT USAGE ON SCHEMA itemsets TO PUBLIC;

-- The type

CREATE TYPE itemsets.baskets;

CREATE FUNCTION itemsets.baskets_in(cstring) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_baskets_in' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION itemsets.baskets_out(itemsets.baskets) RETURNS cstring
  AS 'MODULE_PATHNAME', 'itemsets_baskets_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION itemsets.baskets_recv(internal) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_baskets_recv' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION itemsets.baskets_send(itemsets.baskets) RETURNS bytea
  AS 'MODULE_PATHNAME', 'itemsets_baskets_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

-- External: PostgreSQL's own compression would take longer than mining.
CREATE TYPE itemsets.baskets (
  INPUT = itemsets.baskets_in, OUTPUT = itemsets.baskets_out,
  RECEIVE = itemsets.baskets_recv, SEND = itemsets.baskets_send,
  STORAGE = external
);
COMMENT ON TYPE itemsets.baskets IS 'a compact, storable, mergeable set of baskets';

-- Reading and changing a value

CREATE FUNCTION itemsets.lines(baskets itemsets.baskets) RETURNS TABLE (basket text, item text, utility numeric)
  AS 'MODULE_PATHNAME', 'itemsets_lines' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.lines IS 'the lines of a value, one for each basket and item';

CREATE FUNCTION itemsets.describe(baskets itemsets.baskets,
  OUT basket_count bigint, OUT line_count bigint, OUT item_count bigint, OUT utility numeric,
  OUT bytes bigint, OUT saved_bytes bigint)
  AS 'MODULE_PATHNAME', 'itemsets_describe' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.describe IS 'the counts, total utility and size of a value';

CREATE FUNCTION itemsets.scale(baskets itemsets.baskets, factor float8) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_scale' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.scale IS 'multiplies every utility';

CREATE FUNCTION itemsets.limit_basket_size(baskets itemsets.baskets, max_items int) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_limit_basket_size' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.limit_basket_size IS 'leaves out the baskets of more than max_items items';

CREATE FUNCTION itemsets.without_baskets(baskets itemsets.baskets, keys itemsets.baskets) RETURNS itemsets.baskets
  AS 'MODULE_PATHNAME', 'itemsets_without_baskets' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.without_baskets IS 'leaves out the baskets whose key the second value has';

CREATE FUNCTION itemsets.shares_baskets(baskets itemsets.baskets, keys itemsets.baskets) RETURNS boolean
  AS 'MODULE_PATHNAME', 'itemsets_shares_baskets' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION itemsets.shares_baskets IS 'whether two values have a basket key in common';

CREATE FUNCTION itemsets.inspect(baskets itemsets.baskets, items text[])
  RETURNS TABLE (item text, utility numeric, confidence float8)
  AS 'MODULE_PATHNAME', 'itemsets_inspect' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 3;
COMMENT ON FUNCTION itemsets.inspect IS 'splits the utility of an itemset by item';

CREATE FUNCTION itemsets.baskets_with(baskets itemsets.baskets, items text[])
  RETURNS TABLE (basket text, utility numeric)
  AS 'MODULE_PATHNAME', 'itemsets_baskets_with' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 100;
COMMENT ON FUNCTION itemsets.baskets_with IS 'the baskets that hold an itemset, and its utility in each';
