from pathlib import Path

import pytest
from problem import top_category
from table import NAMES, Table, climb, draw

from dojo.grader.standins import RETURN, fail, rng, show

pytestmark = pytest.mark.category("any table")


def test_tie():
    """In a tie, the category whose name sorts first wins."""
    first, second, third = sorted(rng().sample(NAMES, 3))
    for measure, names in (
        ("total_views", [third, first, second]),
        ("median_views", [second, third, first]),
        ("videos", [first, second, third]),
    ):
        Table(*[[[draw(100, 900)]]] * 3, names=names).expect_top(measure, first, None, "wrong-tie")


def test_empty_table():
    """An empty table has no categories, and its top category is None."""
    table = Table([[draw(100, 900)]])
    table.expect_top("videos", table.names[0])
    empty = Table()
    try:
        empty.stats()
        top = top_category(empty.path, "videos")
    except (ValueError, IndexError, TypeError):
        fail("With no rows in the table, your code raised an error.", mistake="empty-table")
    if top is not None:
        message = f"The table is empty, but its top category is {show(top)}."
        fail(message, mistake="empty-table", at=RETURN, note="expected None")


def test_file_is_unchanged():
    """The file is only read."""
    table = Table([climb(draw(100, 900), 3)])
    before = Path(table.path).read_bytes()
    table.stats()
    if Path(table.path).read_bytes() == before:
        top_category(table.path, "videos")
    if Path(table.path).read_bytes() != before:
        fail("Your code changed the file.", mistake="changes-the-file", at=RETURN)
