"""What is known of a check before it runs."""

from typing import NamedTuple

DEFAULT_CATEGORY = "checks"


class Outline(NamedTuple):
    id: str
    title: str
    category: str
    points: float
    hint: str = ""
    mistake: str | None = None
    skip_sleeps: bool = False

    @property
    def secret(self) -> bool:
        return self.id.startswith("secret/")

    @property
    def file(self) -> str:
        return self.id.partition("::")[0]

    @property
    def shown_id(self) -> str:
        """A secret check's id may spell out its parameters."""
        return self.id.partition("[")[0] if self.secret else self.id
