table_name: thresholds
cache_timeout: -1
description: The support thresholds of each kept, full window
schema: public
sql: |
  SELECT coalesce(group_key::text, 'All') AS group_key, window_end, low_threshold, mean_support, high_threshold
  FROM weekly_stats_history
  WHERE is_full
main_dttm_col: window_end
columns:
- {column_name: group_key, type: TEXT, verbose_name: Group}
- {column_name: window_end, type: TIMESTAMP, verbose_name: Window end, is_dttm: true}
- {column_name: low_threshold, type: DOUBLE PRECISION, verbose_name: Low threshold}
- {column_name: mean_support, type: DOUBLE PRECISION, verbose_name: Mean support}
- {column_name: high_threshold, type: DOUBLE PRECISION, verbose_name: High threshold}
metrics:
- {metric_name: high, expression: max(high_threshold), verbose_name: High}
- {metric_name: mean, expression: max(mean_support), verbose_name: Mean}
- {metric_name: low, expression: max(low_threshold), verbose_name: Low}
uuid: 681c7e3c-c2ab-5426-b442-de8272eb728c
database_uuid: 5ddbb20b-676c-53df-b421-699291698837
version: 1.0.0
