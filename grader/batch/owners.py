"""Whose work a file or folder is, going by the name that Canvas, Moodle or a teacher gave it."""

import re
import unicodedata
from typing import NamedTuple

_MOODLE = re.compile(r"(?P<student>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_UPLOAD = r"(?:(?P<upload>[1-9]\d{0,18})_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS = re.compile(rf"(?P<student>[^\s.]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_{_UPLOAD}")
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<student>anon_[A-Za-z0-9]+)_{_UPLOAD}")


class Owner(NamedTuple):
    student: str
    file: str  # the name under which the student handed it in
    from_course_site: bool = False
    student_id: str = ""  # Canvas's user id, or Moodle's participant id
    late: bool = False
    upload: int = 0  # Canvas numbers uploads in order


def owner_of(name: str, is_folder: bool) -> Owner:
    name = unicodedata.normalize("NFC", name)
    match = _MOODLE.fullmatch(name)
    if not match and not is_folder:
        match = _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)
    if not match:
        return Owner(name if is_folder else re.sub(r"(?i)\.(py|py\.txt|zip)$", "", name), name)
    parts = match.groupdict()
    return Owner(
        student=parts["student"] or parts["id"],
        file=parts["file"] or name,
        from_course_site=True,
        student_id=parts.get("id") or "",
        late=bool(parts.get("late")),
        upload=int(parts.get("upload") or 0),
    )
