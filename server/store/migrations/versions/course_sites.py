"""Course sites that launch dojo, and the grades that wait for them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _reference(name: str, target: str, **options: Any) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(target), nullable=False, **options)


def upgrade() -> None:
    op.add_column(
        "enrolments", sa.Column("from_site", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table("lti_key", _id(), *_required(sa.Text, "private_key"))
    op.create_table(
        "lti_platforms",
        _id(),
        *_required(sa.Text, "issuer", "client_id", "deployment_id"),
        *_required(sa.Text, "login_url", "token_url", "keys_url"),
        *_required(sa.JSON, "addresses"),
        *_required(sa.Boolean, "private"),
        *_required(sa.Text, "added_in"),
        sa.UniqueConstraint("issuer", "client_id", "deployment_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_nonces",
        sa.Column("nonce", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "lti_courses",
        _reference("course_id", "courses.id", primary_key=True),
        _reference("platform_id", "lti_platforms.id"),
        *_required(sa.Text, "context_id", "title", "roster_url", "columns_url"),
        *_required(sa.Double, "picked_at", "look_at"),
        sa.Column("review_at", sa.Double),
        sa.Column("lease", sa.Text),
        *_required(sa.Double, "free_at"),
        sa.UniqueConstraint("platform_id", "context_id"),
    )
    op.create_table(
        "lti_identities",
        _id(),
        _reference("course_id", "courses.id"),
        _reference("enrolment_id", "enrolments.id", index=True),
        *_required(sa.Text, "issuer", "subject"),
        *_required(sa.Boolean, "is_staff"),
        *_required(sa.Text, "role", "email"),
        sa.UniqueConstraint("course_id", "issuer", "subject", "is_staff"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_columns",
        _id(),
        _reference("course_id", "lti_courses.course_id"),
        *_required(sa.Text, "quest_id", "url"),
        sa.Column("points", sa.Double),
        sa.ForeignKeyConstraint(
            ["course_id", "quest_id"], ["assignments.course_id", "assignments.quest_id"]
        ),
        sa.UniqueConstraint("course_id", "url"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_notices",
        _id(),
        _reference("course_id", "courses.id", index=True),
        sa.Column("student_id", sa.Integer),
        sa.ForeignKeyConstraint(
            ["course_id", "student_id"], ["enrolments.course_id", "enrolments.id"]
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "lti_grades",
        _reference("identity_id", "lti_identities.id", primary_key=True),
        _reference("column_id", "lti_columns.id", primary_key=True, index=True),
        _reference("course_id", "courses.id"),
        sa.Column("score", sa.Double),
        *_required(sa.Text, "state", "reason", "held"),
        *_required(sa.Integer, "tries"),
        sa.Column("due_at", sa.Double),
        sa.Column("stamp", sa.Double),
        sa.Index("lti_grades_due", "course_id", "due_at"),
    )
