slice_name: Lands
params:
  x_axis: land
  metrics:
    - revenue
    - expressionType: SIMPLE
      aggregate: MAX
      column:
        column_name: amount
  adhoc_filters:
    - expressionType: SQL
      sqlExpression: amount > 1
uuid: c
dataset_uuid: s
