- dashboard: d
  title: Sales
  elements:
  - {name: note, type: text}
  - title: Top
    explore: orders
    fields: [buyers.name]
    listen: {When: orders.made_month}
    dynamic_fields: [{table_calculation: half, expression: "${orders.revenue} / 2"}]