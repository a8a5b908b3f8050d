"""Which class this user is logged in to."""

from pathlib import Path

import msgspec

from dojo.cli.local.files import read_stored, write_stored
from dojo.cli.local.settings import class_folder
from dojo.grader import DojoError, _

LOGIN_FORMAT = 1


class Server(msgspec.Struct, kw_only=True):
    url: str
    allow_http: bool = False
    ca: str | None = None  # a file of the certificates to trust, in place of the usual ones


class Person(msgspec.Struct):
    id: int
    name: str
    email: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>" if self.email else self.name


class Course(msgspec.Struct):
    id: str
    name: str


class Who(msgspec.Struct, kw_only=True):
    student: Person
    course: Course


class Login(Who, kw_only=True):
    format: int = LOGIN_FORMAT
    server: Server
    token: str


def load_login() -> Login | None:
    next_step = _("Log in again with: dojo login CODE --server URL")
    return read_stored(_path(), Login, LOGIN_FORMAT, next_step)


def require_login() -> Login:
    if login := load_login():
        return login
    raise DojoError(
        _("You are not logged in to a class."),
        next_step=_("With the code from your teacher, run: dojo login CODE --server URL"),
    )


def save_login(login: Login) -> None:
    class_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    write_stored(_path(), login, mode=0o600)


def forget_login() -> None:
    _path().unlink(missing_ok=True)


def _path() -> Path:
    return class_folder() / "login.json"
