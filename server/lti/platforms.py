"""Registrations: the course sites that this server knows. LTI calls such a site a platform."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from urllib.parse import urlencode, urlsplit

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from dojo.server.courses.course import course_in
from dojo.server.errors import Refused
from dojo.server.lti.tool import ensure_key
from dojo.server.store.database import Database
from dojo.server.store.schema import courses, lti_courses, lti_platforms
from dojo.server.store.scope import Scope

MAX_URL_LENGTH = 1000
MAX_ID_LENGTH = 255
MAX_ADDRESSES = 10
MAX_ADDED_IN_A_COURSE = 20

# What follows a Moodle's own address in that of a page, which is what a teacher copies.
_MOODLE_PAGE = re.compile(r"/(my|(my|admin|course|grade|login|mod|user)/.*|\w+\.php)$")
_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Platform:
    id: int
    issuer: str
    client_id: str
    deployment_id: str
    login_url: str
    token_url: str
    keys_url: str
    addresses: list[str]
    private: bool = False
    added_in: str = ""

    @property
    def endpoints(self) -> tuple[str, str, str, str]:
        return self.issuer, self.login_url, self.token_url, self.keys_url

    @property
    def is_moodle(self) -> bool:
        return self.token_url.endswith("/mod/lti/token.php")

    @property
    def origins(self) -> list[str]:
        """All that dojo sends requests to, takes launches from, or lets frame a launch."""
        own = map(origin_of, (self.login_url, self.token_url, self.keys_url))
        return list(dict.fromkeys([*self.addresses, *own]))


def origin_of(url: str) -> str:
    """As a browser writes it, or "" for a URL that two parsers might read differently."""
    if len(url) > MAX_URL_LENGTH or not re.fullmatch(r"[!-\[\]-~]+", url):
        return ""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return ""
    host = re.fullmatch(r"([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?", parts.netloc.lower())
    if not host or parts.scheme not in _PORTS:
        return ""
    return f"{parts.scheme}://{host[1]}" + (
        f":{port}" if port and port != _PORTS[parts.scheme] else ""
    )


def with_scheme(typed: str) -> str:
    return typed if "://" in typed else f"https://{typed}"


def with_query(url: str, query: Mapping[str, str]) -> str:
    return url + ("&" if "?" in url else "?") + urlencode(query)


def described(kind: str, addresses: Sequence[str], client_id: str, deployment_id: str) -> Platform:
    """A Moodle, or a Canvas that Instructure hosts. Its own endpoints follow from its address.

    So whoever registers one cannot choose the keys that other courses will trust for its issuer.
    """
    typed = [with_scheme(one) for one in map(str.strip, addresses) if one]
    if not typed:
        raise Refused("invalid", "Give the site's address.", "Such as: https://moodle.example.edu")
    if kind == "moodle":
        issuer = _moodle_root(typed[0])
        urls = [f"{issuer}/mod/lti/{name}.php" for name in ("auth", "token", "certs")]
    else:
        copy = re.search(r"(\.beta|\.test)?\.instructure\.com$", origin_of(typed[0]))
        stage = (copy and copy[1]) or ""
        issuer = f"https://canvas{stage}.instructure.com"
        paths = ("api/lti/authorize_redirect", "login/oauth2/token", "api/lti/security/jwks")
        urls = [f"https://sso{stage}.canvaslms.com/{path}" for path in paths]
    login_url, token_url, keys_url = urls
    return Platform(0, issuer, client_id, deployment_id, login_url, token_url, keys_url, typed)


def _moodle_root(address: str) -> str:
    if not (origin := origin_of(address)):
        return address
    return origin + _MOODLE_PAGE.sub("", urlsplit(address).path.rstrip("/"))


def register(db: Database, platform: Platform) -> Platform:
    """For whoever runs the server. It replaces what was known of the same registration."""
    with db.write(alone=True) as connection:
        platform = _store(connection, _checked(platform))
        # A login may not say which deployment it is for, so those of one client must agree.
        urls = {name: getattr(platform, name) for name in ("login_url", "token_url", "keys_url")}
        same = _of_client(platform.issuer, platform.client_id)
        connection.execute(
            update(lti_platforms).where(same).values(private=platform.private, **urls)
        )
    return platform


def register_as_teacher(scope: Scope, platform: Platform) -> Platform:
    """Other courses may depend on a registration, so a teacher can only add to what is known."""
    with scope.write(alone=True) as connection:
        ours = course_in(connection, scope).public_id
        platform = _checked(replace(platform, private=False, added_in=ours))
        _forget_mistyped(connection, platform)
        known = _platforms(connection, lti_platforms.c.client_id == platform.client_id)
        # One key signs for every site, and a site could pass on what was signed for its client ID.
        if any(one.endpoints != platform.endpoints or one.private for one in known):
            raise Refused(
                "conflict",
                "That client ID is registered already, with other settings.",
                "Check the address. To change them, run on the server: dojo class lti register",
            )
        if old := next((one for one in known if one.deployment_id == platform.deployment_id), None):
            if set(platform.addresses) <= set(old.origins):
                return old
            # An address may frame launches and post them, also those of other courses.
            if old.added_in != ours or _courses_using(connection, old, but=scope.course_id):
                raise Refused(
                    "conflict",
                    f"That site is registered already, at {', '.join(old.addresses)}.",
                    "Whoever runs this server can add an address: dojo class lti register",
                )
            platform = _checked(replace(old, addresses=[*old.addresses, *platform.addresses]))
        else:
            added = select(func.count()).where(lti_platforms.c.added_in == ours)
            if connection.execute(added).scalar_one() >= MAX_ADDED_IN_A_COURSE:
                raise Refused(
                    "too-large",
                    f"A course can add {MAX_ADDED_IN_A_COURSE} registrations.",
                    "Whoever runs this server can remove one: dojo class lti unregister",
                )
        scope.record(connection, f"Registered the course site {', '.join(platform.addresses)}.")
        return _store(connection, platform)


def _forget_mistyped(connection: Connection, platform: Platform) -> None:
    """What this course gave for the client before, with other settings, and no course uses."""
    ours = lti_platforms.c.added_in == platform.added_in
    for one in _platforms(connection, ours, lti_platforms.c.client_id == platform.client_id):
        is_other = one.endpoints != platform.endpoints and not one.private
        if is_other and not _courses_using(connection, one):
            connection.execute(delete(lti_platforms).where(lti_platforms.c.id == one.id))


def unregister(db: Database, number: int) -> Platform:
    with db.write(alone=True) as connection:
        found = [one for one in _platforms(connection) if one.id == number]
        if not found:
            raise Refused(
                "not-found",
                f"There is no registration {number}.",
                "See them with: dojo class lti status",
            )
        if used := _courses_using(connection, found[0]):
            raise Refused(
                "conflict",
                f"These courses are connected through it: {', '.join(used)}.",
                f"Disconnect each first: dojo class lti disconnect --course {used[0]}",
            )
        connection.execute(delete(lti_platforms).where(lti_platforms.c.id == number))
    return found[0]


def list_platforms(db: Database, *, added_in: str | None = None) -> list[Platform]:
    which = [] if added_in is None else [lti_platforms.c.added_in.in_([added_in, ""])]
    with db.read() as connection:
        return _platforms(connection, *which)


def platforms_of(db: Database, issuer: str, client_id: str | None) -> list[Platform]:
    with db.read() as connection:
        return _platforms(connection, _of_client(issuer, client_id))


def get_platform(db: Database, number: int) -> Platform | None:
    with db.read() as connection:
        return next(iter(_platforms(connection, lti_platforms.c.id == number)), None)


def _of_client(issuer: str, client_id: str | None) -> ColumnElement[bool]:
    same = lti_platforms.c.issuer == issuer
    return same & (lti_platforms.c.client_id == client_id) if client_id else same


def _platforms(connection: Connection, *which: ColumnElement[bool]) -> list[Platform]:
    query = select(lti_platforms).where(*which).order_by(lti_platforms.c.id)
    return [Platform(*row) for row in connection.execute(query)]


def _courses_using(connection: Connection, platform: Platform, but: int = 0) -> list[str]:
    query = select(courses.c.slug).join_from(courses, lti_courses).where(courses.c.id != but)
    return list(connection.scalars(query.where(lti_courses.c.platform_id == platform.id)))


def _store(connection: Connection, platform: Platform) -> Platform:
    ensure_key(connection)
    row = asdict(platform)
    del row["id"]
    same = _of_client(platform.issuer, platform.client_id) & (
        lti_platforms.c.deployment_id == platform.deployment_id
    )
    number = connection.scalar(update(lti_platforms).where(same).returning(lti_platforms.c.id), row)
    added = insert(lti_platforms).returning(lti_platforms.c.id)
    return replace(platform, id=number or connection.execute(added, row).scalar_one())


def _checked(platform: Platform) -> Platform:
    for url in (*platform.addresses, platform.login_url, platform.token_url, platform.keys_url):
        if not origin_of(url):
            raise Refused(
                "invalid",
                f"{url[:100]!r} is not the address of a site.",
                "Write it like this: https://moodle.example.edu",
            )
        if not (platform.private or origin_of(url).startswith("https:")):
            raise Refused(
                "invalid",
                f"{url} does not start with https://.",
                "Whoever runs this server can allow it: dojo class lti register --private-network",
            )
    ids = [one.strip() for one in (platform.issuer, platform.client_id, platform.deployment_id)]
    for what, text in zip(("An issuer", "A client ID", "A deployment ID"), ids, strict=True):
        if not (0 < len(text) <= MAX_ID_LENGTH and text.isascii() and text.isprintable()):
            raise Refused(
                "invalid",
                f"{what} has 1 to {MAX_ID_LENGTH} ASCII characters.",
                "Copy it from the site's settings for dojo.",
            )
    addresses = list(dict.fromkeys(map(origin_of, platform.addresses or [platform.login_url])))
    if len(addresses) > MAX_ADDRESSES:
        raise Refused("too-large", f"A site can have {MAX_ADDRESSES} addresses.")
    return replace(
        platform, issuer=ids[0], client_id=ids[1], deployment_id=ids[2], addresses=addresses
    )
