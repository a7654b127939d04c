apiVersion: v2
name: headwater
description: Column-level data lineage, over a PostgreSQL database that you provide
type: application
version: 0.1.0
appVersion: 0.1.0
