table_name: top_bundles
cache_timeout: -1
description: What sells together beyond chance in the current window
schema: public
sql: |
  SELECT coalesce(group_key::text, 'All') AS group_key, rank, label AS bundle, own_utility, support, affinity
  FROM weekly_bundles
columns:
- {column_name: group_key, type: TEXT, verbose_name: Group}
- {column_name: rank, type: INTEGER, verbose_name: Rank}
- {column_name: bundle, type: TEXT, verbose_name: Bundle}
- {column_name: own_utility, type: NUMERIC, verbose_name: Own utility}
- {column_name: support, type: BIGINT, verbose_name: Baskets}
- {column_name: affinity, type: DOUBLE PRECISION, verbose_name: Affinity}
metrics:
- {metric_name: bundle_utility, expression: sum(own_utility), verbose_name: Own utility}
uuid: ca927394-99a7-5dc9-a577-28b2708dfbea
database_uuid: 5ddbb20b-676c-53df-b421-699291698837
version: 1.0.0
