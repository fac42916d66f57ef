table_name: top_bundles
cache_timeout: -1
description: The best itemsets of the current window
schema: public
sql: |
  SELECT coalesce(group_key::text, 'All') AS group_key, rank, label AS bundle, utility, support
  FROM weekly_top_k
columns:
- {column_name: group_key, type: TEXT, verbose_name: Group}
- {column_name: rank, type: INTEGER, verbose_name: Rank}
- {column_name: bundle, type: TEXT, verbose_name: Bundle}
- {column_name: utility, type: NUMERIC, verbose_name: Utility}
- {column_name: support, type: BIGINT, verbose_name: Baskets}
metrics:
- {metric_name: bundle_utility, expression: max(utility), verbose_name: Utility}
uuid: ca927394-99a7-5dc9-a577-28b2708dfbea
database_uuid: 5ddbb20b-676c-53df-b421-699291698837
version: 1.0.0
