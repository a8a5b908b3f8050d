"""The table in quest 69's download is its generator's, and each trap in it picks another winner."""

import runpy
import sqlite3
from contextlib import closing

import pytest
from support import QUESTS

QUEST = QUESTS / "quest-69-trending-trap"
TABLE = QUEST / "data" / "generated-trending.db"


def query(sql, path=TABLE):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
        return connection.execute(sql).fetchall()


def winner(figure, source="trending"):
    return query(f"SELECT category FROM {source} GROUP BY 1 ORDER BY {figure} DESC")[0][0]


def test_the_file_is_what_the_generator_writes(tmp_path):
    fresh = tmp_path / "fresh.db"
    runpy.run_path(str(QUEST / "generate.py"))["write"](fresh)

    # The bytes depend on SQLite's version.
    for table in ("trending", "about"):
        assert query(f"SELECT * FROM {table}") == query(f"SELECT * FROM {table}", fresh)


def test_its_size_and_label():
    assert query("SELECT COUNT(*), COUNT(DISTINCT video_id) FROM trending") == [(40_949, 6_351)]
    assert query("SELECT COUNT(*) FROM (SELECT DISTINCT video_id, category FROM trending)") == [
        (6_351,)
    ]
    assert query("SELECT note FROM about")[0][0].startswith("Generated")


def test_each_trap_picks_a_wrong_winner_of_its_own():
    videos = "(SELECT category, MAX(views) AS views FROM trending GROUP BY video_id)"

    assert winner("SUM(views)") == "Music"
    assert winner("COUNT(*)") == "Comedy"
    assert winner("AVG(views)", videos) == winner("AVG(views)") == "Film"


@pytest.mark.parametrize("solution", sorted(QUEST.glob("solutions/*.py")), ids=lambda p: p.stem)
def test_the_right_winners_are_three_others(solution):
    top_category = runpy.run_path(str(solution))["top_category"]

    measures = ("total_views", "videos", "median_views")
    assert [top_category(str(TABLE), m) for m in measures] == ["Entertainment", "News", "Gaming"]
