"""The limit on graded tries, and the other reasons for which a quest takes no work."""

from collections.abc import Mapping

from sqlalchemy import Connection, func, select

from dojo.grader import _
from dojo.server.courses.quests import ClassQuest
from dojo.server.courses.terms import Terms
from dojo.server.errors import Refused
from dojo.server.store.schema import submissions
from dojo.server.store.scope import Scope


def tries_left(
    connection: Connection, scope: Scope, student_id: int, terms: Mapping[str, Terms]
) -> dict[str, int]:
    """On each of these quests that has a limit.

    Work uses a try from when it is stored, and gives it back if it cannot be graded.
    """
    limits = {quest_id: one.max_tries for quest_id, one in terms.items() if one.max_tries}
    if not limits:
        return {}
    query = select(submissions.c.quest_id, func.count()).where(
        scope.covers(submissions),
        submissions.c.student_id == student_id,
        submissions.c.quest_id.in_(limits),
        submissions.c.state != "set_aside",
    )
    used = dict(connection.execute(query.group_by(submissions.c.quest_id)).all())
    return {quest_id: max(0, most - used.get(quest_id, 0)) for quest_id, most in limits.items()}


def refusal(quest: ClassQuest, terms: Terms, left: int | None, moment: float) -> Refused | None:
    """Why the student's work would be turned away, if it would."""
    if not terms.is_open(moment):
        return Refused(
            "closed",
            _("{quest} is closed and takes no more work.").format(quest=quest.id),
            _("Ask your teacher for an extension."),
        )
    if left == 0:
        return Refused(
            "closed",
            _("You have no graded tries left on {quest}. The limit is {max_tries}.").format(
                quest=quest.id, max_tries=terms.max_tries
            ),
            _("You can still check your work with dojo test, or ask your teacher for another try."),
            on_a_page=_("You can still use Run, or ask your teacher for another try."),
        )
    return lacks_packages(quest)


def lacks_packages(quest: ClassQuest) -> Refused | None:
    if missing := quest.missing_packages:
        return Refused(
            "no-packages",
            _("{quest} is unavailable, because the class server lacks {missing}.").format(
                quest=quest.id, missing=", ".join(missing)
            ),
            _("Tell your teacher."),
        )
    return None
