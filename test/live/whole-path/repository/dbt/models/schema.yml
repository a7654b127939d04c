version: 2
sources:
  - name: raw
    tables: [{ name: contacts }, { name: orders, identifier: cdc_public_orders }]
models:
  - name: customer_value
    columns: [{ name: email, data_tests: [not_null] }]
