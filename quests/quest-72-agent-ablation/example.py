"""One question, four agents. Only the one that knows what a row means gets it right."""

import sqlite3
from contextlib import closing

from problem import run_ablation

from dojo.grader.standins import Recorder, returned
from dojo.grader.standins.model import Registry, Tool, use

QUESTION = "In the table trending(video_id, category, views), which category has the most views?"
ROWS = "(1, 'Music', 300), (1, 'Music', 400), (1, 'Music', 500), (2, 'News', 350), (3, 'News', 450)"
SKILLS = [
    {"name": "sql-basics", "description": "Read this before you use query_database."},
    {"name": "trending", "description": "What a row of the table trending means."},
]
BODIES = {
    "sql-basics": "Send one SQLite SELECT at a time. Use GROUP BY to compare categories.",
    "trending": "A row is one video on one day. Take MAX(views) for each video_id, then add up.",
}
BY_ROW = "SELECT category, SUM(views) FROM trending GROUP BY 1"
BY_VIDEO = (
    "SELECT category, SUM(peak) FROM"
    " (SELECT category, MAX(views) AS peak FROM trending GROUP BY video_id) GROUP BY 1"
)
SCRIPT = [
    "Everyone knows this.\nANSWER: Entertainment",
    use("query_database", sql=BY_ROW),
    "The data is clear.\nANSWER: Music",
    use("read_skill", name="sql-basics"),
    use("query_database", sql=BY_ROW),
    "ANSWER: Music",
    use("read_skill", name="trending"),
    use("query_database", sql=BY_VIDEO),
    "ANSWER: News",
]


def only_reading(action, *details):
    reading = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
    return sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY


def query_database(sql: str):
    """Run one SQLite SELECT."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE trending (video_id, category, views)")
        connection.execute(f"INSERT INTO trending VALUES {ROWS}")
        # This runs outside the sandbox, on text that a model wrote.
        connection.set_authorizer(only_reading)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10_000)
        connection.set_progress_handler(lambda: True, 100_000)
        return str(connection.execute(sql).fetchmany(20))


def make_registry(names):
    def read_skill(name: str):
        """Read a skill by its name."""
        return BODIES[name] if name in names else f"Error: your skills are {names}."

    return Registry(Tool(query_database), *[Tool(read_skill)] * bool(names))


def verdict(record):
    ending = f"failed: {record['error']}" if record["error"] else f"answered {record['answer']}"
    return (
        f"{'right' if record['right'] else 'wrong'}, {ending}, ${record['dollars']:.4f}, "
        f"tool calls: {len(record['tools'])}"
    )


def main(client, model):
    prices = {"prompt": 2.5, "completion": 10}
    registries = Recorder(make_registry)
    records = run_ablation(client, model, QUESTION, "News", registries, SKILLS, prices, 5)
    return {record["stage"]: verdict(record) for record in returned(records, list)}
