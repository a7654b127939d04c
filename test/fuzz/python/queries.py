SCHEMA = "shop"
ORDERS = f"select buyer, price * 2 as amount, status from {SCHEMA}.orders"