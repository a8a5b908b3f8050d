import pandas as pd


def clean(sales):
    kept = sales.dropna(subset=["price"]).drop_duplicates()
    return kept.assign(city=kept["city"].str.strip().str.title()).reset_index(drop=True)


def revenue(sales):
    rows = clean(sales)
    return (rows["price"] * rows["count"]).groupby(rows["city"]).sum().sort_values(ascending=False)


def busiest_month(sales):
    return int(sales["count"].groupby(pd.to_datetime(sales["day"]).dt.month).sum().idxmax())
