"""Drafts from the workbench."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "drafts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.Column("quest_id", sa.Text(), nullable=False),
        sa.Column("saved_at", sa.Double(), nullable=False),
        sa.Column("seen_submission", sa.Integer(), nullable=False),
        sa.Column("files", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"]),
        sa.ForeignKeyConstraint(
            ["course_id", "student_id"], ["enrolments.course_id", "enrolments.id"]
        ),
        sa.ForeignKeyConstraint(
            ["course_id", "quest_id"], ["assignments.course_id", "assignments.quest_id"]
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("drafts_of_student", "drafts", ["course_id", "student_id", "quest_id"])
