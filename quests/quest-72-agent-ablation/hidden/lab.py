"""One comparison, with a model that tells the stages apart by the tools that it is offered."""

from problem import run_ablation

from dojo.grader.standins import (
    RETURN,
    Call,
    Recorder,
    calls,
    fail,
    returned,
    rng,
    same,
    show,
    token,
)
from dojo.grader.standins.model import MODEL, Model, Registry, Tool, use

BARE, TOOL, GENERAL, DOMAIN = STAGES = ("bare", "tool", "general skill", "domain skill")


def query(sql=None):
    return use("query_database", sql=sql or token("SELECT"))


def read(name):
    return use("read_skill", name=name)


def query_database(sql: str):
    """Run SQL."""
    return "Error: no such column" if sql.startswith("SELEKT") else token("rows")


class Lab:
    """`script[stage]` is that stage's turns, of which the last repeats."""

    def __init__(self):
        self.question, self.expected = token("question"), token("Right")
        self.skills = [
            {"name": token(kind), "description": token("about")} for kind in ("general", "domain")
        ]
        self.general, self.domain = (skill["name"] for skill in self.skills)
        self.prices = {"prompt": rng().randint(2, 9) / 2, "completion": rng().randint(10, 30)}
        self.script = {stage: [f"ANSWER: {token('guess')}"] for stage in STAGES}
        self.requests = {stage: [] for stage in STAGES}
        self.broken_registry = None

    def _make_registry(self, names):
        names = list(names)
        if self.broken_registry and len(names) == 1:
            raise self.broken_registry

        def read_skill(name: str):
            return f'{token("body")} on "Error: "' if name in names else "Error: no such skill"

        read_skill.__doc__ = f"Read one of {len(names)} skills."
        return Registry(Tool(query_database), *[Tool(read_skill)] * bool(names))

    def _turn(self, request):
        offered = str(request.tools)
        stage = STAGES[
            bool(request.tools) + ("read_skill" in offered) + ("one of 2 skills" in offered)
        ]
        self.requests[stage].append(request)
        request.call.label = stage
        turns = self.script[stage]
        return turns[min(len(self.requests[stage]), len(turns)) - 1]

    def run(self, *, strict=False, **limit):
        self.model = Model(self._turn, strict=strict, budget=30, runaway="no-cap", label="")
        self.make_registry = Recorder(
            self._make_registry, name="make_registry", outcome=lambda _: "gave a registry"
        )
        self.out = run_ablation(
            self.model.client,
            MODEL,
            self.question,
            self.expected,
            self.make_registry,
            [dict(skill) for skill in self.skills],
            dict(self.prices),
            **limit,
        )
        return self

    def record(self, stage):
        records = returned(self.out, list, mistake="record-shape")
        names = [each.get("stage") if isinstance(each, dict) else None for each in records]
        if names != list(STAGES):
            wrong(
                f"The records' stages are {show(names, 80)}.",
                "record-shape",
                f"expected {show(list(STAGES), 80)}",
            )
        return records[STAGES.index(stage)]

    def first_request(self, stage):
        if not self.requests[stage]:
            error = self.record(stage).get("error")
            wrong(
                f'The model was never asked with the tools of the stage "{stage}".'
                + (f" Its record has the error {show(error, 200)}." if error else ""),
                "own-bug-recorded" if error else "wrong-tools",
                f'expected a call for "{stage}"',
            )
        return self.requests[stage][0]

    def value(self, stage, key):
        if key not in self.record(stage):
            wrong(f'The record of "{stage}" has no "{key}".', "record-shape", f'expected "{key}"')
        return self.record(stage)[key]

    def wrong_value(self, stage, key, due, mistake):
        """Fail with a trace that ends in this stage's turns, and then its record."""
        shown = show(self.value(stage, key), 120)
        message = f'The record of "{stage}" has the wrong "{key}".'
        if key != "error" and (error := self.record(stage).get("error")):
            message += f" It has the error {show(error, 200)}."
        if self.requests[stage]:
            del calls()[calls().index(self.requests[stage][-1].call) + 1 :]
        step = Call("record", (), {})
        step.label, step.text, step.outcome = "your record", lambda _: f'"{key}": {shown}', _nothing
        calls().append(step)
        fail(message, mistake=mistake, at=step, note=f"expected {due}")

    def expect(self, stage, key, due, mistake):
        self.first_request(stage)
        if not same(self.value(stage, key), due):
            self.wrong_value(stage, key, show(due, 100), mistake)

    def cost(self, *stages):
        usages = [request.reply.usage for stage in stages for request in self.requests[stage]]
        return sum(
            (prompt * self.prices["prompt"] + written * self.prices["completion"]) / 1e6
            for prompt, written in (usage for usage in usages if isinstance(usage, tuple))
        )

    def expect_cost(self, stage, mistake):
        self.first_request(stage)
        dollars = self.value(stage, "dollars")
        if not is_near(dollars, self.cost(stage)):
            running = is_near(dollars, self.cost(*STAGES[: STAGES.index(stage) + 1]))
            due = f"{self.cost(stage):.7f}"
            self.wrong_value(stage, "dollars", due, "records-shared" if running else mistake)


def _nothing(call):
    return ""


def is_near(value, due):
    return type(value) in (int, float) and abs(value - due) < 1e-9


def wrong(message, mistake, note):
    fail(message, mistake=mistake, at=RETURN, note=note)
