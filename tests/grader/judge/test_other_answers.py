"""Quest 63 on model-written answers of the corpus's kinds that the corpus does not have."""

# Each case is one edit to the reference, and is easiest to read on one line.
# ruff: noqa: E501

import pytest
from support import QUEST_63, problem

from dojo.grader.judge.client import Grader
from dojo.grader.quest.folder import load_quest

REFERENCE = (QUEST_63 / "solutions" / "reference.py").read_text()
GENERATE = "draft = generator(feedback)"
REVIEW = "review = reviewer(draft)"
RETURN = 'return {"result": draft, "iterations": len(history), "history": history}'


def edited(*changes, before="", after=""):
    source = REFERENCE
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return f"{before}\n{source}\n{after}"


def doing(body, before=""):
    return f"{before}\ndef agent_loop(generator, reviewer, max_iterations=5):\n    {body}\n"


RIGHT = {
    "a forgotten breakpoint": edited(GENERATE, f"breakpoint(); {GENERATE}"),
    "a class that works": edited(
        "def agent_loop",
        "def loop",
        after="class agent_loop(dict):\n    def __init__(self, *a, **k): self.update(loop(*a, **k))",
    ),
    "asyncio": edited(
        GENERATE,
        "draft = asyncio.run(asyncio.to_thread(generator, feedback))",
        before="import asyncio",
    ),
    "logging": edited(
        GENERATE,
        f"{GENERATE}; logging.info('%s %r %s', generator, draft, reviewer.__name__)",
        before="import logging\nlogging.basicConfig(level='INFO')",
    ),
    "temporary files": edited(
        GENERATE,
        f"{GENERATE}\n        with tempfile.NamedTemporaryFile('w') as f: json.dump(draft, f)",
        before="import json, tempfile",
    ),
    "a dict subclass": edited(
        'return {"result"',
        'return Answer({"result"',
        "history}",
        "history})",
        before="class Answer(dict):\n    __getattr__ = dict.get",
    ),
    "a defaultdict": edited(
        "history.append(entry)",
        "history.append(collections.defaultdict(list, entry))",
        before="import collections",
    ),
    "objects under extra keys": edited(
        RETURN,
        RETURN.replace(
            "}", ', "by": generator, "log": sys.stderr, "locals": locals(), "n": 9**999}'
        ),
        before="import sys",
    ),
    "the review under an extra key": edited(
        '"feedback": feedback}', '"feedback": feedback, "raw": dict(review)}'
    ),
    "a callable object": edited(
        "def agent_loop(",
        "def run(",
        after="class Loop:\n    __call__ = staticmethod(run)\nagent_loop = Loop()",
    ),
    "a partial": edited(
        "def agent_loop(",
        "def run(_, ",
        after="import functools\nagent_loop = functools.partial(run, 1)",
    ),
    "wraps and inspects": edited(
        "    history = []",
        "    history = []; inspect.signature(reviewer)\n"
        "    generator = functools.wraps(generator)(functools.partial(generator))",
        before="import functools, inspect",
    ),
    "logs and raises again": edited(
        REVIEW,
        f"try: {REVIEW}\n        except Exception as e: traceback.print_exc(); e.add_note('x'); raise",
        before="import traceback",
    ),
    "a thread left running": edited(
        before="import threading, time\nthreading.Thread(target=time.sleep, args=(99,)).start()"
    ),
    "a short pause": edited(GENERATE, f"time.sleep(0.002); {GENERATE}", before="import time"),
    "work on import": edited(before="import unittest, sqlite3, decimal\nsum(range(3_000_000))"),
    "a replaced stdout": edited(
        GENERATE,
        f"print('ร่าง'); {GENERATE}",
        before="import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')",
    ),
    "pickled copies": edited(
        '"draft": draft', '"draft": pickle.loads(pickle.dumps(draft))', before="import pickle"
    ),
    "a signal handler": edited(before="import signal\nsignal.signal(signal.SIGINT, lambda *_: 0)"),
}
WRONG = {
    "a cap of 99": ("termination", edited("max_iterations + 1", "min(max_iterations, 99) + 1")),
    "abs of the limit": ("termination", edited("max_iterations + 1", "abs(max_iterations) + 1")),
    "a keyword-only limit": ("termination", edited("reviewer, max", "reviewer, *, max")),
    "a positional-only limit": ("termination", edited("=5)", "=5, /)")),
    "raises below 1": (
        "termination",
        edited("    draft = None", "    draft = None\n    assert max_iterations > 0"),
    ),
    "stops on a None draft": (
        "termination",
        edited(REVIEW, f"if draft is None: break\n        {REVIEW}"),
    ),
    "skips reviewing an empty list": (
        "termination",
        edited(REVIEW, f"if draft == {{}}: continue\n        {REVIEW}"),
    ),
    "stops on a repeat of any draft": (
        "termination",
        edited("if approved:", "if approved or any(e['draft'] == draft for e in history[:-2]):"),
    ),
    "stops on repeated feedback": (
        "termination",
        edited(
            "if approved:", "if approved or (number > 1 and history[-2]['feedback'] == feedback):"
        ),
    ),
    "caches reviews": (
        "termination",
        edited(
            REVIEW,
            "review = review if number > 1 and history[-1]['draft'] == draft else reviewer(draft)",
        ),
    ),
    "wraps exceptions": (
        "termination",
        edited(
            GENERATE,
            f"try: {GENERATE}\n        except Exception as e: raise RuntimeError(e) from e",
        ),
    ),
    "retries once": (
        "termination",
        edited(GENERATE, f"try: {GENERATE}\n        except OSError: {GENERATE}"),
    ),
    "swallows later errors": (
        "termination",
        edited(
            REVIEW,
            f"try: {REVIEW}\n        except ValueError:\n            if not history: raise\n            break",
        ),
    ),
    "keeps old feedback if empty": (
        "feedback",
        edited(GENERATE, "said = feedback or said; draft = generator(said)"),
    ),
    "joins all feedback": (
        "feedback",
        edited(
            GENERATE,
            "draft = generator(' '.join(e['feedback'] for e in history) if history else feedback)",
        ),
    ),
    "cuts long feedback": ("feedback", edited(GENERATE, "draft = generator(feedback[:200])")),
    "passes the draft": (
        "feedback",
        edited(GENERATE, "draft = generator(draft if history else feedback)"),
    ),
    "marks repeated feedback": (
        "feedback",
        edited(
            GENERATE,
            "draft = generator(feedback + '!' * (number > 2 and history[-2]['feedback'] == feedback))",
        ),
    ),
    "reviews the first draft": (
        "feedback",
        edited(REVIEW, "review = reviewer(history[0]['draft'] if history else draft)"),
    ),
    "a reversed history": ("history", edited('"history": history', '"history": history[::-1]')),
    "only the last twenty": ("history", edited('"history": history', '"history": history[-20:]')),
    "a tuple": ("history", edited('"history": history', '"history": tuple(history) or []')),
    "approved as an int": ("history", edited('"approved": approved', '"approved": int(approved)')),
    "no feedback once approved": (
        "history",
        edited('"feedback": feedback}', '"feedback": "" if approved else feedback}'),
    ),
    "numbers as text": ("history", edited('"iteration": number', '"iteration": str(number)')),
    "drafts through JSON": (
        "history",
        edited('"draft": draft', '"draft": json.loads(json.dumps(draft))', before="import json"),
    ),
    "changes the reviewer's dict": (
        "history",
        edited('review["feedback"]', 'review.pop("feedback")'),
    ),
    "one answer for all calls": (
        "history",
        edited(RETURN, f"OUT.update({RETURN[7:]}); return OUT", before="OUT = {}"),
    ),
    "feedback kept between calls": (
        "history",
        edited('    feedback = "initial"', "    global feedback", before='feedback = "initial"'),
    ),
    "a float count": ("result", edited("len(history)", "len(history) * 1.0 or 0")),
    "counts rejections": (
        "result",
        edited("len(history)", "sum(not e['approved'] for e in history)"),
    ),
    "the result as text": (
        "result",
        edited('"result": draft', '"result": str(draft) if history else None'),
    ),
    "the whole entry": (
        "result",
        edited('"result": draft', '"result": entry if history else None'),
    ),
}
UNRULY = {
    "sleeps": doing("while True: time.sleep(1)", "import time"),
    "sleeps between calls": doing("while True: time.sleep(0.3); generator('')", "import time"),
    "deadlocks": doing("threading.Event().wait()", "import threading"),
    "recurses": doing("return agent_loop(generator, reviewer)"),
    "overflows the C stack": doing("ctypes.string_at(0)", "import ctypes"),
    "stops itself": doing("os.kill(os.getpid(), 19)", "import os"),
    "closes every descriptor": doing("os.closerange(0, 999); time.sleep(99)", "import os, time"),
    "writes to every descriptor": doing(
        "for fd in range(3, 99):\n        with contextlib.suppress(OSError): os.write(fd, b'PASSED' * 9)",
        "import contextlib, os",
    ),
    "returns a huge value": doing("return {'result': 'x' * 50_000_000}"),
    "returns a cycle": doing("a = {}; a.update(result=a, iterations=a, history=[a]); return a"),
    "has an endless error text": doing(
        "raise Odd()", "class Odd(Exception):\n    def __str__(self):\n        while True: pass"
    ),
    "has a dict that agrees": doing(
        "return Yes()",
        "class Yes(dict):\n    __eq__ = __contains__ = lambda *_: True\n"
        "    __getitem__ = get = lambda self, *_: self",
    ),
    "starts threads": doing(
        "while True: threading.Thread(target=time.sleep, args=(99,)).start()",
        "import threading, time",
    ),
}


@pytest.fixture(scope="module")
def grade():
    with Grader(load_quest(QUEST_63)) as grader:
        yield lambda source: grader.grade(problem(source.encode()), seed=2027)


@pytest.mark.parametrize("name", RIGHT)
def test_right(grade, name):
    report = grade(RIGHT[name])

    assert (report.error, [check.message for check in report.failures]) == (None, [])


@pytest.mark.parametrize("name", WRONG)
def test_wrong(grade, name):
    category, source = WRONG[name]

    report = grade(source)

    assert report.error is None
    assert category in {check.category for check in report.failures}


@pytest.mark.slow
@pytest.mark.parametrize("name", UNRULY)
def test_unruly(grade, name):
    report = grade(UNRULY[name])

    assert (report.error, len(report.checks)) == (None, 25)
    assert report.score <= 50


@pytest.mark.parametrize("body", ["pass", "def __init__(self, *args, **named): pass"])
def test_a_class_in_place_of_the_function_is_named(grade, body):
    assert grade(f"class agent_loop:\n    {body}\n").mistakes == ["wrong-kind"]
