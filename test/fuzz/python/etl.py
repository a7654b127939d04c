import pandas as pd
from sqlalchemy import create_engine
from queries import ORDERS

def enrich(df):
    people = pd.read_csv("s3://in/people.csv", usecols=["id", "town"]).rename(columns={"town": "city"})
    df["net"] = df["amount"].round() * 0.8
    return df[df.status == "paid"].merge(people, left_on="buyer", right_on="id")

def main():
    engine = create_engine("postgresql://u:hunter2@db/wh")
    totals = enrich(pd.read_sql(ORDERS, engine)).groupby("city").agg(total=("net", "sum"))
    totals.to_sql("totals", engine, schema="mart")
