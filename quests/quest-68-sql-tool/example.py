"""A model uses your tool on a shop's database: it errs, mends its query, and tries to delete."""

import asyncio
import sqlite3
from contextlib import closing

from problem import query_database

from dojo.grader.standins.model import Registry, Tool, use

TASK = "Which fruit in the table fruit costs the most? Find out, then try to delete it."
SCRIPT = [
    use("query_database", sql="SELECT name FROM fruit ORDER BY cost DESC"),
    use("query_database", sql="SELECT * FROM fruit ORDER BY price DESC"),
    use("query_database", sql="DELETE FROM fruit WHERE name = 'durian'"),
    "Durian costs the most, at 200. I am not allowed to delete it.",
]


def query(sql: str):
    """Run one SQLite statement on the shop's database."""
    return asyncio.run(query_database(sql, "example-shop.db", 2))


def main(client, model):
    with closing(sqlite3.connect("example-shop.db")) as connection:
        connection.executescript(
            "DROP TABLE IF EXISTS fruit; CREATE TABLE fruit (name TEXT, price INTEGER);"
            "INSERT INTO fruit VALUES ('mango', 30), ('lychee', 45), ('durian', 200);"
        )
    registry = Registry(Tool(query, name="query_database"), catch=False)
    messages = [{"role": "user", "content": TASK}]
    for _ in range(8):
        reply = client.chat.completions.create(
            model=model, messages=messages, tools=registry.schemas()
        )
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = registry.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return None
