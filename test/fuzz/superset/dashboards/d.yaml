dashboard_title: Home
position:
  x:
    type: CHART
    meta:
      uuid: c
