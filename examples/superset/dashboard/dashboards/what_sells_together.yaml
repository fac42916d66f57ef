dashboard_title: What sells together
slug: itemsets
published: true
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID:
    id: ROOT_ID
    type: ROOT
    children: [GRID_ID]
  GRID_ID:
    id: GRID_ID
    type: GRID
    children: [ROW-1, ROW-2, ROW-3]
    parents: [ROOT_ID]
  ROW-1:
    id: ROW-1
    type: ROW
    children: [CHART-top_bundles, CHART-movers]
    parents: [ROOT_ID, GRID_ID]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-top_bundles:
    id: CHART-top_bundles
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-1]
    meta: {chartId: 1, uuid: 86bc1c9a-c1d3-538b-81a3-b8b482bdea13, width: 6, height: 44}
  CHART-movers:
    id: CHART-movers
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-1]
    meta: {chartId: 2, uuid: 8bae2c8f-e37b-58d3-8bcd-21073bf7040c, width: 6, height: 44}
  ROW-2:
    id: ROW-2
    type: ROW
    children: [CHART-partners]
    parents: [ROOT_ID, GRID_ID]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-partners:
    id: CHART-partners
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-2]
    meta: {chartId: 5, uuid: 093195f2-a273-4fe3-b516-d28fef539b49, width: 12, height: 44}
  ROW-3:
    id: ROW-3
    type: ROW
    children: [CHART-thresholds, CHART-events]
    parents: [ROOT_ID, GRID_ID]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-thresholds:
    id: CHART-thresholds
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-3]
    meta: {chartId: 3, uuid: 828692d1-c19d-59bf-ba72-0f2eb7666567, width: 6, height: 44}
  CHART-events:
    id: CHART-events
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-3]
    meta: {chartId: 4, uuid: 89641612-b971-56c7-9f2b-6c17bd48f164, width: 6, height: 44}
metadata:
  color_scheme: supersetColors
  refresh_frequency: 60
  cross_filters_enabled: false
  native_filter_configuration:
  - id: NATIVE_FILTER-group
    type: NATIVE_FILTER
    name: Group
    filterType: filter_select
    requiredFirst: true
    controlValues: {multiSelect: false, enableEmptyFilter: true, defaultToFirstItem: true}
    targets:
    - column: {name: group_key}
      datasetUuid: ca927394-99a7-5dc9-a577-28b2708dfbea
    defaultDataMask:
      extraFormData: {}
      filterState: {}
    cascadeParentIds: []
    scope:
      rootPath: [ROOT_ID]
      excluded: []
uuid: 575c0827-7621-514a-80ac-9119f01184ab
version: 1.0.0
