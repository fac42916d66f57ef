slice_name: Events
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [event, support, lift, status]
  order_by_cols: ['["status", false]', '["rank", true]']
  row_limit: 100
  show_cell_bars: false
  column_config:
    support: {showCellBars: true}
    lift: {d3NumberFormat: .1f}
uuid: 89641612-b971-56c7-9f2b-6c17bd48f164
dataset_uuid: dd0b8128-2157-5c9e-b8d8-ff622bbad606
version: 1.0.0
