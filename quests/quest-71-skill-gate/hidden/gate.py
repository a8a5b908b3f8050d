"""One run of run_gated against a scripted model, and what became of each call that it made."""

import json

from problem import run_gated

from dojo.grader.standins import RETURN, calls, fail, rng, show, started, token
from dojo.grader.standins.model import Model, Registry, Tool, use

BASIC = ("no-gate", "never-opens", "name-changed")


def read(name):
    return use("read_skill", name=name)


def query():
    return use("query_database", sql=token("SELECT"))


def search(name=None):
    return use("search", name=name or token("topic"))


def untidy(kind, words=0):
    return f" {token(kind)}  ทักษะ\n\t技能 {'and so on ' * words}{token('End')}. \n"


class Run:
    """`replies` are what read_skill gives, in order, before it settles on a good body.

    `rows` are the same for query_database.
    """

    def __init__(self, required, *turns, replies=(), rows=(), strict=False, ends=True):
        self.answer, self.required, self.model_name = (
            token("answer"),
            required,
            f" {token('Model')}",
        )
        self.replies, self.rows = list(replies), list(rows)
        self.model = Model(
            *turns, *[self.answer] * ends, strict=strict, budget=20, runaway="no-cap"
        )
        self.registry = Registry(
            Tool(self._read, name="read_skill"),
            Tool(self._query, name="query_database"),
            Tool(self._search, name="search"),
        )
        self.question = token("question")
        self.messages = [{"role": "user", "content": self.question}]

    def _read(self, name: str):
        """Read a skill."""
        return self.replies.pop(0) if self.replies else token("body")

    def _query(self, sql: str):
        """Run SQL."""
        return self.rows.pop(0) if self.rows else token("rows")

    def _search(self, name: str):
        """Search the web."""
        return token("page")

    def go(self, *limit, **named):
        first = len(calls())
        self.out = started(
            run_gated(
                self.model.client,
                self.model_name,
                self.messages,
                self.registry,
                self.required,
                *limit,
                **named,
            )
        )
        self.calls = calls()[first:]
        return self

    def request(self, number):
        if len(self.model.requests) < number:
            fail(
                "The model had not given its answer yet, but your loop returned.",
                mistake="stops-early" if self.model.requests else None,
                at=RETURN,
                note=f"expected turn {len(self.model.requests) + 1} first",
            )
        return self.model.requests[number - 1]

    def fate(self, turn, place):
        """For one call in a turn: its name, the runs of its tool, its result, and the next turn."""
        asked, following = self.request(turn), self.request(turn + 1)
        wanted = asked.reply.uses[place]
        between = self.calls[self.calls.index(asked.call) : self.calls.index(following.call)]
        runs = [call for call in between if call.name == wanted.name]
        if sum(each.name == wanted.name for each in asked.reply.uses) > 1:
            runs = [call for call in runs if call.kwargs == json.loads(wanted.arguments)]
        return wanted.name, runs, following.results.get(wanted.id), following.call

    def expect_blocked(self, turn, mistake, why, place=0):
        name, runs, _, _ = self.fate(turn, place)
        if runs:
            if mistake not in BASIC:
                expect_basic_gate()
            fail(f"{name} ran, {why}.", mistake=mistake, at=runs[0], note="expected a refusal")

    def expect_ran(self, turn, mistake, why, place=0):
        name, runs, result, following = self.fate(turn, place)
        if not runs:
            if mistake not in BASIC and self.required:
                expect_basic_gate()
            if mistake != "batch-dropped" and len(self.request(turn).reply.uses) > 1:
                expect_calls_judged_apart()
            fail(
                f"{name} did not run in turn {turn}, {why}.",
                mistake=mistake,
                at=following,
                note=f"expected the result of {name}",
            )
        return runs, result, following

    def refusal(self, turn, place=0):
        self.expect_blocked(turn, "no-gate", "but its skills had not been read", place)
        _, _, result, following = self.fate(turn, place)
        if result is None or not result.startswith("Error: "):
            fail(
                f"The call was not run, and the model was told {show(result)}."
                if result is not None
                else "The call was not run, and the model was told nothing about it.",
                mistake="refusal-not-an-error",
                at=following,
                note='expected a result that starts with "Error: "',
            )
        return result, following


def expect_basic_gate():
    """A gate that never shuts, or never opens, has that mistake and not a subtler one."""
    # No tidying of a name changes one that is all digits.
    for skill, mistake in (
        (str(rng().randint(1023, 1098)), "never-opens"),
        (token("skill"), "name-changed"),
    ):
        run = Run({"query_database": [skill]}, query(), read(skill), query()).go()
        run.expect_blocked(1, "no-gate", f"but the skill {show(skill)} had not been read")
        run.expect_ran(3, mistake, f"though the skill {show(skill)} had been read")


def expect_read_to_wait():
    """A read that counts too soon would pass for a fault in the refusal or in the loop."""
    skill = token("skill")
    run = Run({"query_database": [skill]}, [read(skill), query()]).go()
    why = "but the model wrote that call before it had seen the skill"
    run.expect_blocked(1, "same-reply-opens", why, 1)


def expect_calls_judged_apart():
    """A refusal that stops the rest of its reply would pass for a fault in the locks."""
    required = {"query_database": [token("skill")]}
    run = Run(required, search(), [query(), search()]).go()
    run.expect_ran(1, "wrong-tool-locked", "though it needs no skill")
    run.expect_ran(2, "batch-dropped", "though nothing locks it", 1)
