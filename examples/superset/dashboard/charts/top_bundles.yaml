slice_name: Top bundles
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: bundle
  metrics: [bundle_utility]
  groupby: []
  row_limit: 10
  orientation: horizontal
  x_axis_sort: bundle_utility
  x_axis_sort_asc: true
  order_desc: true
  show_value: true
  show_legend: false
  y_axis_format: ',.0f'
  x_axis_title_margin: 0
  y_axis_title_margin: 0
uuid: 86bc1c9a-c1d3-538b-81a3-b8b482bdea13
dataset_uuid: ca927394-99a7-5dc9-a577-28b2708dfbea
version: 1.0.0
