"""`dojo worker`: graders that need nothing but the database and the broker."""

import logging
import signal
import threading
from pathlib import Path

from dojo.grader import DojoError
from dojo.server.courses.cache import cache_in, keep_swept
from dojo.server.courses.classroom import BROKER_URL, DATABASE_URL, broker_url, open_class
from dojo.server.courses.installation import get_installation
from dojo.server.running.broker import WAKE_TASK, celery_app
from dojo.server.running.graders import Graders
from dojo.server.running.logs import log_to_stderr

log = logging.getLogger(__name__)


def work(home: Path, count: int | None) -> None:
    """Grade until SIGTERM or Ctrl+C. Quests are unpacked under `home`."""
    broker = broker_url()
    if not broker:
        raise DojoError(
            f"A worker needs {DATABASE_URL} and {BROKER_URL}.",
            next_step="Set them as they are set for dojo serve. Without them, dojo serve grades "
            "by itself and needs no worker.",
        )
    db = open_class(home, create=True)
    app = celery_app(broker, get_installation(db).public_id)
    cache = cache_in(home, db)
    graders = Graders(db, cache, hide=[home], count=count)

    def wake() -> None:
        graders.wake()

    app.task(name=WAKE_TASK)(wake)
    log_to_stderr()
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    # Only now, since `celery_app` has to clear the environment first.
    from celery.worker import WorkController

    # Unlike Celery's own command, this takes over neither the signals nor the terminal.
    consumer = WorkController(
        app=app, pool_cls="solo", without_gossip=True, without_mingle=True, without_heartbeat=True
    )
    threading.Thread(target=consumer.start, daemon=True).start()
    graders.start()
    keep_swept(db, cache)
    log.info("started", extra={"graders": len(graders)})
    stop.wait()
    graders.stop()
    log.info("stopped")
