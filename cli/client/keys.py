"""Staff can read all that a class is sent, so work that holds an API key is not sent."""

from dojo.grader import DojoError, Files, Quest, _, find_key

# Providers' keys are at least this long. A shorter, made-up one must not cost anyone a deadline.
_SHORTEST_REAL_KEY = 32


def refuse_keys(quest: Quest, files: Files) -> None:
    if place := find_key(quest, files, _SHORTEST_REAL_KEY):
        raise DojoError(
            _(
                "Your work was NOT sent: line {line} of {name} seems to hold a key, which your "
                "teacher could read."
            ).format(line=place.line, name=place.name),
            next_step=_(
                "The checks need no key. Take it out, or shorten it if it is made up. Then try "
                "again."
            ),
        )
