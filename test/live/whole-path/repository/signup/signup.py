"""Signs a customer up with a first order, or changes the name of one who is known."""

# lineage: writes shop.public.customers, shop.public.orders

import os
import sys

import psycopg2


def sign_up(number, name, email=None):
    with psycopg2.connect(os.environ["DATABASE_URL"]) as shop, shop.cursor() as cursor:
        cursor.execute(
            "insert into customers (id, full_name, email, password_hash) values (%s, %s, %s, 'unset')"
            " on conflict (id) do update set full_name = excluded.full_name",
            (number, name, email),
        )
        cursor.execute(
            "insert into orders (id, customer_id, cents) values (%s, %s, 4000) on conflict do nothing",
            (number, number),
        )


sign_up(*sys.argv[1:])
