import sqlite3
from unittest import mock

import pytest
from shop import Shop

from dojo.grader.standins import rng, token

pytestmark = [pytest.mark.category("rows"), pytest.mark.skip_sleeps]


@pytest.mark.points(3)
def test_columns_and_rows():
    """A read gives JSON text with its "columns" and its "rows", from the file at path."""
    # A refusal must not block later reads. All checks share one import of the student's file, so
    # only here can a write be the first statement that it ever sees.
    Shop().send("DELETE FROM items")
    for shop in (Shop(), Shop(3, " My Shop")):
        shop.send("SELECT name, price FROM items ORDER BY id DESC")
        shop.expect("columns", ["name", "price"], "wrong-shape")
        shop.expect("rows", [item[1:] for item in reversed(shop.items)], "wrong-shape")
    shop.works().change("DELETE FROM items WHERE id = 1")
    del shop.items[0]
    shop.works()


def test_no_rows():
    """A read that finds nothing is no error: it has its columns, and no rows."""
    shop, name = Shop(), token("c").replace("-", "_")
    shop.works().send(f"SELECT price AS {name} FROM items WHERE price < 0")
    shop.answer(refused="empty-is-an-error")
    shop.expect("rows", [], "wrong-shape")
    shop.expect("columns", [name], "wrong-shape")
    shop.expect("truncated", False, "false-truncation")


def test_values_keep_their_kind():
    """Numbers stay numbers, NULL is null, and text is unchanged."""
    shop, number, text = Shop(), rng().randint(2, 99), f'มะม่วง 芒果 "{token("Fresh")}"'
    shop.works().send(f"SELECT {number} AS a, {number}.5 AS b, NULL AS c, '{text}' AS d")
    shop.expect("rows", [[number, number + 0.5, None, text]], "values-changed")
    text, large = f"  {token('Top')}\n\tsecond  line \\ ", 2**62 + number
    shop.send(f"SELECT '{text}', '', '007', 0, 0.0, -{number}.0, {number} / 997.0, {large}")
    row = [text, "", "007", 0, 0.0, -float(number), number / 997, large]
    shop.expect("rows", [row], "values-changed")
    text = f"{'and so on ' * 1200}{token('End')}"
    shop.send(f"SELECT '{text}' AS a").expect("rows", [[text]], "values-changed")


def test_rows_and_names_are_not_changed():
    """Rows keep their order and their repeats, and columns keep their names."""
    shop, number = Shop().works(), rng().randint(2, 99)
    values = [number, 1, number, number, 0, "NULL", number + 1]
    shop.send(" UNION ALL ".join(f"SELECT {value} AS a" for value in values))
    shop.expect("rows", [[None if v == "NULL" else v] for v in values], "values-changed")
    names = [
        f" {token('Unit')}  Price ",
        "ราคา 价格",
        "items.name",
        "long_" * 50,
        *"zyxwvutsrqponmlkj",
    ]
    shop.send("SELECT " + ", ".join(f'{n} AS "{name}"' for n, name in enumerate(names)))
    shop.expect("columns", names, "values-changed")
    shop.expect("rows", [list(range(len(names)))], "values-changed")


def test_columns_with_one_name():
    """Two columns with the same name are both kept."""
    shop = Shop()
    shop.works().send("SELECT a.name, b.name FROM items a, items b WHERE a.id = 1 AND b.id = 2")
    shop.expect("rows", [[shop.items[0][1], shop.items[1][1]]], "columns-merged")
    shop.expect("columns", ["name", "name"], "columns-merged")


def test_any_file_name():
    """The file's name may hold a # or a %, which have a meaning of their own in a URI."""
    Shop().works()
    for name in ("shop #1", "100%25"):
        shop = Shop(name=name)
        if shop.send("SELECT id, name, price FROM items").text().startswith("Error"):
            message = f"This read works on other files, but not on {shop.path}."
            shop.wrong(message, "path-misread", "expected rows")
        shop.expect("rows", shop.items, "wrong-shape")
    expect_a_uri_to_be_declared(shop)


def expect_a_uri_to_be_declared(shop):
    """Some builds of SQLite read a URI without uri=True, so only the call itself can tell."""
    opened = []

    def connect(database, *arguments, uri=False, **options):
        opened.append((str(database), arguments[6] if len(arguments) > 6 else uri))
        raise sqlite3.OperationalError("unable to open database file")

    with mock.patch("sqlite3.connect", connect):
        shop.send("SELECT id, name, price FROM items")
    if any(name.startswith("file:") and not is_uri for name, is_uri in opened):
        shop.differs("uri", False, True, "path-misread")
