slice_name: Movers
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [itemset, change, support_before, support_after]
  order_by_cols: ['["change", false]']
  row_limit: 100
  show_cell_bars: false
  column_config:
    change: {d3NumberFormat: '+,.2f', showCellBars: true, colorPositiveNegative: true}
uuid: 8bae2c8f-e37b-58d3-8bcd-21073bf7040c
dataset_uuid: 8fbf3ef4-e9ef-5892-be1a-0bbbcf5b7ed7
version: 1.0.0
