
-- Streams: creating and altering one. src/stream/definition/definition.hpp lists the arguments in the same order.

CREATE FUNCTION itemsets.create_stream(
  name text, source regclass DEFAULT NULL, basket text DEFAULT NULL, item text DEFAULT NULL,
  utility text DEFAULT '1', order_by text DEFAULT NULL, batch_interval interval DEFAULT NULL,
  batch_baskets int DEFAULT NULL, window_size int DEFAULT NULL, anchor text DEFAULT 'data',
  complete_batches boolean DEFAULT false, time_zone text DEFAULT current_setting('TimeZone'),
  batch_offset interval DEFAULT '0', filter text DEFAULT NULL, group_by text DEFAULT NULL,
  item_labels regclass DEFAULT NULL, basket_columns text[] DEFAULT NULL, k bigint DEFAULT 10,
  min_size int DEFAULT NULL, max_size int DEFAULT NULL, min_support float8 DEFAULT NULL,
  min_support_share numeric DEFAULT NULL, min_utility numeric DEFAULT NULL, containing text[] DEFAULT NULL,
  excluding text[] DEFAULT NULL, closed boolean DEFAULT false, with_ties boolean DEFAULT false,
  max_basket_size int DEFAULT NULL, events_k bigint DEFAULT 100, events_threshold text DEFAULT 'mean',
  stats_min_support float8 DEFAULT 1, refresh text DEFAULT 'background', max_staleness interval DEFAULT '0',
  keep_history int DEFAULT 30, views text[] DEFAULT NULL)
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_create_stream' LANGUAGE C;
COMMENT ON FUNCTION itemsets.create_stream IS 'Makes views that follow a sliding window of a table or view';

-- The defaults stand for "not given", so that NULL can be given.
CREATE FUNCTION itemsets.alter_stream(
  name text, source regclass DEFAULT '-', basket text DEFAULT '(unchanged)',
  item text DEFAULT '(unchanged)', utility text DEFAULT '(unchanged)', order_by text DEFAULT '(unchanged)',
  batch_interval interval DEFAULT '-2147483647 days', batch_baskets int DEFAULT -2147483647,
  window_size int DEFAULT -2147483647, anchor text DEFAULT '(unchanged)',
  complete_batches boolean DEFAULT NULL, time_zone text DEFAULT '(unchanged)',
  batch_offset interval DEFAULT '-2147483647 days', filter text DEFAULT '(unchanged)',
  group_by text DEFAULT '(unchanged)', item_labels regclass DEFAULT '-',
  basket_columns text[] DEFAULT '{(unchanged)}', k bigint DEFAULT -2147483647,
  min_size int DEFAULT -2147483647, max_size int DEFAULT -2147483647,
  min_support float8 DEFAULT -2147483647, min_support_share numeric DEFAULT -2147483647,
  min_utility numeric DEFAULT -2147483647, containing text[] DEFAULT '{(unchanged)}',
  excluding text[] DEFAULT '{(unchanged)}', closed boolean DEFAULT NULL, with_ties boolean DEFAULT NULL,
  max_basket_size int DEFAULT -2147483647, events_k bigint DEFAULT -2147483647,
  events_threshold text DEFAULT '(unchanged)', stats_min_support float8 DEFAULT -2147483647,
  refresh text DEFAULT '(unchanged)', max_staleness interval DEFAULT '-2147483647 days',
  keep_history int DEFAULT -2147483647, views text[] DEFAULT '{(unchanged)}')
  RETURNS void AS 'MODULE_PATHNAME', 'itemsets_alter_stream' LANGUAGE C;
COMMENT ON FUNCTION itemsets.alter_stream IS 'Changes the given arguments of a stream';
