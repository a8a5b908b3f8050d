"""What counts as the student's time: sleeps exactly, and importing a library not at all."""

import pytest

pytestmark = pytest.mark.slow

CHECKS = """
    import pytest
    from problem import work

    {mark}
    @pytest.mark.parametrize("number", range({count}))
    def test_it(number):
        assert work(lambda: number) == number
"""
SKIPPING = CHECKS.format(mark="@pytest.mark.skip_sleeps", count=1)
SLEEPING = CHECKS.format(mark="", count=1)
SLOW_TO_IMPORT = "import time\nwhile time.process_time() < 0.6: pass"


def working(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import asyncio, os, threading, time\ndef work(ask):\n{body}    return ask()"


@pytest.fixture(params=["0", "1"], ids=["forked", "spawned"])
def _both_ways(request, monkeypatch):
    monkeypatch.setenv("DOJO_SPAWN", request.param)


@pytest.mark.usefixtures("_both_ways")
@pytest.mark.parametrize("sleep", ["time.sleep(600)", "asyncio.run(asyncio.sleep(600))"])
def test_a_skipped_sleep_moves_the_clocks_on(grade, sleep):
    source = working(
        "clocks = time.time, time.monotonic, time.perf_counter, lambda: time.time_ns() / 1e9",
        "before = [clock() for clock in clocks]",
        sleep,
        "assert all(599 < clock() - was < 700 for clock, was in zip(clocks, before))",
    )

    assert grade(SKIPPING, source).failures == []


def test_a_skipped_sleep_still_loses_to_a_timeout(grade):
    source = working(
        "try: asyncio.run(asyncio.wait_for(asyncio.sleep(600), 60))",
        "except TimeoutError: return ask()",
        "return None",
    )

    assert grade(SKIPPING, source).failures == []


def test_a_timer_in_another_thread_does_not_fire_early(grade):
    source = working(
        "fired = []",
        "threading.Thread(target=lambda: (time.sleep(600), fired.append(1)), daemon=True).start()",
        "time.sleep(0.05)",
        "assert not fired",
    )

    assert grade(SKIPPING, source).failures == []


def test_an_idle_thread_does_not_make_sleeps_real(grade):
    source = working(
        "from concurrent.futures import ThreadPoolExecutor",
        "pool = ThreadPoolExecutor(); pool.submit(int).result()",
        "threading.Thread(target=threading.Event().wait, daemon=True).start()",
        "for _ in range(100): time.sleep(0.05)",
    )

    assert grade(SKIPPING, source).failures == []


@pytest.mark.parametrize("forever", ["while True: time.sleep(0.01)", "time.sleep(10**9)"])
def test_sleeping_for_ever_is_not_skipped(grade, forever):
    [check] = grade(SKIPPING, working(forever), "[limits]\nwait_seconds = 0.1").checks

    assert (check.status, check.mistake) == ("timeout", "waits")


@pytest.mark.usefixtures("_both_ways")
@pytest.mark.parametrize(("sleeps", "status"), [(40, "passed"), (41, "timeout")])
def test_real_sleeps_are_counted_exactly(grade, sleeps, status):
    source = working(f"for _ in range({sleeps}): ask(); time.sleep(0.01)")

    assert grade(SLEEPING, source, "[limits]\nwait_seconds = 0.4").checks[0].status == status


def test_so_is_their_sum_over_the_run(grade):
    checks = CHECKS.format(mark="", count=5)

    report = grade(checks, working("time.sleep(0.1)"), "[limits]\ntotal_seconds = 0.3")

    assert [check.status for check in report.checks] == [*["passed"] * 3, "timeout", "skipped"]


def test_other_ways_of_waiting_between_calls_count_in_full(grade):
    source = working("for _ in range(100): repr(ask); threading.Event().wait(0.015)")

    [check] = grade(SKIPPING, source, "[limits]\nwait_seconds = 0.3").checks

    assert (check.status, check.mistake) == ("timeout", "waits")


@pytest.mark.usefixtures("_both_ways")
def test_importing_a_library_in_a_function_is_not_the_students_time(grade, install):
    install("large", SLOW_TO_IMPORT)

    report = grade(SLEEPING, working("import large"), "[limits]\ncpu_seconds = 0.2")

    assert report.failures == []


def test_nor_is_importing_one_at_the_top(grade, install):
    install("large", SLOW_TO_IMPORT.replace("0.6", "4.3"))

    assert grade(SLEEPING, f"import large\n{working()}").score == 100


@pytest.mark.parametrize(
    "slow",
    [
        ["import small", "while time.process_time() < 0.8: pass"],
        [f"open('own.py', 'w').write({SLOW_TO_IMPORT!r})", "import own"],
    ],
    ids=["after an import", "in a module of its own"],
)
def test_the_students_own_work_gains_no_time(grade, install, slow):
    install("small", "")

    [check] = grade(SLEEPING, working(*slow), "[limits]\ncpu_seconds = 0.2").checks

    assert (check.status, check.mistake) == ("timeout", "endless-loop")


def test_code_that_asks_for_the_terminals_size_gets_one(grade):
    assert grade(SLEEPING, working("print('-' * os.get_terminal_size().columns)")).score == 100


def test_sleeps_are_skipped_beside_the_loops_idle_pool_but_its_work_is_awaited(grade):
    checks = '''
        import asyncio
        import pytest
        from problem import work

        @pytest.mark.skip_sleeps
        def test_it():
            """It works in a thread, and then pauses."""
            assert asyncio.run(work()) == [0, 1, 2]
    '''
    source = """
        import asyncio

        async def work():
            found = []
            for n in range(3):
                found.append(await asyncio.wait_for(asyncio.to_thread(int, n), 600))
                await asyncio.sleep(600)
            return found
    """

    assert grade(checks, source).score == 100
