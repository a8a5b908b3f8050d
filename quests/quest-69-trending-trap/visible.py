import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from problem import category_stats, top_category

ROWS = [
    (1, 1, "Music", 100),
    (1, 2, "Music", 300),
    (1, 3, "Music", 400),
    (1, 4, "Music", 390),
    (2, 1, "News", 10),
    (3, 1, "News", 20),
    (4, 2, "News", 570),
]


def on_the_table(function, *more):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = str(Path(folder, "small.db"))
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE trending (video_id, day, category, views)")
            connection.executemany("INSERT INTO trending VALUES (?, ?, ?, ?)", ROWS)
            connection.commit()
        return function(path, *more)


def expect(measure, expected):
    stats = on_the_table(category_stats)
    assert isinstance(stats, dict), f"category_stats must return a dict, not {stats!r}."
    actual = {category: values.get(measure) for category, values in stats.items()}
    assert actual == expected, f'"{measure}" should be {expected}, but it is {actual}.'


def test_videos():
    """A video counts once, however many days it trended."""
    expect("videos", {"Music": 1, "News": 3})


def test_total_views():
    """A video adds its highest views to the total, once."""
    expect("total_views", {"Music": 400, "News": 600})


def test_median_views():
    """The median is the views of the middle video."""
    expect("median_views", {"Music": 400, "News": 20})


def test_top_category():
    """News has the most views, but Music has the better typical video."""
    assert on_the_table(top_category, "total_views") == "News"
    assert on_the_table(top_category, "median_views") == "Music"
