"""A grader that is kept imports the quest's packages once, and nothing is shared that way."""

import pytest
from support import make_quest, problem

from dojo.grader.judge.client import Grader

# The check fails on purpose, to bring out what the student's code saw.
TELLS = '''
    from problem import look

    def test_it():
        """Tells."""
        assert False, look()
'''


@pytest.fixture
def seen(tmp_path):
    def seen(package, expression, manifest="", **options):
        quest = make_quest(tmp_path / "quest", TELLS, f'packages = ["{package}"]\n{manifest}')
        source = (
            f"import os, sys\nearly = set(sys.modules)\nimport {package}\n"
            f"def look(): return 'saw ' + repr({expression})"
        )
        with Grader(quest, **options) as grader:
            reports = [grader.grade(problem(source), 1) for _ in range(2)]
        assert [report.error for report in reports] == [None, None]
        return [r.checks[0].message.partition("saw ")[2].splitlines()[0] for r in reports]

    return seen


def test_a_package_is_there_before_the_students_file_and_keeps_nothing(install, seen):
    install("counter", "counts = []")
    expression = "('counter' in early, counter.counts.append(1) or len(counter.counts))"

    assert seen("counter", expression) == ["(True, 1)"] * 2
    assert seen("counter", expression, once=True) == ["(False, 1)"] * 2


def test_the_sdk_is_ready_for_its_first_request(seen):
    expression = "{'openai.resources.chat.chat', 'pydantic.main', 'httpcore2'} <= early"

    assert seen("openai", expression, "endpoint = true") == ["True"] * 2


def test_preload_names_more_but_only_within_the_packages(seen):
    manifest = 'preload = ["numpy.polynomial", "numpy.gone", "antigravity"]'
    expression = "('numpy.polynomial' in early, 'antigravity' in early)"

    assert seen("numpy", expression, manifest) == ["(True, False)"] * 2


def test_numpy_draws_other_numbers_for_each_student(seen):
    manifest = 'preload = ["numpy.random"]'
    first, second = seen("numpy", "('numpy.random' in early, numpy.random.rand())", manifest)

    assert first.startswith("(True") and first != second


@pytest.mark.parametrize(
    "leaves",
    [
        "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()",
        "held = open(__file__)",
        "import mmap\ntry: held = mmap.mmap(-1, 10)\nexcept OSError: pass",
        "import os\nos.makedirs(os.path.expanduser('~/.cache'))",
        "import os\nif os.getcwd() == '/': raise OSError",
        "import os\nif os.getcwd() == '/': os._exit(1)",
    ],
)
def test_a_package_that_cannot_be_shared_is_imported_by_each_student(install, seen, leaves):
    install("restless", leaves)

    assert seen("restless", "'restless' in early") == ["False"] * 2


def test_a_package_reads_no_private_file_on_the_students_behalf(install, seen, tmp_path):
    private = tmp_path / ".env"
    private.write_text("key")
    install("nosy", f"try: found = open({str(private)!r}).read()\nexcept OSError: found = None")

    assert seen("nosy", "('nosy' in early, nosy.found)") == ["(True, None)"] * 2


def test_a_package_that_keeps_sleep_for_itself_still_skips(install, grade):
    install("napper", "from time import monotonic, sleep")
    checks = '''
        import pytest
        from problem import nap

        @pytest.mark.skip_sleeps
        def test_it():
            """An hour passes."""
            assert nap() >= 3600
    '''
    source = """
        from napper import monotonic, sleep

        def nap():
            began = monotonic()
            sleep(3600)
            return monotonic() - began
    """

    assert grade(checks, source, 'packages = ["napper"]').score == 100
