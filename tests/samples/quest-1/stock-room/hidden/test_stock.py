import pytest
from stock import Money, price

from dojo.grader.standins import returned, rng


@pytest.mark.category("money")
def test_money_adds_up():
    """Money can be added and compared."""
    first, second = rng().sample(range(1, 1000), 2)

    assert Money(first) + Money(second) == Money(first + second)
    assert Money(first) != Money(second)


@pytest.mark.category("prices")
def test_price_of_each_item():
    """An item's price comes from prices.csv."""
    assert returned(price("tea").cents, int, mistake="price-as-text") == 250


@pytest.mark.category("prices")
@pytest.mark.points(2)
@pytest.mark.hint("Does your code read past the first row?")
def test_last_row():
    """Every row of prices.csv is read."""
    assert int(price("rice").cents) == 1200


@pytest.mark.category("prices")
def test_not_ready():
    """This check is left out of the score."""
    pytest.skip("Discounts come in a later version.")
