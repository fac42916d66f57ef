table_name: partners
cache_timeout: -1
description: What sells with each item in the current window
schema: public
sql: |
  SELECT coalesce(group_key::text, 'All') AS group_key, item, rank, partner, confidence, lift
  FROM weekly_partners
  WHERE rank <= 3
columns:
- {column_name: group_key, type: TEXT, verbose_name: Group}
- {column_name: item, type: TEXT, verbose_name: Item}
- {column_name: rank, type: INTEGER, verbose_name: Rank}
- {column_name: partner, type: TEXT, verbose_name: Sells with}
- {column_name: confidence, type: DOUBLE PRECISION, verbose_name: Confidence}
- {column_name: lift, type: DOUBLE PRECISION, verbose_name: Lift}
metrics: []
uuid: 7c9ae263-f75a-4054-bcd5-e491adee38f8
database_uuid: 5ddbb20b-676c-53df-b421-699291698837
version: 1.0.0
