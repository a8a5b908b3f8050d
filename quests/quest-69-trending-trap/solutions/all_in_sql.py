import sqlite3

STATS = """
    WITH videos AS (
        SELECT category, MAX(views) AS peak FROM trending GROUP BY video_id, category
    ), ranked AS (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY category ORDER BY peak) AS place,
            COUNT(*) OVER (PARTITION BY category) AS size
        FROM videos
    )
    SELECT category, COUNT(*) AS videos, SUM(peak) AS total_views,
        AVG(CASE WHEN place IN ((size + 1) / 2, size / 2 + 1) THEN peak END) AS median_views
    FROM ranked GROUP BY category
"""


def category_stats(path):
    connection = sqlite3.connect(path)
    connection.row_factory = sqlite3.Row
    stats = {row["category"]: dict(row) for row in connection.execute(STATS)}
    connection.close()
    return stats


def top_category(path, measure):
    ranking = sorted((-stats[measure], name) for name, stats in category_stats(path).items())
    return ranking[0][1] if ranking else None
