import pytest
from shop import Shop

from dojo.grader.standins import rng, token

pytestmark = pytest.mark.category("rows")


@pytest.mark.points(3)
def test_columns_and_rows():
    """A read gives JSON text with its "columns" and its "rows", from the file at path."""
    for shop in (Shop(), Shop(3)):
        shop.send("SELECT name, price FROM items ORDER BY id DESC")
        shop.expect("columns", ["name", "price"], "wrong-shape")
        shop.expect("rows", [item[1:] for item in reversed(shop.items)], "wrong-shape")


def test_no_rows():
    """A read that finds nothing is no error: it has its columns, and no rows."""
    shop, name = Shop(), token("c").replace("-", "_")
    shop.works().send(f"SELECT price AS {name} FROM items WHERE price < 0")
    shop.answer(refused="empty-is-an-error")
    shop.expect("rows", [], "wrong-shape")
    shop.expect("columns", [name], "wrong-shape")


def test_values_keep_their_kind():
    """Numbers stay numbers, NULL is null, and text is unchanged."""
    shop, number, text = Shop(), rng().randint(2, 99), f'มะม่วง 芒果 "{token("Fresh")}"'
    shop.works().send(f"SELECT {number} AS a, {number}.5 AS b, NULL AS c, '{text}' AS d")
    shop.expect("rows", [[number, number + 0.5, None, text]], "values-changed")


def test_columns_with_one_name():
    """Two columns with the same name are both kept."""
    shop = Shop()
    shop.works().send("SELECT a.name, b.name FROM items a, items b WHERE a.id = 1 AND b.id = 2")
    shop.expect("rows", [[shop.items[0][1], shop.items[1][1]]], "columns-merged")
    shop.expect("columns", ["name", "name"], "columns-merged")
