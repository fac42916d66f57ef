slice_name: Support thresholds over time
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: window_end
  metrics: [high, mean, low]
  groupby: []
  row_limit: 10000
  markerEnabled: true
  markerSize: 4
  show_legend: true
  rich_tooltip: true
  y_axis_format: ',.1f'
  x_axis_time_format: '%d %b'
uuid: 828692d1-c19d-59bf-ba72-0f2eb7666567
dataset_uuid: 681c7e3c-c2ab-5426-b442-de8272eb728c
version: 1.0.0
