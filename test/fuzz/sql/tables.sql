CREATE TABLE src (
  id INT, email STRING, address ROW<zip STRING>,
  ts TIMESTAMP(3) METADATA FROM 'timestamp', mail AS LOWER(email)
) WITH ('connector' = 'kafka', 'topic' = 'cdc.people', 'format' = 'debezium-json',
  'properties.sasl.jaas.config' = 'Login required password="hunter2";');
CREATE TABLE dst (ident INT, contact STRING, zip STRING) WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://dw/dw', 'table-name' = 'people');
CREATE TABLE other WITH ('topic' = 'cdc.staff') LIKE src;