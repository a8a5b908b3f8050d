"""Which course on a site a course is connected to, and the columns of that one's gradebook.

A registration serves a whole school, so it opens no course by itself. A connection takes both
sides at once: a launch by an instructor of the site's course, and a code from a teacher of ours.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from dojo.server.courses.course import course_in
from dojo.server.errors import Refused
from dojo.server.lti.identities import bind_staff
from dojo.server.lti.launches import Launch
from dojo.server.lti.platforms import Platform, get_platform
from dojo.server.people.accounts import Holder, holder_of
from dojo.server.people.codes import digest_token
from dojo.server.store.database import Database, upsert
from dojo.server.store.grade_changes import grades_may_change
from dojo.server.store.schema import (
    assignments,
    lti_columns,
    lti_courses,
    lti_grades,
    lti_notices,
    tokens,
)
from dojo.server.store.scope import Scope

MAX_COLUMNS = 1000
HOW_TO_CONNECT = (
    "Make a connection code under Settings, Course site, or with: dojo class lti connect. Then "
    "open dojo from your course on the site."
)


@dataclass(frozen=True)
class SiteCourse:
    platform: Platform
    title: str
    roster_url: str
    columns_url: str
    picked_at: float


def site_course_of(scope: Scope) -> SiteCourse | None:
    row = scope.row(select(lti_courses).where(scope.covers(lti_courses)))
    if row is None or (platform := get_platform(scope.db, row.platform_id)) is None:
        return None
    return SiteCourse(platform, row.title, row.roster_url, row.columns_url, row.picked_at)


def require_site_course(scope: Scope) -> SiteCourse:
    if found := site_course_of(scope):
        return found
    raise Refused("conflict", "This course is not connected to a course site.", HOW_TO_CONNECT)


def any_connected(db: Database) -> bool:
    return db.row(select(lti_courses.c.course_id).limit(1)) is not None


def course_for(db: Database, launch: Launch) -> Scope | None:
    with db.read() as connection:
        number = _course_for(connection, launch)
    return Scope(db, number) if number else None


def _course_for(connection: Connection, launch: Launch) -> int | None:
    query = select(lti_courses.c.course_id).where(
        lti_courses.c.platform_id == launch.platform_id,
        lti_courses.c.context_id == launch.context_id,
    )
    number: int | None = connection.scalar(query)
    return number


def connect(db: Database, platform: Platform, launch: Launch, code: str) -> None:
    """Use up a connection code, which is the secret of a sign-in link for one of the staff.

    In a course that is connected already, it only says which of the staff has launched.
    """
    secret = code.strip().rpartition("/")[2]
    holder = holder_of(db, secret)
    wrong = Refused("invalid", "That code is wrong, has been used, or has expired.", HOW_TO_CONNECT)
    if not holder or holder.kind != "link" or launch.person.role not in ("teacher", "assistant"):
        raise wrong
    scope = holder.scope(db)
    with scope.write(alone=True) as connection:
        if not connection.execute(
            delete(tokens).where(tokens.c.hash == digest_token(secret))
        ).rowcount:
            raise wrong
        if (connected := _course_for(connection, launch)) is None:
            _add(connection, scope, launch, holder)
        elif connected != scope.course_id:
            raise Refused("conflict", "This course on the site is connected to another in dojo.")
        bind_staff(connection, scope, platform, launch.person, holder)


def _add(connection: Connection, scope: Scope, launch: Launch, holder: Holder) -> None:
    if holder.role != "teacher" or launch.person.role != "teacher":
        raise Refused("forbidden", "Only a teacher can connect a course.", "Ask one of them.")
    if other := connection.scalar(select(lti_courses.c.title).where(scope.covers(lti_courses))):
        raise Refused(
            "conflict",
            f"{course_in(connection, scope).name} is connected to {other} already. A second "
            "course would mix their students.",
            "For a new term, copy the course in dojo (Settings, Copy or start a course), and use "
            "a code from the copy.",
        )
    now = time.time()
    connection.execute(
        insert(lti_courses).values(
            course_id=scope.course_id,
            platform_id=launch.platform_id,
            context_id=launch.context_id,
            title=launch.context_title,
            roster_url=launch.roster_url,
            columns_url=launch.columns_url,
            picked_at=now,
            look_at=now,
        )
    )
    scope.record(connection, f"Connected to {launch.context_title} on the course site.")


def disconnect(scope: Scope) -> SiteCourse:
    """People and their work stay, and are known again if the same site is connected later."""
    was = require_site_course(scope)
    with scope.write(alone=True) as connection:
        # First, so that a sender ends what it is writing and then finds its lease gone.
        connection.execute(update(lti_courses).where(scope.covers(lti_courses)).values(lease=None))
        for table in (lti_grades, lti_columns, lti_courses, lti_notices):
            connection.execute(delete(table).where(scope.covers(table)))
        scope.record(connection, f"Disconnected from {was.title} on the course site.")
    return was


def learn_from(scope: Scope, launch: Launch) -> None:
    """Keep what a launch says about the site's course. A student's seldom writes anything."""
    said = {
        "title": launch.context_title,
        "roster_url": launch.roster_url,
        "columns_url": launch.columns_url,
    }
    known = require_site_course(scope)
    if news := {name: text for name, text in said.items() if text and text != getattr(known, name)}:
        with scope.write() as connection:
            connection.execute(update(lti_courses).where(scope.covers(lti_courses)).values(news))
    if launch.column_url and launch.quest_id:
        add_columns(scope, {launch.column_url: launch.quest_id}, replace=True)
    # A site shows its teacher the link once they have saved the assignment.
    if launch.person.role != "student":
        look_soon(scope)


def look_soon(scope: Scope) -> None:
    """Have the sender look at the site's columns, as when a teacher may have changed one."""
    ours = update(lti_courses).where(scope.covers(lti_courses))
    with scope.write() as connection:
        connection.execute(ours.values(look_at=time.time()))


def columns_of(scope: Scope) -> dict[str, str]:
    """Each one's quest, by its URL."""
    query = select(lti_columns.c.url, lti_columns.c.quest_id).where(scope.covers(lti_columns))
    return {row.url: row.quest_id for row in scope.rows(query.order_by(lti_columns.c.id))}


def path_of(url: str) -> str:
    """A Canvas may give one column under two of its addresses."""
    return url.split("/", 3)[-1]


def add_columns(scope: Scope, quests: Mapping[str, str], *, replace: bool = False) -> None:
    """With `replace`, a column that is known gets the quest that is given."""
    known = columns_of(scope)
    # All of a column's addresses get one quest, or two quests' grades would overwrite each other.
    decided = {path_of(url): quest for url, quest in (quests if replace else known).items()}
    quests = {url: decided.get(path_of(url), quest) for url, quest in {**known, **quests}.items()}
    offered = select(assignments.c.quest_id).where(scope.covers(assignments))
    ours = {row.quest_id for row in scope.rows(offered)}
    new = [url for url in quests if url not in known and quests[url] in ours]
    moved = [
        url for url in quests if replace and quests[url] in ours - {known.get(url, quests[url])}
    ]
    if urls := [*moved, *new[: max(0, MAX_COLUMNS - len(known))]]:
        with scope.write() as connection:
            add = upsert(connection.dialect.name, lti_columns)
            connection.execute(
                add.on_conflict_do_update(
                    index_elements=["course_id", "url"], set_={"quest_id": add.excluded.quest_id}
                ),
                [
                    {"course_id": scope.course_id, "url": url, "quest_id": quests[url]}
                    for url in urls
                ],
            )
            grades_may_change(connection, scope.course_id, None)


def expect_columns(connection: Connection, scope: Scope) -> None:
    """Have the sender look for new columns: at once, and then less and less often."""
    now = time.time()
    ours = update(lti_courses).where(scope.covers(lti_courses))
    connection.execute(ours.values(picked_at=now, look_at=now))
