"""The one place from which a change of a counted grade can be noticed.

Grades are worked out when they are read, so none is stored that could be watched. But each result
goes through `replace_standings`, and each edit by staff through `Scope.record`, and both leave a
notice here, in the transaction of the change. `lti/outbox.py` reads the notices.
"""

from collections.abc import Collection

from sqlalchemy import Connection, Integer, bindparam, exists, insert, select

from dojo.server.store.schema import assignments, lti_courses, lti_notices

_MOST_NAMED = 50  # for more students than this, one notice says "everyone"

# It adds nothing in a course that is connected to no site.
_NOTICE_FIELDS = select(lti_courses.c.course_id, bindparam("student", type_=Integer)).where(
    lti_courses.c.course_id == bindparam("course")
)
_NOTICE = insert(lti_notices).from_select(["course_id", "student_id"], _NOTICE_FIELDS)
# Such a hold waits for each student who has no deadline, so an edit of one can end it for all.
_HOLD_BY_SECTIONS = _NOTICE_FIELDS.where(
    exists().where(
        assignments.c.course_id == lti_courses.c.course_id,
        assignments.c.hold_secret,
        assignments.c.deadline.is_(None),
    )
)
_NOTICE_OF_HOLD = insert(lti_notices).from_select(["course_id", "student_id"], _HOLD_BY_SECTIONS)


def holds_may_end(connection: Connection, course_id: int) -> None:
    connection.execute(_NOTICE_OF_HOLD, {"course": course_id, "student": None})


def grades_may_change(
    connection: Connection, course_id: int, student_ids: Collection[int] | None
) -> None:
    """None is all of the course's students."""
    for number in [None] if student_ids is None or len(student_ids) > _MOST_NAMED else student_ids:
        connection.execute(_NOTICE, {"course": course_id, "student": number})
