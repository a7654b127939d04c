namespace: postgres
assets:
  - name: db.s.orders
    owner: checkout
    criticality: critical
    grain: one order
    keys: id
    freshness: 26h
    checks: [unique_id]
    columns: [{ name: email, tags: pii }]
    inputs: [{ name: /exports/orders.csv, namespace: file, columns: { total: sum } }]
    readers:
      - { name: churn model, kind: ml-model, owner: science, columns: total }
      - Auditors
