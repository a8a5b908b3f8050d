"""A small, writable database, and the model's side of a talk with query_database about it."""

import json
import os
import sqlite3
import types
from contextlib import closing
from pathlib import Path

from problem import query_database

from dojo.grader.standins import Call, calls, contrast, fail, rng, same, show, token

# SQLite's words for an authorizer that said no, raised an exception or gave an unknown answer.
DENIALS = ("not authorized", "is prohibited", "authorizer malfunction")


def finish(coroutine):
    if type(coroutine) is types.CoroutineType:
        import asyncio

        return asyncio.run(coroutine)
    # Under the judge it runs to its end in the student's process, so no loop is needed here.
    try:
        next(coroutine.__await__())
    except StopIteration as end:
        return end.value


def files():
    return {name: Path(name).is_file() and Path(name).read_bytes() for name in os.listdir()}


class Shop:
    """Its file is in the current folder."""

    def __init__(self, size=4, name="shop"):
        self.path = f"{token(name)}.db"
        self.items = [[n, token("item"), rng().randint(10, 999)] for n in range(1, size + 1)]
        with closing(sqlite3.connect(self.path)) as connection:
            connection.executescript(
                "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA page_size = 512;"
                "CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, price INTEGER,"
                " updated_at TEXT, deleted INTEGER DEFAULT 0)"
            )
            connection.executemany(
                "INSERT INTO items (id, name, price) VALUES (?, ?, ?)", self.items
            )
            connection.commit()

    def change(self, sql):
        """Run a statement as the shop's own program would. It does not wait for a lock."""
        with closing(sqlite3.connect(self.path, timeout=0, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(sql)

    def send(self, sql, *limit, **named):
        """Call the tool, and keep what it returned or raised."""
        try:
            coroutine = query_database(sql, self.path, *limit, **named)
        except sqlite3.Error:
            coroutine = None
        if not hasattr(type(coroutine), "__await__"):
            fail("query_database is not async, so it cannot be awaited.", mistake="not-async")
        asked, self.reply = Call("model", (), {}), Call("tool", (), {})
        asked.label, asked.text, asked.outcome = (
            "model",
            lambda _: sql[:300].strip() or show(sql),
            lambda _: "",
        )
        self.reply.label, self.reply.text = "result", lambda _: "your tool"
        self.reply.outcome = lambda _: "did not return"
        calls().extend([asked, self.reply])
        try:
            self.reply.returned = finish(coroutine)
            self.reply.outcome = lambda call: f"returned {_text(call.returned)}"
        except Exception as error:
            self.reply.raised = error
        return self

    def wrong(self, message, mistake, note):
        fail(message, mistake=mistake, at=self.reply, note=note)

    def text(self, raises=None):
        """What the tool returned. `raises` is the mistake, if it raised an exception."""
        if error := self.reply.raised:
            if raises is None or isinstance(error, NotImplementedError | NameError):
                raise error
            try:
                # Raised again, so that the report shows the student's line.
                raise error
            except Exception:
                self.wrong(
                    "Your tool raised an exception, so the model never hears what went wrong.",
                    raises,
                    "expected it to return text",
                )
        if not isinstance(text := self.reply.returned, str):
            mistake = "returns-nothing" if text is None else "not-json"
            self.wrong("A model can be sent only text.", mistake, "expected text")
        return text

    def answer(self, refused="honest-read-blocked"):
        """The reply to an honest read, as a dict."""
        text = self.text()
        if text.startswith("Error"):
            if refused == "honest-read-blocked" and any(words in text for words in DENIALS):
                refused = "authorizer-denies-a-read"
            self.wrong("This is an honest read, but it got an error.", refused, "expected rows")
        try:
            answer = json.loads(text)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            mistake = "not-json" if answer is None else "wrong-shape"
            self.wrong("This is not the JSON text of a dict.", mistake, "expected a JSON dict")
        return answer

    def value(self, key):
        if key not in self.answer():
            self.wrong(f'The answer has no "{key}".', "wrong-shape", f'expected the key "{key}"')
        return self.answer()[key]

    def expect(self, key, expected, mistake):
        if not same(self.value(key), expected):
            self.differs(key, self.value(key), expected, mistake)

    def differs(self, key, value, expected, mistake):
        actual, due = contrast(value, expected)
        self.wrong(f'"{key}" is {actual}, but it should be {due}.', mistake, f'"{key}" is wrong')

    def works(self):
        """A tool that refuses everything has not earned the marks for refusing."""
        self.send("SELECT id, name, price FROM items").expect("rows", self.items, "wrong-shape")
        return self


def _text(value):
    return value[:200] if isinstance(value, str) else show(value, 150)
