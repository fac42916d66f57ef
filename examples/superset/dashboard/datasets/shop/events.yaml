table_name: events
cache_timeout: -1
description: The combinations that are frequent by the standard of their own window
schema: public
sql: |
  SELECT coalesce(group_key::text, 'All') AS group_key, rank, label AS event, support, lift,
         CASE WHEN is_new THEN 'new' ELSE '' END AS status
  FROM weekly_events
  WHERE size > 1
columns:
- {column_name: group_key, type: TEXT, verbose_name: Group}
- {column_name: rank, type: INTEGER, verbose_name: Rank}
- {column_name: event, type: TEXT, verbose_name: Event}
- {column_name: support, type: BIGINT, verbose_name: Baskets}
- {column_name: lift, type: DOUBLE PRECISION, verbose_name: Lift}
- {column_name: status, type: TEXT, verbose_name: Status}
metrics: []
uuid: dd0b8128-2157-5c9e-b8d8-ff622bbad606
database_uuid: 5ddbb20b-676c-53df-b421-699291698837
version: 1.0.0
