"""Real servers for the tests and benchmarks of a class, on free loopback ports of their own."""

import base64
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests
from support import Dojo, write_files

SCALE = "sample-scale"
RIGHT = b"def scale(number, factor):\n    return number * factor\n"
ADDS = b"def scale(number, factor):\n    return number + factor\n"
# Passes every check that a student has, and fails the secret one.
POSITIVE_ONLY = b"def scale(number, factor):\n    return abs(number * factor)\n"
_POOL = itertools.count()


def scale_quest(parent, changes=None):
    """A quest that grades in a few milliseconds: RIGHT gets 100, POSITIVE_ONLY 75 and ADDS 25."""
    files = {
        "quest.toml": """
            format = 1
            title = "Scale"
            [limits]
            cpu_seconds = 1
            [mistakes.adds]
            title = "Adds instead of multiplying"
            hint = "Use *."
            """,
        "lesson.md": "# Scale\n\nMultiply.\n",
        "starter.py": "def scale(number, factor):\n    pass\n",
        "hidden/test_scale.py": '''
            from problem import scale

            from dojo.grader.standins import rng


            def test_number():
                """It gives a number."""
                assert isinstance(scale(1, 1), int)


            def test_product():
                """It multiplies."""
                number = rng().randint(3, 10**9)
                assert scale(number, 3) == number * 3


            def test_zero():
                """Nothing scales to nothing."""
                assert scale(0, 5) == 0
            ''',
        "secret/test_secret.py": '''
            from problem import scale


            def test_negative():
                """It keeps the sign."""
                assert scale(-31337, 2) == -62674
            ''',
        "solutions/reference.py": b"# the reference\n" + RIGHT,
        "mistakes/adds.py": ADDS,
    }
    return write_files(parent / SCALE, files | (changes or {}))


def wait_until(condition, what="the condition", seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return found


def free_port():
    """One below the range that clients draw from, so that it stays free across a restart."""
    while True:
        port = 10_000 + (os.getpid() * 97 + next(_POOL)) % 20_000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Service:
    """A process that can be stopped, killed and started again."""

    stop_signal = signal.SIGTERM
    process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = self.spawn()
        wait_until(lambda: self.process.poll() is not None or self.ready(), type(self).__name__)
        assert self.process.poll() is None, self.log()[-3000:]
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            try:
                return self.process.wait(60)
            finally:
                self.kill()
        return None

    def kill(self):
        self.process.kill()
        self.process.wait()

    def family(self):
        with suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                own = psutil.Process(self.process.pid)
                return [own, *own.children(recursive=True)]
        return []

    def log(self):
        return self.log_file.read_text(encoding="utf-8", errors="replace")

    def logged(self):
        return self.log_file.open("ab")


class PostgreSQL(Service):
    stop_signal = signal.SIGINT

    def __init__(self, *, durable=False):
        places = [
            *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
            *os.get_exec_path(),
        ]
        initdb = shutil.which("initdb", path=os.pathsep.join(map(str, places)))
        if not initdb:
            pytest.skip("needs PostgreSQL")
        self.programs, self.port, self.durable = Path(initdb).parent, free_port(), durable
        self.folder = Path(tempfile.mkdtemp(prefix="dojo-postgresql-"))
        self.log_file = self.folder / "log"
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        create = [
            initdb,
            "-D",
            "data",
            "-U",
            "dojo",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run(create, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def spawn(self):
        command = [
            self.programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
        ]
        command += ["-k", "", "-c", f"fsync={self.durable}"]
        with self.logged() as log:
            return subprocess.Popen(command, cwd=self.folder, user=self.user, stderr=log)

    def ready(self):
        import psycopg

        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False

    def url(self, database):
        return f"postgresql://dojo:sample-password@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg

        name = f"class_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Service):
    """It keeps nothing, so it is empty after a restart."""

    def __init__(self, folder):
        if not shutil.which("redis-server"):
            pytest.skip("needs Redis")
        self.port, self.folder, self.log_file = free_port(), folder, folder / "redis.log"
        self.url = f"redis://:sample-password@127.0.0.1:{self.port}/0"

    def spawn(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        with self.logged() as log:
            return subprocess.Popen(
                [*command, "--requirepass", "sample-password"], cwd=self.folder, stdout=log
            )

    def ready(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class _DojoService(Service):
    def __init__(self, folder, env, arguments):
        (folder / "tmp").mkdir(parents=True, exist_ok=True)
        self.folder, self.arguments, self.log_file = folder, arguments, folder / "log"
        self.dojo = Dojo(folder / "home", folder)
        self.dojo.env |= {"TMPDIR": str(folder / "tmp"), **(env or {})}

    def spawn(self):
        with self.logged() as log, (self.folder / "banner").open("wb") as banner:
            self.seen = log.tell()
            return self.dojo.start(
                *self.arguments, stdin=subprocess.DEVNULL, stdout=banner, stderr=log
            )


class Worker(_DojoService):
    def __init__(self, folder, env, *options):
        super().__init__(folder, env, ["worker", *options])

    def ready(self):
        return b'"started"' in self.log_file.read_bytes()[self.seen :]


class Server(_DojoService):
    def __init__(self, folder, env=None, *options, ca=None):
        self.data, self.port, self.ca = folder / "data", free_port(), ca
        self.url = f"http{'s' if ca else ''}://127.0.0.1:{self.port}"
        super().__init__(folder, env, ["serve", "--data", self.data, "--port", self.port, *options])

    def ready(self):
        with suppress(requests.RequestException):
            return Caller(self.url, ca=self.ca).get("/healthz").status_code == 200
        return False

    def banner(self):
        return (self.folder / "banner").read_text(encoding="utf-8")

    def teacher(self, *arguments):
        """Run `dojo class ...` on this class."""
        return self.dojo("class", *arguments, "--data", self.data)

    def open(self, slug=None):
        return open_database(self.data, self.dojo.env.get("DOJO_DATABASE_URL"), slug)


def certificate_options(folder):
    """For serving HTTPS. Its authority is saved as ca.pem."""
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    return "--cert", folder / "cert.pem", "--key", folder / "key.pem"


class Caller(requests.Session):
    """Someone who uses the API."""

    def __init__(self, url, token="", ca=None):
        super().__init__()
        self.url, self.token, self.trust_env, self.verify = (
            url,
            token,
            False,
            str(ca) if ca else True,
        )
        self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **options):
        return super().request(method, self.url + url, timeout=120, **options)

    def submit(self, source, quest, key=None, **changes):
        return self.post("/api/v1/submissions", json=work(source, quest, key) | changes)

    def verdict(self, receipt):
        def settled():
            found = self.get(f"/api/v1/submissions/{receipt}", params={"wait": 25}).json()
            return found.get("state", "queued") != "queued" and found

        return wait_until(settled, f"the verdict on {receipt}")

    def graded(self, source, quest):
        return self.verdict(self.submit(source, quest).json()["receipt"])


def work(source, quest, key=None):
    return {
        "quest": quest.id,
        "version": quest.version,
        "key": key or uuid.uuid4().hex,
        "files": {"problem.py": base64.b64encode(source).decode()},
    }


def open_database(data, url=None, slug=None):
    """The scope of a course, which can also close its database."""
    from dojo.server.courses import classroom
    from dojo.server.courses.course import scope_of
    from dojo.server.store.scope import Scope

    class Opened(Scope):
        def close(self):
            self.db.close()

    db = classroom.in_postgresql(url) if url else classroom.in_folder(data, create=True)
    classroom.prepare(db, create=True)
    return Opened(db, scope_of(db, slug).course_id)


def second_course(scope, *quests, slug="other"):
    """A further course on the same server, with only these quests."""
    from dojo.server.courses.course import create_course
    from dojo.server.courses.publishing import publish_all
    from dojo.server.store.scope import Scope

    with scope.write(alone=True) as connection:
        other = Scope(scope.db, create_course(connection, slug, f"Course {slug}"))
    publish_all(other, quests)
    return other


def enrol(scope, count=1):
    """New sample students, as invitations."""
    from dojo.server.people.roster import RosterRow
    from dojo.server.people.students import import_students

    tags = [uuid.uuid4().hex[:12] for _ in range(count)]
    return import_students(
        scope, [RosterRow(1, f"Sample {tag}", f"{tag}@example.edu") for tag in tags]
    )


def sign_in(scope, invitation):
    """The student and a token."""
    from dojo.server.people.accounts import WrongTries, sign_in_student

    return sign_in_student(scope.db, invitation.code, "", WrongTries())


def reissue(scope, student):
    """The student's new code."""
    from dojo.server.people.accounts import Reissue

    change = Reissue(scope, [student])
    with scope.write(alone=True) as connection:
        change.store(connection)
    return change.codes[0]


def students_in(scope, count):
    from dojo.server.people.students import get_student

    return [get_student(scope, invitation.id) for invitation in enrol(scope, count)]


def hand_in(scope, student, source=RIGHT, quest_id=SCALE, **options):
    from dojo.server.grading.submissions import submit

    options.setdefault("key", uuid.uuid4().hex)
    return submit(scope, student, quest_id, {"problem.py": source}, **options)


def report_with(score, *mistakes):
    from dojo.grader.report.model import Report

    return Report(
        quest=SCALE,
        title="Scale",
        quest_version="",
        seed=7,
        score=score,
        passed=score == 100,
        mistakes=list(mistakes),
    )


def scored(scope, student, score, *mistakes, **options):
    """A submission with a made-up result, for tests of what follows from results."""
    from dojo.server.grading import jobs

    submission = hand_in(scope, student, **options)
    assert jobs.finish(scope.db, jobs.claim(scope.db), report_with(score, *mistakes))
    return submission


def pass_track(scope, student, quest_ids):
    """Made-up passes of bundled quests, which stay as open or hidden as they were."""
    from dojo.server.courses import quests
    from dojo.server.grading import jobs

    for quest_id in quest_ids:
        state = quests.get_quest(scope, quest_id, hidden=True).state
        quests.update_quest(scope, quest_id, state="open")
        hand_in(scope, student, quest_id=quest_id)
        assert jobs.finish(scope.db, jobs.claim(scope.db), report_with(100))
        quests.update_quest(scope, quest_id, state=state)
