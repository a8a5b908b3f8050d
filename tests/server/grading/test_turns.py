import threading
from contextlib import ExitStack

import pytest

from dojo.server.errors import Refused
from dojo.server.grading import rates, turns


@pytest.fixture
def line(monkeypatch):
    """Of one core, with no waiting: a turn that gets no place at once is told that it is busy."""
    for name in ("MOVE_AFTER_SECONDS", "STOP_AFTER_SECONDS", "PATIENCE_SECONDS"):
        monkeypatch.setattr(turns, name, 0)
    return turns.Turns(1)


def test_a_new_run_gets_past_those_that_hang(line):
    stopped = [threading.Event() for _ in range(4)]
    with ExitStack() as stack:
        for student, event in enumerate(stopped):
            turn = stack.enter_context(line.join(student))
            line.wait(turn)
            stack.enter_context(line.running(turn, event.set))

        assert [event.is_set() for event in stopped] == [False, True, True, False]
        assert line.counts() == {"slow": 1, "waiting": 2, "quick": 1}
    assert not any(line.counts().values())


def test_a_run_that_takes_what_is_usual_for_its_quest_is_not_stopped(line, monkeypatch):
    monkeypatch.setattr(turns, "STOP_AT_LATEST_SECONDS", 4000)
    with ExitStack() as stack:
        for student in range(2):
            line.wait(turn := stack.enter_context(line.join(student)))
            stack.enter_context(line.running(turn, pytest.fail, usual_seconds=1000))

        with line.join(2) as turn, pytest.raises(Refused, match="too busy"):
            line.wait(turn)


def test_no_run_starts_on_a_core_that_submissions_use(line):
    line.cores_in_use = lambda: 1
    for place in ("quick", "slow"):
        with line.join(1, place) as turn, pytest.raises(Refused, match="too busy"):
            line.wait(turn)


def test_a_student_has_one_running_and_one_waiting_and_the_line_has_an_end(line):
    with ExitStack() as stack:
        line.wait(stack.enter_context(line.join(0)))
        with pytest.raises(Refused, match="too busy"):
            line.wait(stack.enter_context(line.join(0)))
        with pytest.raises(Refused, match="earlier runs"):
            stack.enter_context(line.join(0))
        for student in range(2, turns.MOST_IN_ALL):
            stack.enter_context(line.join(student))
        with pytest.raises(Refused, match="too busy"):
            stack.enter_context(line.join(1))


def test_an_allowance_is_one_students_and_comes_back(monkeypatch):
    now, rate = 1000, rates.Rate(6)
    monkeypatch.setattr(rates.time, "monotonic", lambda: now)
    rate.use(1, {"problem.py": bytes(5 * rates.BYTES_A_TIME)})

    with pytest.raises(Refused, match="too often"):
        rate.use(1, {})
    rate.use(2, {})
    now += 10
    rate.use(1, {})
