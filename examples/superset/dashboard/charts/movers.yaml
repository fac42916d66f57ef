slice_name: Movers
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [rank, was, climb, bundle, utility]
  order_by_cols: ['["rank", true]']
  row_limit: 100
  show_cell_bars: false
  column_config:
    climb: {d3NumberFormat: +d, showCellBars: true, colorPositiveNegative: true}
    utility: {d3NumberFormat: ',.2f'}
uuid: 8bae2c8f-e37b-58d3-8bcd-21073bf7040c
dataset_uuid: 8fbf3ef4-e9ef-5892-be1a-0bbbcf5b7ed7
version: 1.0.0
