"""Writes data/generated-trending.db. No row in it describes a real video.

Run it with: python generate.py
"""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

SEED = 69
ROWS = 40_949
DAYS = 205
NOTE = f"Generated for teaching, from seed {SEED}. No row describes a real video."
# Videos, typical views, how widely they vary, and typical days on the list. Each of the first
# six is built to win under one way of counting, right or wrong.
CATEGORIES = {
    "Music": (640, 1_500_000, 2, 11),
    "Entertainment": (1_250, 1_000_000, 2, 4),
    "Comedy": (900, 500_000, 2, 11),
    "News": (1_500, 150_000, 2, 3),
    "Film": (230, 900_000, 5, 6),
    "Gaming": (160, 2_200_000, 1, 7),
    "Education": (420, 300_000, 2, 6),
    "Howto": (651, 400_000, 2, 7),
    "Sports": (600, 450_000, 3, 5),
}


def make_rows():
    """Only random() and arithmetic, which give the same values on every Python and system."""
    draw = random.Random(SEED).random
    videos = []
    for category, (count, typical, spread, days) in CATEGORIES.items():
        for _ in range(count):
            peak = float(typical)
            for _ in range(spread):
                peak *= (0.25 + draw()) / (0.25 + draw())
            videos.append([category, int(peak), 1 + int(draw() * (2 * days - 1))])
    videos.sort(key=lambda _: draw())

    missing = ROWS - sum(days for *_, days in videos)
    while missing:
        video, change = videos[int(draw() * len(videos))], 1 if missing > 0 else -1
        if video[2] + change:
            video[2] += change
            missing -= change

    rows = []
    for video_id, (category, peak, days) in enumerate(videos, 1):
        first = 1 + int(draw() * (DAYS - days + 1))
        views = [peak * (day + days) // (2 * days) for day in range(1, days + 1)]
        if days > 2 and draw() < 0.05:
            # Views that were found to be false have been taken away.
            views[-2:] = peak, peak * 9 // 10
        rows += [(video_id, first + day, category, seen) for day, seen in enumerate(views)]
    return rows


def write(path):
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "CREATE TABLE about (note TEXT);"
            "CREATE TABLE trending (video_id INTEGER, day INTEGER, category TEXT, views INTEGER,"
            " PRIMARY KEY (video_id, day)) WITHOUT ROWID"
        )
        connection.execute("INSERT INTO about VALUES (?)", [NOTE])
        connection.executemany("INSERT INTO trending VALUES (?, ?, ?, ?)", make_rows())
        connection.commit()
        connection.execute("VACUUM")


if __name__ == "__main__":
    write(Path(__file__).parent / "data" / "generated-trending.db")
