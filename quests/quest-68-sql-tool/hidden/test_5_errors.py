import pytest
from shop import Shop

from dojo.grader.standins import token

pytestmark = pytest.mark.category("errors")


def error_of(shop, sql):
    error = shop.send(sql).text(raises="error-raised")
    if not error.startswith("Error: "):
        shop.wrong(
            "This failed, and the model must be told so in the way that it knows.",
            "error-hidden" if '"rows"' in error else "error-not-marked",
            'expected "Error: ..."',
        )
    return error


@pytest.mark.points(3)
def test_the_model_can_mend_its_query():
    """A failed query gives "Error: " and SQLite's own message, and the next one works."""
    shop, name = Shop().works(), token("x").replace("-", "_")
    for sql, message in (
        (f"SELECT {name} FROM items", f"no such column: {name}"),
        (f"SELECT * FROM {name}", f"no such table: {name}"),
        ("SELECT name FROM items WHERE", "incomplete input"),
    ):
        if message not in error_of(shop, sql):
            shop.wrong(
                "The model cannot mend its query without SQLite's reason.",
                "error-says-nothing",
                f'expected "{message}" in it',
            )
    shop.works()


def test_late_failure():
    """A query that fails on a later row gives an error too."""
    error_of(Shop().works(), "SELECT abs(-9223372036854775807 - (id = 4)) FROM items")


def test_refusals_are_not_raised():
    """A refusal is returned as an error, not raised."""
    shop = Shop().works()
    for sql in ("SELECT 1; SELECT 2", "DELETE FROM items"):
        error_of(shop, sql)


def test_no_statement():
    """Text with no statement in it gives an error."""
    shop = Shop().works()
    for sql in ("", "-- thinking"):
        error_of(shop, sql)


def test_blob():
    """A BLOB, which JSON cannot hold, does not make the tool raise."""
    Shop().works().send("SELECT x'ff00'").text(raises="blob-crash")
