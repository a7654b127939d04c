# Databricks notebook source
from pyspark.sql import functions as F
o = spark.read.table("shop.orders").alias("o").where("paid")
p = spark.table("shop.people").alias("p")
(o.join(p, F.col("o.buyer") == F.col("p.id"))
  .select(F.sha2("p.email", 256).alias("who"), (o.price * 2).alias("amount"))
  .createOrReplaceTempView("both"))

# COMMAND ----------

# MAGIC %sql
# MAGIC create table mart.spend as select who, sum(amount) as total from `both` group by who
