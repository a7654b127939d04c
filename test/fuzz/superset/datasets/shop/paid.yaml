table_name: paid
schema: sales
sql: select amount, country from orders where paid
columns:
  - column_name: amount
  - column_name: land
    expression: upper(country)
metrics:
  - metric_name: revenue
    expression: sum(amount)
uuid: s
database_uuid: b
