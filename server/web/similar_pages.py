"""Work worth a second look: a quest's pairs and flags, and one pair side by side."""

import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from flask import g, request
from sqlalchemy import select

from dojo.grader import Quest
from dojo.grader.similar import CAUTION, Comparison, Given, Pair, side_by_side
from dojo.server import permissions
from dojo.server.courses import quests
from dojo.server.courses.course import Course
from dojo.server.errors import Refused
from dojo.server.grading.similar_work import files_of, owners_of
from dojo.server.people.students import students_of
from dojo.server.site import scope, site
from dojo.server.store.paging import Page
from dojo.server.store.schema import assignments
from dojo.server.store.scope import Scope
from dojo.server.web import forms
from dojo.server.web.access import course, teacher
from dojo.server.web.rendering import ROWS, show

# A class of up to this many is compared while the request waits.
SMALL_CLASS = 200
WAIT_SECONDS = 5

Item = TypeVar("Item")
# Python's parser, and the silencing of its warnings, are not safe on two threads at once.
_parsing = threading.Lock()


class Work(NamedTuple):
    id: int
    student_id: int
    name: str
    submitted_at: float
    course: Course
    scope: Scope


@teacher.get("/quests/<quest_id>/similar")
def quest_similar(quest_id: str) -> str:
    quest = quests.get_quest(scope(), quest_id, hidden=True)
    release = quests.open_release(site().db, site().cache, quest.release_id)
    earlier = _other_courses(quest.id)
    is_large = scope().row(students_of(scope()).offset(SMALL_CLASS).limit(1))
    scopes = [other for _, other in earlier]
    latest = site().comparisons.latest(scope(), scopes, release, 0 if is_large else WAIT_SECONDS)
    values = {"quest": quest, "latest": latest, "caution": CAUTION}
    if not (comparison := latest.comparison):
        return show("teacher/quest_comparing", **values)
    courses = [(course(), scope()), *earlier]
    if "a" in request.args:
        return show("teacher/quest_pair", **values, **_pair(release, comparison, courses))
    pairs, flags = _page(comparison.pairs), _page(comparison.flags)
    doubts = [(reason, names[:ROWS], len(names)) for reason, names in comparison.doubts]
    named = [name for pair in pairs.items for name in _submissions_in(pair)]
    named += [flag.answer for flag in flags.items] + [one for _, few, _ in doubts for one in few]
    return show(
        "teacher/quest_similar",
        **values,
        page=Page(pairs.items, pairs.number, pairs.more or flags.more),
        flags=flags.items,
        doubts=doubts,
        work=_work(named, courses),
        earlier=[other for other, _ in earlier],
    )


def _other_courses(quest_id: str) -> list[tuple[Course, Scope]]:
    """Those with this quest where this browser is signed in as staff, each as it may see them."""
    others = [
        (one.course, one.holder.scope(site().db))
        for one in sorted(g.sign_ins, key=lambda one: one.course.id)
        if one.course.id != course().id
        and permissions.allows("web.teacher.quest_similar", one.holder.role)
    ]
    has_it = select(assignments.c.quest_id).filter_by(quest_id=quest_id)
    return [(one, its) for one, its in others if its.row(has_it.where(its.covers(assignments)))]


def _pair(
    release: Quest, comparison: Comparison, courses: list[tuple[Course, Scope]]
) -> dict[str, object]:
    asked = tuple(request.args.get(part) for part in ("a", "b", "kind"))
    if pair := next((one for one in comparison.pairs if (one.a, one.b, one.kind) == asked), None):
        work = _work(_submissions_in(pair), courses)
        files = [files_of(one.scope, one.id) for n in _submissions_in(pair) if (one := work.get(n))]
        if pair.kind == "solution":
            files.append(release.answers("solutions")[pair.b])
        if len(files) == 2 and files[0] and files[1]:
            with _parsing:
                sides = side_by_side(Given(release), comparison.common, files[0], files[1])
            return {"pair": pair, "work": work, "sides": sides}
    raise Refused("not-found", "That pair is not in the list now.", "Go back and reload the list.")


def _submissions_in(pair: Pair) -> list[str]:
    return [pair.a] if pair.kind == "solution" else [pair.a, pair.b]


def _work(names: Iterable[str], courses: list[tuple[Course, Scope]]) -> dict[str, Work]:
    """Without what was erased, or has moved out of sight, since the comparison was made."""
    ids = set(map(int, names))
    return {
        str(row.id): Work(row.id, row.student_id, row.name, row.submitted_at, one, its)
        for one, its in courses
        for row in owners_of(its, ids)
    }


def _page(items: Sequence[Item]) -> Page[Item]:
    number = max(1, forms.page_number())
    end = number * ROWS
    return Page(list(items[end - ROWS : end]), number, more=len(items) > end)
