slice_name: Partners
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [item, rank, partner, confidence, lift]
  order_by_cols: ['["item", true]', '["rank", true]']
  row_limit: 10000
  include_search: true
  show_cell_bars: false
  column_config:
    confidence: {d3NumberFormat: .0%, showCellBars: true}
    lift: {d3NumberFormat: .1f}
uuid: 093195f2-a273-4fe3-b516-d28fef539b49
dataset_uuid: 7c9ae263-f75a-4054-bcd5-e491adee38f8
version: 1.0.0
