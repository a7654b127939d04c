view: base { extension: required
    dimension: buyer { sql: ${TABLE}.buyer_id ;; } }
  view: orders { extends: [base] sql_table_name: @{S}.orders ;;  # a comment
    dimension: amount {}
    dimension_group: made { type: time timeframes: [date] sql: ${TABLE}."made_at" ;; } }