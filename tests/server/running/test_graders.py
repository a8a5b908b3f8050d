"""Real judges on a real queue, inside the test's process."""

import os
import shutil
import tempfile
from contextlib import contextmanager, suppress

import psutil
import pytest
from classes import ADDS, POSITIVE_ONLY, RIGHT, hand_in, scale_quest, students_in, wait_until
from sqlalchemy import select, update

from dojo.grader.quest.folder import load_quest
from dojo.server.courses import publishing, quests
from dojo.server.grading import jobs, submissions
from dojo.server.running import graders
from dojo.server.store import schema

pytestmark = pytest.mark.slow

sqlite_only = pytest.mark.parametrize("blank", ["sqlite"], indirect=True)


@contextmanager
def grading(scope, folder):
    pool = graders.Graders(scope.db, folder / "cache", count=1)
    pool.start()
    try:
        yield pool
    finally:
        pool.stop()


def settled(scope, submission):
    def done():
        found = submissions.any_submission(scope, submission.id)
        return found.state != "queued" and found

    return wait_until(done, "a verdict")


def judges_running():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * ("dojo.grader.judge.host" in " ".join(child.cmdline()))
    return set(found)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    for name in ("POLL_SECONDS", "RETRY_SECONDS", "TROUBLE_SECONDS"):
        monkeypatch.setattr(graders, name, 0.02)


def test_work_that_kills_its_judge_is_given_up_and_the_rest_is_graded(store, tmp_path):
    fatal = '''
        import os

        from problem import scale


        def test_survives():
            """This stands for a fault in the judge that only some answers meet."""
            if scale(1, 1) == 2:
                os._exit(9)
        '''
    publishing.publish(store, load_quest(scale_quest(tmp_path, {"secret/test_fatal.py": fatal})))
    [student] = students_in(store, 1)
    deadly, right = hand_in(store, student, ADDS), hand_in(store, student, RIGHT)

    with grading(store, tmp_path):
        assert settled(store, right).score == 100
    ungradable = settled(store, deadly)
    assert (ungradable.state, ungradable.score) == ("set_aside", None)
    assert "ended without a verdict" in ungradable.fault


@sqlite_only
def test_work_that_keeps_losing_its_worker_is_given_up(store, tmp_path):
    submission = hand_in(store, *students_in(store, 1))
    with store.write() as connection:
        connection.execute(update(schema.jobs).values(tries=jobs.MAX_TRIES))

    with grading(store, tmp_path):
        assert settled(store, submission).state == "set_aside"


@sqlite_only
def test_a_full_scratch_disk_delays_work_and_blames_nobody(store, tmp_path, monkeypatch, caplog):
    submission = hand_in(store, *students_in(store, 1))

    monkeypatch.setattr(tempfile, "tempdir", "/proc/no-room")

    with grading(store, tmp_path):
        wait_until(lambda: caplog.text.count("cannot grade on this") > jobs.MAX_CRASHES)
        assert store.value(select(schema.jobs.c.crashes)) == 0
        tempfile.tempdir = str(tmp_path)
        assert settled(store, submission).score == 100


@sqlite_only
@pytest.mark.parametrize("when", ["number >= 0", "number < 0"], ids=["hidden", "secret"])
def test_a_student_process_that_the_system_kills_costs_no_points(store, tmp_path, when):
    slow = f"""import time
def scale(number, factor):
    if {when}:
        open("began", "w").close()
        time.sleep(0.5)
    return number * factor
""".encode()
    others = judges_running()
    [student], sent = students_in(store, 1), []

    def kill_it():
        # On a busy machine a whole run can pass between two looks.
        if not jobs.depth(store).live:
            sent.append(hand_in(store, student, slow))
        for judge in judges_running() - others:
            with suppress(psutil.Error, OSError):
                for process in judge.children(recursive=True):
                    is_student = process.ppid() != judge.pid and process.pid == os.getpgid(
                        process.pid
                    )
                    if is_student and os.path.exists(f"{process.cwd()}/began"):
                        process.kill()
                        return True
        return False

    with grading(store, tmp_path):
        wait_until(kill_it)
        assert settled(store, sent[-1]).score == 100


@sqlite_only
def test_a_damaged_copy_of_a_quest_is_unpacked_again(store, tmp_path, scale):
    folder = tmp_path / "cache" / quests.get_quest(store, scale.id).digest / scale.id
    shutil.copytree(scale.path, folder)
    (folder / "secret" / "test_secret.py").write_bytes(b"")

    with grading(store, tmp_path):
        assert settled(store, hand_in(store, *students_in(store, 1), POSITIVE_ONLY)).score == 75


@sqlite_only
def test_only_the_latest_quests_stay_warm_and_idle_ones_are_let_go(store, tmp_path, monkeypatch):
    monkeypatch.setattr("dojo.grader.judge.pool._WARM_QUESTS", 2)
    [student], others = students_in(store, 1), judges_running()

    with grading(store, tmp_path):
        for number in range(3):
            publishing.publish(store, load_quest(scale_quest(tmp_path, {"lesson.md": str(number)})))
            settled(store, hand_in(store, student))
        assert len(judges_running() - others) == 2
        monkeypatch.setattr(graders, "IDLE_SECONDS", 0)
        wait_until(lambda: not judges_running() - others)
