table_name: movers
cache_timeout: -1
description: The itemsets whose utility rose or fell the most with the last finished batch
schema: public
sql: |
  SELECT coalesce(group_key::text, 'All') AS group_key, label AS itemset, change, support_before, support_after
  FROM weekly_movers
  WHERE rank <= 5
columns:
- {column_name: group_key, type: TEXT, verbose_name: Group}
- {column_name: itemset, type: TEXT, verbose_name: Itemset}
- {column_name: change, type: NUMERIC, verbose_name: Change in utility}
- {column_name: support_before, type: BIGINT, verbose_name: Baskets before}
- {column_name: support_after, type: BIGINT, verbose_name: Baskets after}
metrics: []
uuid: 8fbf3ef4-e9ef-5892-be1a-0bbbcf5b7ed7
database_uuid: 5ddbb20b-676c-53df-b421-699291698837
version: 1.0.0
