"""`dojo serve`: the application, with graders beside it or a broker that wakes workers."""

import logging
import os
import shutil
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path

from flask import Flask

from dojo.server.app import create_app
from dojo.server.courses.cache import cache_in, keep_swept
from dojo.server.courses.classroom import DATABASE_FILE, broker_url, in_folder, open_class, prepare
from dojo.server.courses.course import list_courses, scope_of
from dojo.server.courses.installation import get_installation, remember_address
from dojo.server.grading import jobs
from dojo.server.lti.sending import Sender
from dojo.server.people import accounts
from dojo.server.people.students import Invitation, count_students
from dojo.server.running.graders import Graders
from dojo.server.running.http import Certificate, listen, serve_http
from dojo.server.running.logs import log_to_stderr
from dojo.server.site import Site
from dojo.server.store.database import Database
from dojo.server.store.scope import Scope

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    data: Path
    host: str
    port: int
    certificate: Certificate | None
    behind_proxy: bool
    graders: int | None
    demo: bool
    hide: Sequence[Path]


@dataclass
class Opening:
    """What the teacher needs to know at the start."""

    course: str
    url: str
    kept_in: str
    link: str | None
    data: Path
    several: bool = False  # courses
    sample: Invitation | None = None
    warnings: list[str] = field(default_factory=list)


def serve(options: Options, announce: Callable[[Opening], None]) -> None:
    """Serve until SIGTERM or Ctrl+C."""
    if options.certificate:
        options.certificate.context()
    broker = "" if options.demo else broker_url()
    listener = listen(options.host, options.port)
    data, sample, parent = options.data, None, os.getpid()
    with ExitStack() as cleanup:
        if options.demo:
            data = Path(tempfile.mkdtemp(prefix="dojo-demo-"))
            # gunicorn's child also leaves through here.
            cleanup.callback(lambda: shutil.rmtree(data, True) if os.getpid() == parent else None)
            db, sample = _sample_class(data, options)
        else:
            db = open_class(data, create=True)
        opening = _opening(db, data, listener, options, broker)
        opening.sample = sample
        service = ClassService(db, data, broker, options)
        log_to_stderr()
        announce(opening)
        serve_http(listener, service, options.certificate)


def _opening(
    db: Database, data: Path, listener: socket.socket, options: Options, broker: str
) -> Opening:
    bound, port = listener.getsockname()[:2]
    host = socket.gethostname() if ip_address(bound).is_unspecified else options.host
    url = (
        f"http{'s' if options.certificate else ''}://{f'[{host}]' if ':' in host else host}:{port}"
    )
    remember_address(db, url)
    courses = list_courses(db)
    scopes = [Scope(db, course.id) for course in courses]
    link = None
    if len(courses) == 1 and not accounts.any_teacher_signed_in(db):
        link = accounts.new_teacher_link(scopes[0])
    name = courses[0].name if len(courses) == 1 else f"A server of {len(courses)} courses"
    opening = Opening(name, url, str(db), link, data, several=len(courses) > 1)
    if not (ip_address(bound).is_loopback or options.certificate or options.behind_proxy):
        opening.warnings.append(
            "This is plain HTTP: others on the network can read codes and work, and students "
            "must log in with --allow-http. For HTTPS, add --cert and --key."
        )
    if options.behind_proxy and link:
        opening.warnings.append("Open that link at the proxy's https:// address, not this one.")
    if broker:
        opening.warnings.append("This server grades no submissions. Run at least one: dojo worker")
    if (
        not db.is_sqlite
        and (options.data / DATABASE_FILE).exists()
        and not any(map(count_students, scopes))
    ):
        opening.warnings.append(
            f"PostgreSQL has no students, and {options.data} holds another class. To bring that "
            "one over, stop this server and run: dojo class move"
        )
    return opening


def _sample_class(data: Path, options: Options) -> tuple[Database, Invitation]:
    from dojo.server.demo.sample_class import populate

    db = in_folder(data, create=True)
    prepare(db, create=True)
    invitations = populate(scope_of(db), cache_in(data, db))
    graders = Graders(db, cache_in(data, db), hide=[data, *options.hide], count=options.graders)
    graders.start()
    try:
        while jobs.depth(db).live:
            time.sleep(0.05)
    finally:
        graders.stop()
    return db, invitations[0]


class ClassService:
    """Its methods run in gunicorn's child, since threads and connections don't survive a fork."""

    def __init__(self, db: Database, data: Path, broker: str, options: Options) -> None:
        self._site = site = Site(db, cache_in(data, db), hide=[data, *options.hide])
        self._graders = self._celery = None
        if broker:
            from dojo.server.running.broker import celery_app

            self._celery = celery_app(broker, get_installation(db).public_id)
        else:
            self._graders = Graders(
                db,
                site.cache,
                hide=[data, *options.hide],
                count=options.graders,
                on_verdict=site.verdicts.announce,
            )
        self._sender = Sender(db)
        self._app = create_app(
            site, https=bool(options.certificate), behind_proxy=options.behind_proxy
        )
        db.close()

    def start(self) -> Flask:
        site = self._site
        if self._graders is not None:
            site.wake = self._graders.wake
            site.runs.turns.cores_in_use = self._graders.cores_in_use
            self._graders.start()
        else:
            from dojo.server.running.broker import Waker

            site.wake = Waker(self._celery).wake
        site.runs.start()
        keep_swept(site.db, site.cache)
        if not site.db.is_sqlite:
            threading.Thread(target=site.verdicts.listen, args=[site.db], daemon=True).start()
        self._sender.start()
        log.info("started", extra={"graders": len(self._graders or ())})
        return self._app

    def stopping(self) -> None:
        self._site.verdicts.close()
        self._site.runs.turns.close()

    def stop(self) -> None:
        self._sender.stop()
        if self._graders is not None:
            self._graders.stop()
        self._site.runs.close()
        self._site.db.close()
        log.info("stopped")
