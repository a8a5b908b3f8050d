"""Self-enrolment, certificates, and the code that a student had before."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("enrolments", sa.Column("old_code_hash", sa.Text()))
    op.create_index("ix_enrolments_old_code_hash", "enrolments", ["old_code_hash"])
    op.add_column(
        "enrolments", sa.Column("claimed_email", sa.Text(), nullable=False, server_default="")
    )
    op.create_table(
        "join_links",
        sa.Column("course_id", sa.Integer(), sa.ForeignKey("courses.id"), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False, unique=True),
        sa.Column("places", sa.Integer(), nullable=False),
        sa.Column("joined", sa.Integer(), nullable=False),
    )
    op.create_table(
        "certificates",
        sa.Column("proof", sa.Text(), primary_key=True),
        sa.Column("course_id", sa.Integer(), sa.ForeignKey("courses.id"), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=False, index=True),
        sa.Column("track", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id", "student_id"], ["enrolments.course_id", "enrolments.id"]
        ),
    )
