CREATE TABLE t (a INT) WITH ('connector'='kafka', 'topic'='x');
    CREATE CATALOG lake WITH ('type'='iceberg', 'uri'='thrift://hms:9083'); USE CATALOG lake; USE db;
    INSERT INTO x_copy SELECT * FROM default_catalog.default_database.t;