# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
import sqlite3
import statistics


def category_stats(path):
    connection = sqlite3.connect(path)
    rows = connection.execute(
        "SELECT category, MAX(views) FROM trending GROUP BY video_id"
    ).fetchall()
    connection.close()
    by_category = {}
    for category, views in rows:
        by_category.setdefault(category, []).append(views)
    return {
        category: {
            "videos": len(views),
            "total_views": sum(views),
            "median_views": statistics.median(views),
        }
        for category, views in by_category.items()
    }


def top_category(path, measure):
    stats = category_stats(path)
    if not stats:
        return None
    return max(sorted(stats), key=lambda category: stats[category][measure])
