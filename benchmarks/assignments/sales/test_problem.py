import pandas as pd
import pytest
from problem import busiest_month, clean, revenue


@pytest.fixture
def sales():
    rows = [
        ("2026-01-05", " bangkok", 10.0, 2),
        ("2026-01-05", " bangkok", 10.0, 2),
        ("2026-02-11", "Taipei", 4.0, 9),
        ("2026-02-12", "TAIPEI ", None, 1),
        ("2026-03-01", "Oslo", 7.5, 2),
    ]
    return pd.DataFrame(rows, columns=["day", "city", "price", "count"])


def test_no_missing_price(sales):
    assert clean(sales)["price"].notna().all()


def test_no_repeats(sales):
    assert len(clean(sales)) == 3


def test_names(sales):
    assert list(clean(sales)["city"]) == ["Bangkok", "Taipei", "Oslo"]


def test_index(sales):
    assert list(clean(sales).index) == [0, 1, 2]


def test_columns(sales):
    assert list(clean(sales).columns) == list(sales.columns)


def test_the_input_is_unchanged(sales):
    before = sales.copy()
    clean(sales)
    pd.testing.assert_frame_equal(sales, before)


@pytest.mark.parametrize(("city", "total"), [("Bangkok", 20), ("Taipei", 36), ("Oslo", 15)])
def test_revenue(sales, city, total):
    assert revenue(sales)[city] == total


def test_the_largest_is_first(sales):
    assert list(revenue(sales).index) == ["Taipei", "Bangkok", "Oslo"]


def test_busiest_month(sales):
    assert busiest_month(sales) == 2


def test_one_month(sales):
    assert busiest_month(sales.tail(1)) == 3
