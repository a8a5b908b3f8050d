def category_stats(path):
    """Describe each category in the table trending(video_id, day, category, views).

    path names a SQLite file. A row is one video on one day, and views is its running total.
    A video's views are the highest in any of its rows.

    Return {category: {"videos": ..., "total_views": ..., "median_views": ...}}, where
    1. "videos" counts each video once,
    2. "total_views" adds up each video's views once,
    3. "median_views" is the median of the videos' views.
    Do not change the file.
    """
    raise NotImplementedError("Write category_stats in problem.py")


def top_category(path, measure):
    """The category with the highest "videos", "total_views" or "median_views".

    In a tie, the name that sorts first wins. If the table is empty, return None.
    """
    raise NotImplementedError("Write top_category in problem.py")
