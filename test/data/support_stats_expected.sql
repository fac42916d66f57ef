CREATE TABLE support_stats_expected (
  file text, first_baskets int, min_support int, closed_itemsets bigint, mean float8, stddev float8,
  events_low bigint, events_mean bigint, events_high bigint, max_support bigint
);
\copy support_stats_expected FROM pstdin (HEADER)
ALTER TABLE support_stats_expected ADD data_set text GENERATED ALWAYS AS (split_part(file, '.', 1)) STORED;
