analytics:
  target: prod
  outputs:
    prod:
      type: postgres
      host: 127.0.0.1
      port: ${WAREHOUSE_PORT}
      user: postgres
      password: ""
      dbname: warehouse
      schema: marts
