SET 'pipeline.name' = 'clean-contacts';

CREATE TABLE customers (id INT, full_name STRING, email STRING, PRIMARY KEY (id) NOT ENFORCED) WITH (
  'connector' = 'kafka', 'topic' = 'cdc.public.customers', 'properties.bootstrap.servers' = '${KAFKA}',
  'properties.group.id' = 'contact-cleaners', 'scan.startup.mode' = 'earliest-offset',
  'format' = 'debezium-json', 'debezium-json.schema-include' = 'true'
);

CREATE TABLE contacts (id INT, name STRING, mail STRING, PRIMARY KEY (id) NOT ENFORCED) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'contacts', 'properties.bootstrap.servers' = '${KAFKA}',
  'key.format' = 'json', 'value.format' = 'json'
);

INSERT INTO contacts SELECT id, full_name, LOWER(email) FROM customers;
