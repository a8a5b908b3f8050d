"""Whose work a file or folder is, going by the name that Canvas, Moodle or a teacher gave it."""

import math
import re
import statistics
import unicodedata
from typing import NamedTuple

from dojo.grader.batch.tree import Node

_MOODLE = re.compile(r"(?P<student>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_UPLOAD = r"(?:(?P<upload>[1-9]\d{0,18})_(?P<file>.+)|(?:text|link)\.html)"
_AFTER_NAME = rf"(?P<late>_LATE|_late)?_(?P<id>[1-9]\d{{0,18}})_{_UPLOAD}"
_CANVAS = re.compile(rf"(?P<student>[^\s.]*?){_AFTER_NAME}")
_CANVAS_NUMBERED = re.compile(rf"(?P<student>[^\s.]*?_(?P<number>\d{{1,19}})){_AFTER_NAME}")
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<student>anon_[A-Za-z0-9]+)_{_UPLOAD}")
_MOST_GROUPS = 99


class Owner(NamedTuple):
    student: str
    file: str  # the name under which the student handed it in
    from_course_site: bool = False
    student_id: str = ""  # Canvas's user id, or Moodle's participant id
    late: bool = False
    upload: int = 0  # Canvas numbers uploads in order


class Entry(NamedTuple):
    """A file or folder at the top of the class."""

    node: Node
    owner: Owner


def with_owners(nodes: list[Node]) -> list[Entry]:
    readings = [_readings(node) for node in nodes]
    uploads = [only.upload for only, *others in readings if only.upload and not others]
    usual = statistics.median_low(uploads) if uploads else None
    return [Entry(node, _likelier(each, usual)) for node, each in zip(nodes, readings, strict=True)]


def is_from_course_site(node: Node) -> bool:
    return _readings(node)[0].from_course_site


def _readings(node: Node) -> list[Owner]:
    """In team_1_41_880_a.py the group is team_1, but in kim_41_880_1_a.py the file is 1_a.py."""
    name = unicodedata.normalize("NFC", node.name)
    if match := _MOODLE.fullmatch(name):
        return [_owner(match)]
    if node.is_folder:
        return [Owner(name, name)]
    if match := _CANVAS_ANONYMOUS.fullmatch(name):
        return [_owner(match)]
    if not (match := _CANVAS.fullmatch(name)):
        return [
            Owner(re.sub(r"(?i)\.(py|py\.txt|ipynb|ipynb\.txt|ipynb\.json|zip)$", "", name), name)
        ]
    # Canvas takes the underscores from around a number inside a name, so only its end is in doubt.
    numbered = _CANVAS_NUMBERED.fullmatch(name)
    if numbered and numbered.span("number") == match.span("id") and not match["late"]:
        return [_owner(match), _owner(numbered)]
    return [_owner(match)]


def _likelier(readings: list[Owner], usual_upload: int | None) -> Owner:
    if len(readings) == 1:
        return readings[0]
    person, group = readings
    if usual_upload:
        # The uploads to one assignment have numbers near each other.
        off = [abs(math.log((one.upload or 1) / usual_upload)) for one in readings]
        if not group.upload and off[0] > math.log(2):
            return group
        if group.upload and abs(off[0] - off[1]) > math.log(2):
            return readings[off.index(min(off))]
    # A site has more files than users, and more users than a class has groups.
    in_order = not group.upload or person.upload < group.upload
    return group if int(person.student_id) <= _MOST_GROUPS and in_order else person


def _owner(match: re.Match[str]) -> Owner:
    parts = match.groupdict()
    return Owner(
        student=parts["student"] or parts["id"],
        file=parts["file"] or match.string,
        from_course_site=True,
        student_id=parts.get("id") or "",
        late=bool(parts.get("late")),
        upload=int(parts.get("upload") or 0),
    )
