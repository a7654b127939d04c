database_name: shop
sqlalchemy_uri: postgresql://u:hunter2@db/shop
uuid: b
