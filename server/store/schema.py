"""The tables. A change here needs a new file in migrations/versions. Times are Unix seconds."""

import re
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
)

REVISION = "0006"
MAX_ID = 2**31 - 1
UNNAMED_TEACHER = "Teacher"  # who holds a link or a token that was made for nobody in particular

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class AnyText(TypeDecorator[str]):
    """Text that takes what users send: PostgreSQL refuses NUL, and UTF-8 a lone surrogate."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _UNSTORABLE.sub("\ufffd", value)


metadata = MetaData()
# SQLite would use an erased row's id again, while caches and open tabs still go by it.
_NUMBERED_ONCE: dict[str, Any] = {"sqlite_autoincrement": True}


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _course(**options: Any) -> Column[Any]:
    return _required("course_id", ForeignKey("courses.id"), **options)


def _student(*, nullable: bool = False, **options: Any) -> tuple[Any, ...]:
    """The course is part of the key, so no row can be about another course's student."""
    return (
        Column("student_id", Integer, nullable=nullable, **options),
        ForeignKeyConstraint(
            ["course_id", "student_id"], ["enrolments.course_id", "enrolments.id"]
        ),
    )


def _quest(**options: Any) -> tuple[Any, ...]:
    return (
        _required("quest_id", AnyText, **options),
        ForeignKeyConstraint(
            ["course_id", "quest_id"], ["assignments.course_id", "assignments.quest_id"]
        ),
    )


# One row: what the courses share.
installation = Table(
    "installation",
    metadata,
    _id(),
    _required("moved", Boolean),
    _required("address", AnyText),  # where it was last served
    _required("public_id", AnyText),
    _required("cookie_key", AnyText),
)

courses = Table(
    "courses",
    metadata,
    _id(),
    _required("slug", AnyText, unique=True),  # its ID in commands and addresses
    _required("name", AnyText),
    _required("timezone", AnyText),
    _required("late_penalty", Double),
    _required("demo", Boolean),
    _required("public_id", AnyText),
    _required("seed_key", AnyText),
    _required("late_days", Integer, default=0),  # that each student may use with no penalty
    **_NUMBERED_ONCE,
)

# A person. Whatever staff can read or set is on the enrolment, so nothing passes between courses.
users = Table("users", metadata, _id(), _required("created_at", Double))

enrolments = Table(
    "enrolments",
    metadata,
    _id(),
    _course(),
    _required("user_id", ForeignKey("users.id"), index=True),
    _required("role", AnyText),  # student, assistant or teacher
    _required("dropped", Boolean, default=False),
    _required("name", AnyText),
    _required("email", AnyText),
    _required("canvas_id", AnyText),
    _required("sis_id", AnyText),
    _required("login", AnyText),
    _required("section", AnyText),  # a student's
    Column("sections", JSON(none_as_null=True)),  # those that an assistant may see
    _required("search_text", AnyText),  # the name, then the rest, folded; also the sort order
    Column("code_hash", AnyText, unique=True),  # null for staff, and once revoked
    # Known never to have signed anyone in. Of a code from an older dojo, nobody knows.
    _required("code_unused", Boolean, default=False),
    # The code before this one, so that whoever types it is told why it no longer works.
    Column("old_code_hash", AnyText, index=True),
    # What a student who joined by a link gave as their address, until a teacher confirms it.
    _required("claimed_email", AnyText, server_default=""),
    # The details are as a course site gave them, and no teacher has confirmed them.
    _required("from_site", Boolean, server_default=false()),
    UniqueConstraint("course_id", "id"),
    Index("enrolments_in_order", "course_id", "role", "dropped", "search_text", "id"),
    Index("enrolments_of_section", "course_id", "section"),
    Index("enrolments_named", "name", "course_id"),
    **_NUMBERED_ONCE,
)

# A token opens one enrolment, never its user's others: any teacher can replace a student's code.
tokens = Table(
    "tokens",
    metadata,
    Column("hash", AnyText, primary_key=True),
    _required("kind", AnyText),
    Column("enrolment_id", ForeignKey("enrolments.id"), index=True),  # null for the metrics
    _required("expires_at", Double),
)

# A course has a row while students may enrol themselves.
join_links = Table(
    "join_links",
    metadata,
    _course(primary_key=True),
    _required("key", AnyText, unique=True),
    _required("places", Integer),
    _required("joined", Integer),
)

# The certificates whose links students have shared.
certificates = Table(
    "certificates",
    metadata,
    Column("proof", AnyText, primary_key=True),
    _course(),
    *_student(index=True),
    _required("track", AnyText),
)

# One row for each time that a quest was published. Rows never change.
releases = Table(
    "releases",
    metadata,
    _id(),
    _course(),
    _required("quest_id", AnyText),
    _required("version", AnyText),
    _required("rules", AnyText),  # the version and the secret checks' version
    _required("digest", AnyText),  # of every file, so it also changes with the lesson
    _required("published_at", Double),
    _required("about", JSON),  # what lists show, so that they need not open the archive
    _required("archive", LargeBinary),
    _required("bundle", LargeBinary),  # the archive without what students may not see
    Index("releases_of_quest", "course_id", "quest_id"),
    **_NUMBERED_ONCE,
)

# A quest as a course offers it: a release, and the terms.
assignments = Table(
    "assignments",
    metadata,
    _course(primary_key=True),
    Column("quest_id", AnyText, primary_key=True),
    _required("release_id", ForeignKey("releases.id")),
    _required("state", AnyText),
    Column("deadline", Double),
    Column("closes_at", Double),
    Column("late_penalty", Double),  # null follows the course
    _required("show_solution", Boolean),
    Column("opens_at", Double),
    _required("section_deadlines", JSON, default={}),  # a time for each section that has its own
    _required("points", Double, default=100),
    Column("max_tries", Integer),
    _required("hold_secret", Boolean, default=False),
    _required("rubric", JSON, default=[]),  # the id, name and points of each criterion
    _required("rubric_share", Double, default=0),  # percent of the grade
    _required("feedback_released", Boolean, default=False),
)

adjustments = Table(
    "adjustments",
    metadata,
    _course(primary_key=True),
    *_student(primary_key=True),
    *_quest(primary_key=True),
    Column("extension", Double),
    Column("override", Double),
    Column("reason", AnyText),
    Column("extra_tries", Integer),
)

# Forms that staff have sent. `kept_until` is null while one is being dealt with.
sent_forms = Table(
    "sent_forms",
    metadata,
    Column("id", AnyText, primary_key=True),
    _required("sent_at", Double, index=True),
    Column("kept_until", Double),
    Column("answer", LargeBinary),
    Index(
        "sent_forms_answered",
        "kept_until",
        sqlite_where=text("answer IS NOT NULL"),
        postgresql_where=text("answer IS NOT NULL"),
    ),
)

# What staff did.
changes = Table(
    "changes",
    metadata,
    _id(),
    _course(),
    Column("actor_id", ForeignKey("enrolments.id"), index=True),  # null from the command line
    _required("actor_name", AnyText),
    _required("made_at", Double),
    *_student(nullable=True),
    Column("quest_id", AnyText),
    _required("text", AnyText),
    Index("changes_in_order", "course_id", "id"),
    Index("changes_to_student", "course_id", "student_id", "id"),
)

submissions = Table(
    "submissions",
    metadata,
    _id(),
    _course(),
    _required("receipt", AnyText, unique=True),
    *_student(),
    *_quest(),
    _required("key", AnyText),
    _required("submitted_at", Double),
    Column("local_score", Integer),
    _required("state", AnyText),
    # The one result that counts. It is no foreign key, because results point here.
    Column("result_id", Integer),
    Column("score", Integer),
    Column("rules", AnyText),
    Column("fault", AnyText),
    _required("files", LargeBinary),
    Column("kept_seconds", Double),
    UniqueConstraint("student_id", "key"),
    Index("submissions_in_order", "course_id", "id"),
    Index("submissions_of_student", "course_id", "student_id", "submitted_at"),
    Index("submissions_of_student_to_quest", "course_id", "student_id", "quest_id", "submitted_at"),
    Index("submissions_of_quest", "course_id", "quest_id", "id"),
    Index(
        "submissions_set_aside",
        "course_id",
        "state",
        "id",
        sqlite_where=text("state = 'set_aside'"),
        postgresql_where=text("state = 'set_aside'"),
    ),
    **_NUMBERED_ONCE,
)

# Work that is not handed in. The latest is current. The others were set aside, or a twin's.
drafts = Table(
    "drafts",
    metadata,
    _id(),
    _course(),
    *_student(),
    *_quest(),
    _required("saved_at", Double),
    _required("seen_submission", Integer),  # a later one is offered beside the draft
    _required("files", LargeBinary),
    Index("drafts_of_student", "course_id", "student_id", "quest_id"),
)

regrades = Table(
    "regrades",
    metadata,
    _id(),
    _course(),
    *_quest(),
    _required("release_id", ForeignKey("releases.id")),
    _required("state", AnyText),
    _required("started_at", Double),
    _required("total", Integer),
    _required("waiting", Integer, default=0),
    _required("graded", Integer, default=0),
    Column("applied_at", Double),  # an older dojo kept neither this nor `regrade_changes`
    Index("regrades_of_quest", "course_id", "quest_id", "id"),
)

# The grades that an applied regrade changed.
regrade_changes = Table(
    "regrade_changes",
    metadata,
    _course(primary_key=True),
    Column("regrade_id", ForeignKey("regrades.id"), primary_key=True),
    *_student(primary_key=True),
    _required("before", Double),
    _required("after", Double),
)

# What staff gave one student's work by the quest's rubric.
marks = Table(
    "marks",
    metadata,
    _course(primary_key=True),
    *_student(primary_key=True),
    *_quest(primary_key=True),
    _required("submission_id", ForeignKey("submissions.id"), index=True),
    _required("submitted_at", Double),  # that submission's, so that a grade needs no join
    _required("points", JSON),  # by criterion id
    _required("note", AnyText),
    _required("marker", AnyText),
    _required("marked_at", Double),
)

# What staff wrote about a line of a submission.
comments = Table(
    "comments",
    metadata,
    _id(),
    _course(),
    *_student(),
    *_quest(),
    _required("submission_id", ForeignKey("submissions.id"), index=True),
    _required("file", AnyText),
    _required("line", Integer),
    _required("text", AnyText),
    _required("author", AnyText),
    _required("made_at", Double),
    Index("comments_to_student", "course_id", "student_id", "quest_id"),
    **_NUMBERED_ONCE,
)

# Every verdict ever reached. Rows never change.
results = Table(
    "results",
    metadata,
    _id(),
    _required("submission_id", ForeignKey("submissions.id")),
    _required("release_id", ForeignKey("releases.id")),
    Column("regrade_id", ForeignKey("regrades.id"), index=True),
    _required("graded_at", Double),
    _required("score", Integer),
    _required("mistakes", JSON),
    _required("report", LargeBinary),
    Index("results_of_submission", "submission_id", "regrade_id"),
)

# The queue. A row lives until its result is stored.
jobs = Table(
    "jobs",
    metadata,
    _id(),
    _course(),
    _required("submission_id", ForeignKey("submissions.id"), index=True),
    *_student(nullable=True, index=True),  # null in a regrade
    Column("regrade_id", ForeignKey("regrades.id"), index=True),
    _required("lane", Integer),
    _required("joined_at", Double),  # only its order in the lane matters
    Column("lease", AnyText),
    _required("free_at", Double, default=0),  # when the lease, or the pause after a fault, ends
    _required("tries", Integer, default=0),
    _required("crashes", Integer, default=0),
    Index("jobs_in_line", "lane", "joined_at", "id"),
    Index("jobs_of_course", "course_id", "lane"),
)

# The last three tables summarise the counted results, so that no page reads them all.
standings = Table(
    "standings",
    metadata,
    _course(primary_key=True),
    *_student(primary_key=True),
    *_quest(primary_key=True),
    _required("attempts", Integer),
    _required("best", Integer),
    _required("stuck", Integer),  # the attempts of one who has not passed, or else 0
    # [time, score, submission id] of each new best. Under any deadline, one of these counts.
    _required("bests", JSON),
    _required("latest_id", Integer),
    _required("latest_at", Double),
    _required("mistakes", JSON),  # of the latest submission, until the student passes
    Index("standings_stuck", "course_id", "stuck", "latest_id"),
    Index("standings_stuck_on_quest", "course_id", "quest_id", "stuck", "latest_id"),
)

diagnoses = Table(
    "diagnoses",
    metadata,
    _course(primary_key=True),
    *_quest(primary_key=True),
    Column("mistake", AnyText, primary_key=True),
    *_student(primary_key=True),
)

tallies = Table(
    "tallies",
    metadata,
    _course(primary_key=True),
    *_quest(primary_key=True),
    Column("kind", AnyText, primary_key=True),
    Column("key", AnyText, primary_key=True),
    _required("count", BigInteger),
)

# One row, from the first registration on: the key with which dojo signs for course sites.
lti_key = Table("lti_key", metadata, _id(), _required("private_key", AnyText))

# A registration of this server in a course site. Any course may be connected through it.
lti_platforms = Table(
    "lti_platforms",
    metadata,
    _id(),
    _required("issuer", AnyText),
    _required("client_id", AnyText),
    _required("deployment_id", AnyText),
    _required("login_url", AnyText),
    _required("token_url", AnyText),
    _required("keys_url", AnyText),
    _required("addresses", JSON),  # the origins at which people open the site
    _required("private", Boolean),  # whether it may be on a private network, or use plain HTTP
    _required("added_in", AnyText),  # a course's public id; "" from the command line
    UniqueConstraint("issuer", "client_id", "deployment_id"),
    **_NUMBERED_ONCE,
)

# What works only once, kept until it would be too old anyway.
lti_nonces = Table(
    "lti_nonces",
    metadata,
    Column("nonce", AnyText, primary_key=True),
    _required("expires_at", Double, index=True),
)

# The one course on a site that a course is connected to.
lti_courses = Table(
    "lti_courses",
    metadata,
    _course(primary_key=True),
    _required("platform_id", ForeignKey("lti_platforms.id")),
    _required("context_id", AnyText),
    _required("title", AnyText),
    _required("roster_url", AnyText),  # like the next, "" until a launch gives it
    _required("columns_url", AnyText),
    _required("picked_at", Double),  # when quests were last added to the site
    _required("look_at", Double),  # when to look for their columns next
    Column("review_at", Double),  # when time alone will change a grade, as when a hold ends
    Column("lease", AnyText),  # of the one sender that works on the course
    _required("free_at", Double, default=0),
    UniqueConstraint("platform_id", "context_id"),
)

# Who a site's user is in a course. One who is both staff and student has two rows.
lti_identities = Table(
    "lti_identities",
    metadata,
    _id(),
    _course(),
    _required("enrolment_id", ForeignKey("enrolments.id"), index=True),
    _required("issuer", AnyText),
    _required("subject", AnyText),
    _required("is_staff", Boolean),
    _required("role", AnyText),  # as the site last gave it
    _required("email", AnyText),  # as the site gave it, which proves nothing
    UniqueConstraint("course_id", "issuer", "subject", "is_staff"),
    **_NUMBERED_ONCE,
)

# The columns of the site's gradebook, which LTI calls line items.
lti_columns = Table(
    "lti_columns",
    metadata,
    _id(),
    _required("course_id", ForeignKey("lti_courses.course_id")),
    *_quest(),
    _required("url", AnyText),
    Column("points", Double),  # as the site last listed them
    UniqueConstraint("course_id", "url"),
    **_NUMBERED_ONCE,
)

# Students whose grades may have changed. A row lives until the outbox is up to date with it.
lti_notices = Table(
    "lti_notices",
    metadata,
    _id(),
    _course(index=True),
    *_student(nullable=True),  # null is everyone
    **_NUMBERED_ONCE,
)

# The outbox: the grade that each cell of the site's gradebook should have.
lti_grades = Table(
    "lti_grades",
    metadata,
    Column("identity_id", ForeignKey("lti_identities.id"), primary_key=True),
    Column("column_id", ForeignKey("lti_columns.id"), primary_key=True, index=True),
    _course(),
    Column("score", Double),  # out of 100; null is no grade
    _required("state", AnyText),  # waiting, refused or sent
    _required("reason", AnyText),  # why the last try failed
    _required("held", AnyText),  # why the grade that counts may not go yet, or ""
    _required("tries", Integer),
    Column("due_at", Double),  # null once it is sent
    Column("stamp", Double),  # the timestamp of the last try
    Index("lti_grades_due", "course_id", "due_at"),
)
