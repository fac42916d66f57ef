table_name: movers
cache_timeout: -1
description: The top itemsets whose rank differs from one batch earlier
schema: public
sql: |
  SELECT coalesce(group_key::text, 'All') AS group_key, label AS bundle, rank,
         coalesce(previous_rank::text, 'new') AS was, previous_rank - rank AS climb, utility
  FROM weekly_top_k
  WHERE previous_rank IS DISTINCT FROM rank
columns:
- {column_name: group_key, type: TEXT, verbose_name: Group}
- {column_name: bundle, type: TEXT, verbose_name: Bundle}
- {column_name: rank, type: INTEGER, verbose_name: Rank}
- {column_name: was, type: TEXT, verbose_name: Was}
- {column_name: climb, type: INTEGER, verbose_name: Climb}
- {column_name: utility, type: NUMERIC, verbose_name: Utility}
metrics: []
uuid: 8fbf3ef4-e9ef-5892-be1a-0bbbcf5b7ed7
database_uuid: 5ddbb20b-676c-53df-b421-699291698837
version: 1.0.0
