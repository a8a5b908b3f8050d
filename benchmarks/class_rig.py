"""A running class in either set-up, for the benchmarks of the server. All of it is on loopback."""

import os
import platform
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
import classes

from dojo.server.store.scope import Scope

SETUPS = ("embedded", "scaled")
setups_argument = click.argument("setups", nargs=-1, type=click.Choice(SETUPS))


@dataclass
class Rig:
    folder: Path
    scope: Scope
    server: classes.Server
    workers: list[classes.Worker]
    postgresql: classes.PostgreSQL | None
    redis: classes.Redis | None

    def tokens(self, count: int) -> list[str]:
        return [classes.sign_in(self.scope, one)[1] for one in classes.enrol(self.scope, count)]


@contextmanager
def running(setup: str, *, workers: int = 1) -> Iterator[Rig]:
    """One worker takes every core. Several take one grader each."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dojo-class-")))
        env, crew, postgresql, redis = {}, [], None, None
        if setup == "scaled":
            postgresql = stack.enter_context(classes.PostgreSQL(durable=True))
            redis = stack.enter_context(classes.Redis(folder))
            env = {"DOJO_DATABASE_URL": postgresql.new_database(), "DOJO_BROKER_URL": redis.url}
            options = ("--graders", "1") if workers > 1 else ()
            crew = [
                stack.enter_context(classes.Worker(folder / f"worker-{number}", env, *options))
                for number in range(workers)
            ]
        server = stack.enter_context(classes.Server(folder / "server", env))
        yield Rig(
            folder, stack.enter_context(closing(server.open())), server, crew, postgresql, redis
        )


def post_form(caller: classes.Caller, path: str, **fields: str) -> None:
    token = re.search(r'name="csrf_token" value="([^"]+)"', caller.get(path).text)[1]
    caller.post(path, data=fields | {"csrf_token": token}).raise_for_status()


def machine() -> str:
    cores = len(os.sched_getaffinity(0))
    return (
        f"Python {platform.python_version()}, {cores} cores, load {os.getloadavg()[0]:.1f} before"
    )


def table_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def table_header(*names: str) -> str:
    return f"{table_row(*names)}\n{table_row(*['---'] * len(names))}"


def verdict(met: bool) -> str:
    return "yes" if met else "**no**"


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]
