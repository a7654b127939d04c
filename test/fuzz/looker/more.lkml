view: +orders { measure: revenue { type: sum sql: ${amount} * 2 ;; filters: [made_date: "7 days"] } }
  view: adults { derived_table: { sql: select id, name from {% if x %} shop.people {% else %} shop.staff {% endif %} ;; } }
  view: people { derived_table: { sql: select id, upper(name) as name from ${adults.SQL_TABLE_NAME} ;; }
    dimension: id {} dimension: name {} }