"""A model in a hurry goes straight for the database, and your gate sends it to read first."""

from problem import run_gated

from dojo.grader.standins.model import Registry, Tool, use

SKILL = "In the table trending, a row is one video on one day. Count with COUNT(DISTINCT video_id)."
SCRIPT = [
    use("query_database", sql="SELECT COUNT(*) FROM trending"),
    use("read_skill", name="trending"),
    use("query_database", sql="SELECT COUNT(DISTINCT video_id) FROM trending"),
    "There are 6,351 videos.",
]


def read_skill(name: str):
    """Read a skill by its name."""
    known = name in ("trending", "/skills/trending/SKILL.md")
    return SKILL if known else "Error: the only skill is trending."


def query_database(sql: str):
    """Count in the table trending(video_id, day, category, views). This sample only counts."""
    return {"rows": [[6351 if "distinct" in sql.lower() else 40949]]}


def main(client, model):
    messages = [{"role": "user", "content": "How many videos are in the table trending?"}]
    registry = Registry(Tool(read_skill), Tool(query_database))
    return run_gated(client, model, messages, registry, {"query_database": ["trending"]})
