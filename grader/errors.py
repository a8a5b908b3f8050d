"""The errors that stop dojo from doing its job. None of them is ever a score."""

from dojo.grader.language import N_

# The last remedy for a check that cannot work in separate mode.
OR_SHARED = (
    'Or set isolation = "shared" in quest.toml: checks then run beside the student\'s code, but a '
    "determined student can forge a score."
)


class DojoError(Exception):
    """Something the user can fix: what is wrong, and what to do next."""

    def __init__(self, message: str, next_step: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.next_step = next_step


class QuestFault(DojoError):
    """The quest is broken, whatever the student wrote."""

    def __init__(self, message: str, next_step: str = "") -> None:
        super().__init__(
            message,
            next_step
            or N_(
                "This is a fault in the quest, not in your code. Show this message to its author."
            ),
        )


class GraderFault(DojoError):
    """dojo itself failed while grading."""

    def __init__(self, message: str, next_step: str = "") -> None:
        super().__init__(
            message,
            next_step
            or N_(
                "This is a fault in dojo, not in your code. Try again; if it stays, "
                "report this message with the output of: dojo doctor"
            ),
        )
