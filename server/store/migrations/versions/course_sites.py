"""Course sites that launch dojo, and the grades that wait for them."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
